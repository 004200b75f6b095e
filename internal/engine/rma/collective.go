package rma

import (
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/sched"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// collectives is the state of a window's collective calls.
type collectives struct {
	agreement agreement
	// These are kept, so that a fence allocates nothing.
	compare    func(comm.Gathered) error
	compareAll func(comm.Gathered)
}

// An agreement is what all ranks must bring alike to a fence or a free.
type agreement struct {
	assert, hintCalls int32
	lastHintCall      job.Site // may differ
}

// synchronize is a barrier, but in a strict job not if the standard lets the rank leave early.
func (w *Window) synchronize(name string, assert Assert, mayLeave bool) {
	if w.compare == nil {
		w.compare, w.compareAll = w.compareWithFirst, w.compareAsserts
	}
	w.agreement.assert = int32(assert)
	call := comm.Internal{Name: name, Data: comm.Raw(&w.agreement), Read: w.compare}
	if w.rank.Job.Strict() {
		call.Read, call.Finish = nil, w.compareAll
		call.Unordered, call.MayLeave, call.NoWait = mayLeave, mayLeave, mayLeave && w.rank.Choose(sched.ChooseEarlyExit, 2) == 1
	}
	_ = w.comm.DoInternal(call) // which never fails
}

func (w *Window) compareAsserts(g comm.Gathered) {
	for rank := range g.Size() {
		w.compareAssert(g, rank)
	}
}

func (w *Window) compareAssert(g comm.Gathered, rank int) {
	if comm.Contribution[agreement](g, rank).assert != w.agreement.assert {
		w.rank.Survivable("assertion", func() error {
			return syncError("ranks disagree on MPI_MODE_NOPRECEDE or MPI_MODE_NOSUCCEED in one fence").
				With(g.Side(rank, "")).Advise("If one rank passes either, all must.")
		})
	}
}

func (w *Window) compareWithFirst(g comm.Gathered) error {
	first, own := comm.Contribution[agreement](g, 0), &w.agreement
	if first.hintCalls != own.hintCalls {
		w.rank.Fail(&finding.Finding{
			Kind: finding.Misuse, Check: "collective-mismatch", Headline: "ranks disagree on how often the hints of " + w.String() + " were set",
			Sides:  []finding.Side{w.hintSide(g, 0), w.hintSide(g, g.Own())},
			Advice: []string{"Setting a window's hints is collective. Every rank must make the call."},
		})
	}
	w.compareAssert(g, 0)
	return nil
}

func (w *Window) hintSide(g comm.Gathered, rank int) finding.Side {
	theirs := comm.Contribution[agreement](g, rank)
	if theirs.hintCalls == 0 {
		return g.Side(rank, "after no such call")
	}
	return w.rank.Job.Side(w.owner(rank), theirs.lastHintCall, "as the last of "+finding.Count(int(theirs.hintCalls), "call"))
}
