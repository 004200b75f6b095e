package trace

import (
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/finding"
)

// Cut reports whether the timeline reached its limit.
func (run *Run) Cut() bool {
	return slices.ContainsFunc(run.ranks, func(r *rank) bool { return r.cut != 0 })
}

// CutNotice is what to tell of a timeline that is Cut.
const CutNotice = "the trace reached its limit of a million events, and is truncated"

// TimelineStart is how every timeline's file begins.
const TimelineStart = `{"displayTimeUnit":"ns","otherData":`

// A timeline is a run that is being written out.
type timeline struct {
	*encoder
	run     *Run
	ranks   map[[2]int32]*rankTracks // by run and ordinal
	lastID  int                      // of a process or a thread; Perfetto takes two with one number for the same
	arrows  int64
	phrases map[text]*phrase
	sends   map[message]arrowEnd
}

// rankTracks shows a rank as a process, whose threads are made as they are needed.
type rankTracks struct {
	*rank
	pid      int
	quoted   string // its name
	lanes    map[lane]track
	accessed track
}

// A phrase is a site, ready to be written.
type phrase struct{ call, transfer, args string }

type message struct {
	run   int32
	stamp int64
}

// An arrowEnd is a mark: a slice without length.
type arrowEnd struct {
	head string
	on   track
	at   int64
}

// The order of a rank's tracks.
const (
	hostOrder = iota << 20
	streamOrder
	epochOrder
	accessOrder
)

// WriteTimeline writes the run in Chrome's trace format, with the findings as marks at its end.
func (run *Run) WriteTimeline(w io.Writer, command string, findings []*finding.Finding) error {
	t := &timeline{
		encoder: newEncoder(w, run.began), run: run, lastID: 1,
		ranks: map[[2]int32]*rankTracks{}, phrases: map[text]*phrase{}, sends: map[message]arrowEnd{},
	}
	about := map[string]any{"command": command}
	if run.Cut() {
		about["truncated"] = CutNotice
	}
	if len(run.Gaps) > 0 {
		about["incomplete"] = strings.Join(run.Gaps, " ")
	}
	_, _ = fmt.Fprintf(t.out, TimelineStart+`%s,"traceEvents":[`+"\n", quote(about))
	_, _ = t.out.WriteString(`{"name":"process_name","ph":"M","pid":1,"tid":1,"args":{"name":"simrun"}}`)
	for _, r := range run.ranks {
		t.declare(r)
	}
	for _, r := range run.ranks {
		t.writeRank(t.ranks[[2]int32{r.run, r.ordinal}])
	}
	for _, r := range run.ranks {
		t.writeMessages(t.ranks[[2]int32{r.run, r.ordinal}])
	}
	for _, f := range findings {
		t.begin(head(fmt.Sprintf("%s: %s", f.Kind, f.Headline), "finding", "i"), `,"pid":1,"tid":1`, run.ended).
			raw(`,"s":"g","args":{"text":` + quote(f.Error()) + "}").end()
	}
	_, _ = t.out.WriteString("\n]}\n")
	return t.finish()
}

func (t *timeline) declare(r *rank) {
	name := t.run.texts[r.name]
	if r.run > 1 {
		name += fmt.Sprintf(" of run %d", r.run)
	}
	t.lastID++
	tracks := &rankTracks{rank: r, pid: t.lastID, quoted: quote(name), lanes: map[lane]track{}}
	t.metadata("process_name", tracks.pid, tracks.pid, "name", name)
	t.metadata("process_sort_index", tracks.pid, tracks.pid, "sort_index", tracks.pid)
	tracks.lanes[0] = t.thread(tracks, tracks.pid, name, hostOrder)
	t.ranks[[2]int32{r.run, r.ordinal}] = tracks
}

func (t *timeline) thread(r *rankTracks, tid int, name string, order int) track {
	t.metadata("thread_name", r.pid, tid, "name", name)
	t.metadata("thread_sort_index", r.pid, tid, "sort_index", order)
	return track(fmt.Sprintf(`,"pid":%d,"tid":%d`, r.pid, tid))
}

func (t *timeline) newTrack(r *rankTracks, name string, order int) track {
	t.lastID++
	return t.thread(r, t.lastID, name, order)
}

func (t *timeline) lane(r *rankTracks, l lane) track {
	if r.lanes[l] == "" {
		if stream := int(-1 - l); l < 0 {
			r.lanes[l] = t.newTrack(r, fmt.Sprintf("GPU stream %d", stream), streamOrder+stream)
		} else {
			r.lanes[l] = t.newTrack(r, fmt.Sprintf("concurrent calls %d", l), hostOrder+int(l))
		}
	}
	return r.lanes[l]
}

