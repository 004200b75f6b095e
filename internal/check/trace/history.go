package trace

import (
	"cmp"
	"slices"
	"time"
)

// maxHistoryEvents bounds the histories of all ranks together, and so the page.
const maxHistoryEvents = 160_000

// Nobody stands for an unknown rank.
const Nobody = -1

// A History is the latest that a rank did, and the latest before each of the run's first notes.
type History struct {
	Calls   []Call // by their start
	Waits   []Wait
	Moves   []Move
	Omitted []Span // in which calls are missing
}

// A Span is a stretch of the run. Its times count from the run's start, and it lies on one of the rank's lanes:
// from 0 up for calls that overlap, and from -1 down for GPU streams.
type Span struct {
	Start, End time.Duration
	Lane       int
}

// A Call stands for Count calls in a row from one site.
type Call struct {
	Span
	Site
	Count      int64
	Unfinished bool
}

// A Wait lies inside a call.
type Wait struct {
	Span
	For int // the ordinal of the rank that ended it, or Nobody
}

// A Move is a message or a transfer, as one of its ends saw it. Its Span starts where the data sets out.
// That of a message is empty at the sender, and wherever the sending is no longer known.
type Move struct {
	Span
	Peer             int
	Outward, Message bool
	Bytes            int64
}

// A stretch is a ring's events.
type stretch struct {
	events   []event
	complete bool // none is missing before the first
}

func (run *Run) span(start, end int64, l lane) Span {
	return Span{time.Duration(start - run.began), time.Duration(end - run.began), int(l)}
}

// Histories has one for each of Ranks.
func (run *Run) Histories() []History {
	run.trimStretches()
	sent := map[message]int64{}
	for _, r := range run.ranks {
		for _, s := range r.stretches {
			for _, e := range s.events {
				if e.kind == sendEvent {
					sent[message{r.run, e.value}] = e.time
				}
			}
		}
	}
	all := make([]History, len(run.Ranks))
	for _, r := range run.ranks {
		run.recall(&all[r.index()], r, sent)
	}
	return all
}

func (run *Run) trimStretches() {
	var all []*stretch
	for _, r := range run.ranks {
		all = append(all, r.stretches...)
	}
	slices.SortFunc(all, func(a, b *stretch) int { return cmp.Compare(len(a.events), len(b.events)) })
	room := maxHistoryEvents
	for i, s := range all { // the short ones leave their share to the long
		if share := room / (len(all) - i); len(s.events) > share {
			s.events, s.complete = s.events[len(s.events)-share:], false
		}
		room -= len(s.events)
	}
}

func (run *Run) recall(h *History, r *rank, sent map[message]int64) {
	knownUntil := r.began
	for _, s := range r.stretches {
		if len(s.events) == 0 {
			continue
		}
		if first := slices.MinFunc(s.events, func(a, b event) int { return cmp.Compare(a.time, b.time) }); !s.complete && first.time > knownUntil {
			h.Omitted = append(h.Omitted, run.span(knownUntil, first.time, 0))
		}
		for _, e := range s.events {
			switch e.kind {
			case callEvent:
				h.Calls = append(h.Calls, Call{Span: run.span(e.time, e.value, e.lane), Site: run.site(e.text), Count: e.size})
				knownUntil = e.value
			case waitEvent:
				h.Waits = append(h.Waits, Wait{run.span(e.time, e.value, e.lane), int(e.peer)})
			default:
				start, isMessage := e.time, e.kind == sendEvent || e.kind == receiveEvent
				if e.kind == receiveEvent {
					start = cmp.Or(sent[message{r.run, e.value}], start)
				}
				h.Moves = append(h.Moves, Move{run.span(start, e.time, e.lane), int(e.peer), e.kind == sendEvent || e.kind == writeEvent, isMessage, e.size})
			}
		}
	}
	for _, call := range r.open {
		h.Calls = append(h.Calls, Call{run.span(call.began, run.ended, call.lane), run.site(call.site), 1, true})
		if call.waitBegan != 0 {
			h.Waits = append(h.Waits, Wait{run.span(call.waitBegan, run.ended, call.lane), Nobody})
		}
	}
	slices.SortFunc(h.Calls, func(a, b Call) int { return cmp.Compare(a.Start, b.Start) })
}
