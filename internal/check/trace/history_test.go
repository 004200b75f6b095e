package trace

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestAHistoryHasTheLatestCallsAndThoseBeforeTheFirstNotes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		recording, err := Start()
		if err != nil {
			t.Fatal(err)
		}
		defer recording.Close()
		s := newStore(recording.segment)
		r := recent{store: s, record: add(s, &s.header.ranks, rankRecord{began: recording.began}), bytes: minRingBytes}
		const pause = 1_000_000
		var wanted []time.Duration
		var at time.Duration
		for note, calls := range rapid.SliceOfN(rapid.IntRange(1, 40), 1, 6).Draw(t, "the calls before each note") {
			for i := range calls {
				at += pause
				r.add(event{kind: callEvent, time: recording.began + int64(at), value: recording.began + int64(at) + 1, size: 1})
				if i == calls-1 {
					s.header.noteCount.Add(1)
				}
				r.keepIfNoted()
			}
			if note < keptNotes {
				wanted = append(wanted, at)
			}
		}
		recording.Stop()
		h := recording.Read().Histories()[0]
		kept := map[time.Duration]bool{}
		for _, call := range h.Calls {
			kept[call.Start] = true
		}
		for _, start := range append(wanted, at) {
			if !kept[start] {
				t.Fatalf("the call at %v is lost", start)
			}
		}
		for start := time.Duration(pause); start <= at; start += pause {
			omitted := false
			for _, gap := range h.Omitted {
				omitted = omitted || gap.Start < start && start < gap.End
			}
			if omitted == kept[start] {
				t.Fatalf("the call at %v is kept: %v, and omitted are %v", start, kept[start], h.Omitted)
			}
		}
	})
}
