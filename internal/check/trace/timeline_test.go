package trace

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// A mark is an event of Chrome's format.
type mark struct {
	Name, Cat, Ph string
	Pid, Tid      int
	ID            int  `json:"bind_id"`
	Leaves        bool `json:"flow_out"`
	Ts, Dur       float64
}

func nanoseconds(micros float64) int64 { return int64(math.Round(1000 * micros)) }

const (
	awkwardName = "a \"name\" with\\ a\nnewline"
	runEnd      = 1 << 40
)

// write gives one category of the timeline of ranks with these events. Text 1 is awkwardName.
func write(t *rapid.T, category string, ranks ...[]event) []mark {
	run := &Run{ended: runEnd, texts: map[text]string{1: awkwardName}, sites: map[text]Site{}}
	for ordinal, events := range ranks {
		run.ranks = append(run.ranks, &rank{rankRecord: &rankRecord{name: 1, ordinal: int32(ordinal), last: runEnd}, chunks: [][]event{events}})
	}
	var (
		out  bytes.Buffer
		file struct{ TraceEvents []mark }
	)
	if err := run.WriteTimeline(&out, awkwardName, nil); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(out.Bytes(), &file); err != nil {
		t.Fatalf("%v in:\n%s", err, &out)
	}
	return slices.DeleteFunc(file.TraceEvents, func(m mark) bool { return m.Cat != category })
}

func TestEpochsKeepTheirTimesAndNeverOverlapOnATrack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var events []event
		var now int64
		began, want, most := map[int64]int64{}, map[int64]int64{}, 0
		for _, window := range rapid.SliceOf(rapid.Int64Range(1, 4)).Draw(t, "the windows whose epochs open or close") {
			now += rapid.Int64Range(1, 5000).Draw(t, "pause")
			e := event{kind: closeEvent, time: now, value: window, text: 1}
			if start, open := began[window]; open {
				want[start] = now
				delete(began, window)
			} else {
				e.kind, began[window], want[now] = openEvent, now, runEnd
			}
			events, most = append(events, e), max(most, len(began))
		}
		got, freeAt := map[int64]int64{}, map[int]int64{}
		for _, m := range write(t, "epoch", events) {
			start := nanoseconds(m.Ts)
			if start < freeAt[m.Tid] || m.Name != "epoch: "+awkwardName {
				t.Fatalf("%+v is misnamed, or on a track that is taken until %d", m, freeAt[m.Tid])
			}
			got[start] = start + nanoseconds(m.Dur)
			freeAt[m.Tid] = got[start]
		}
		if diff := cmp.Diff(want, got); diff != "" || len(freeAt) != most {
			t.Fatalf("%d tracks for %d epochs at once, and their ends -want +got:\n%s", len(freeAt), most, diff)
		}
	})
}

func TestEachReceivedMessageHasAnArrowFromItsOwnSend(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const sends, later = 8, 1000
		var sender, receiver []event
		for stamp := range int64(sends) {
			sender = append(sender, event{kind: sendEvent, time: stamp, value: stamp})
		}
		// The last stamp is that of a send which the recording has missed.
		want := map[int64]int64{}
		for i, stamp := range rapid.SliceOfDistinct(rapid.Int64Range(0, sends), rapid.ID).Draw(t, "received") {
			if receiver = append(receiver, event{kind: receiveEvent, time: later + int64(i), value: stamp}); stamp < sends {
				want[stamp] = later + int64(i)
			}
		}
		got, tails := map[int64]int64{}, map[int]mark{}
		for _, m := range write(t, "message", receiver, sender) {
			if tail := tails[m.ID]; m.Leaves {
				tails[m.ID] = m
			} else if tail.Pid != m.Pid {
				got[nanoseconds(tail.Ts)] = nanoseconds(m.Ts)
			}
		}
		if diff := cmp.Diff(want, got); diff != "" || len(tails) != len(want) {
			t.Fatalf("%d arrows, -want +got:\n%s", len(tails), diff)
		}
	})
}

func TestPollingSharesASliceAndLosesNoCall(t *testing.T) {
	const calls = 5 * maxRepeats
	for pause, want := range map[int64]int{1: maxRepeats, 1_000_000: calls} {
		l, count := log{chunk: new(chunk), events: make([]event, 0, calls)}, int64(0)
		for i := range int64(calls) {
			l.addCall(event{kind: callEvent, time: i * pause, value: i*pause + 1, size: 1, text: 1})
		}
		for _, e := range l.events {
			count += e.size
		}
		if end := l.events[len(l.events)-1].value; len(l.events) != want || count != calls || end != (calls-1)*pause+1 {
			t.Errorf("with pauses of %d ns: %d slices of %d calls, which end at %d", pause, len(l.events), count, end)
		}
	}
}

func TestSumJoinsTheLinesOfASiteAndPutsTheLongestFirst(t *testing.T) {
	put, get := Site{"MPI_Put", "a.c:1"}, Site{"MPI_Get", "a.c:1"}
	got := Sum([]Line{{get, 1, 8, 5, 0, 5}, {put, 2, 16, 4, 1, 3}, {put, 1, 4, 2, 2, 2}})
	if diff := cmp.Diff([]Line{{put, 3, 20, 6, 3, 3}, {get, 1, 8, 5, 0, 5}}, got); diff != "" {
		t.Error(diff)
	}
}
