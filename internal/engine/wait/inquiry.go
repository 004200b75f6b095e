package wait

import (
	"slices"

	"github.com/simrun-hpc/simrun/shm"
)

// An Inquiry is the supervisor's question to the ranks that poll. No two are equal, and 0 is none.
type Inquiry int64

// A Stage says how closely a rank that polls is to look at itself.
type Stage int64

// The stages. In each, a rank that does anything but poll calls the inquiry off.
const (
	Watch  Stage = iota + 1
	Search       // for a state of the program that comes round again
	Prove        // that it does so with no help from outside
)

// A Verdict is what a rank has made of its polling.
type Verdict int64

// The verdicts, from the most hopeful.
const (
	Works Verdict = iota + 1
	Idles
	Repeats
)

const lowBits = 2

// Next is the inquiry that follows.
func (i Inquiry) Next(stage Stage) Inquiry { return (i>>lowBits+1)<<lowBits | Inquiry(stage) }

// Stage is 0 for no inquiry.
func (i Inquiry) Stage() Stage { return Stage(i & (1<<lowBits - 1)) }

// Answer publishes a verdict.
func (r *Record) Answer(i Inquiry, v Verdict) { r.answer.Store(int64(i)<<lowBits | int64(v)) }

// Verdict is 0 until the rank has answered the inquiry.
func (r *Record) Verdict(i Inquiry) Verdict {
	if answer := r.answer.Load(); Inquiry(answer>>lowBits) == i {
		return Verdict(answer & (1<<lowBits - 1))
	}
	return 0
}

// Replies gives those to the last query, oldest first. A rank that is still polling waits only in passing, as for a lock.
func (r *Record) Replies(segment *shm.Segment, status *Status) []*Sleeper {
	query := status.Query.Load()
	all := slices.DeleteFunc(r.Sleepers.InOrder(segment), func(s *Sleeper) bool { return s.Replied.Load() != query || r.Gone.Load() != 0 })
	if r.Verdict(Inquiry(status.Inquiry.Load())) != 0 && slices.ContainsFunc(all, func(s *Sleeper) bool { return s.Polls }) {
		return slices.DeleteFunc(all, func(s *Sleeper) bool { return !s.Polls })
	}
	return all
}