func (t *timeline) phrase(site text) *phrase {
	if t.phrases[site] == nil {
		s := t.run.site(site)
		p := &phrase{call: head(s.Call, "call", "X"), transfer: head(s.Call, "access", "X")}
		p.args = `,"args":{"line":` + quote(finding.ShortPath(s.Place))
		t.phrases[site] = p
	}
	return t.phrases[site]
}

func (r *rank) events() iter.Seq[*event] {
	return func(yield func(*event) bool) {
		for _, events := range r.chunks {
			for i := range events {
				if !yield(&events[i]) {
					return
				}
			}
		}
	}
}

const (
	waitHead    = `"name":"wait","cat":"wait","ph":"X"`
	sendHead    = `"name":"send","cat":"message","ph":"X"`
	receiveHead = `"name":"receive","cat":"message","ph":"X"`
	issueHead   = `"name":"issue","cat":"transfer","ph":"X"`
)

func (t *timeline) writeRank(r *rankTracks) {
	epochs := t.newEpochs(r)
	for e := range r.events() {
		switch e.kind {
		case callEvent:
			p := t.phrase(e.text)
			if t.slice(p.call, t.lane(r, e.lane), e.time, e.value).raw(p.args); e.size > 1 {
				t.number(`,"calls":`, e.size)
			}
			t.raw("}").end()
		case waitEvent:
			t.slice(waitHead, t.lane(r, e.lane), e.time, e.value).end()
		case sendEvent:
			t.sends[message{r.run, e.value}] = arrowEnd{sendHead, t.lane(r, e.lane), e.time}
		case writeEvent, readEvent:
			t.writeTransfer(r, e)
		case openEvent:
			epochs.open(epoch{e.value, e.text}, e.time)
		case closeEvent:
			epochs.close(epoch{e.value, e.text}, e.time)
		}
	}
	for _, call := range r.open {
		p, on := t.phrase(call.site), t.lane(r, call.lane)
		t.slice(p.call, on, call.began, t.run.ended).raw(p.args).raw(`,"unfinished":true}`).end()
		if call.waitBegan != 0 {
			t.slice(waitHead, on, call.waitBegan, t.run.ended-1).end()
		}
	}
	switch {
	case r.cut != 0:
		epochs.closeAll(r.cut)
		t.begin(head(CutNotice, "limit", "i"), r.lanes[0], r.cut).raw(`,"s":"t"`).end()
	case len(r.open) > 0:
		epochs.closeAll(t.run.ended)
	default:
		epochs.closeAll(r.last)
	}
}

// draw joins two marks, which have the same arguments. Perfetto leads an arrow from the slice that starts
// first, and from that one's end, so an arrow between the calls themselves would often point backwards.
func (t *timeline) draw(from, to arrowEnd, args func()) {
	t.arrows++
	for i, end := range [...]arrowEnd{from, to} {
		t.slice(end.head, end.on, end.at, end.at).number(`,"bind_id":`, t.arrows).raw([...]string{`,"flow_out":true`, `,"flow_in":true`}[i])
		args()
		t.raw("}").end()
	}
}

func (t *timeline) writeTransfer(r *rankTracks, e *event) {
	target := t.ranks[[2]int32{r.run, e.peer}]
	if target == nil {
		return
	}
	if target.accessed == "" {
		target.accessed = t.newTrack(target, "one-sided accesses", accessOrder)
	}
	origin, mark := arrowEnd{issueHead, t.lane(r, e.lane), e.time}, arrowEnd{t.phrase(e.text).transfer, target.accessed, e.time + 1}
	from, to := origin, mark
	if e.kind == readEvent {
		mark.at = e.time - 1
		from, to = mark, origin
	}
	t.draw(from, to, func() { t.raw(`,"args":{"by":`).raw(r.quoted).number(`,"bytes":`, e.size) })
}

func (t *timeline) writeMessages(r *rankTracks) {
	if len(t.sends) == 0 {
		return
	}
	for e := range r.events() {
		if e.kind != receiveEvent {
			continue
		}
		if sent, known := t.sends[message{r.run, e.value}]; known {
			t.draw(sent, arrowEnd{receiveHead, t.lane(r, e.lane), e.time}, func() { t.number(`,"args":{"bytes":`, e.size) })
		}
	}
}
