package rma

import (
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// collectives is the state of a window's collective calls.
type collectives struct {
	agreement agreement
	compare   func(comm.Gathered) error // kept, so that a fence allocates nothing
}

// An agreement is what all ranks must bring alike to a fence or a free.
type agreement struct {
	assert, hintCalls int32
	lastHintCall      job.Site // may differ
}

func (w *Window) synchronize(name string, assert Assert) {
	if w.compare == nil {
		w.compare = w.compareWithFirst
	}
	w.agreement.assert = int32(assert)
	_ = w.comm.DoInternal(comm.Internal{Name: name, Data: comm.Raw(&w.agreement), Read: w.compare}) // which never fails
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
	if first.assert != own.assert {
		w.rank.Survivable("assertion", func() error {
			return syncError("ranks disagree on MPI_MODE_NOPRECEDE or MPI_MODE_NOSUCCEED in one fence").
				With(g.Side(0, "")).Advise("If one rank passes either, all must.")
		})
	}
	return nil
}

func (w *Window) hintSide(g comm.Gathered, rank int) finding.Side {
	theirs := comm.Contribution[agreement](g, rank)
	if theirs.hintCalls == 0 {
		return g.Side(rank, "after no such call")
	}
	return w.rank.Job.Side(w.owner(rank), theirs.lastHintCall, "as the last of "+finding.Count(int(theirs.hintCalls), "call"))
}
