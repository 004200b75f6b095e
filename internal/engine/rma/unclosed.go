package rma

import (
	"cmp"

	"github.com/simrun-hpc/simrun/internal/engine/transfer"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// CheckClosed is CheckFree with the calls that an open epoch goes back to. The verb is what cannot be done to the window.
func (w *Window) CheckClosed(verb string) error {
	err := w.requireNoAccess(verb)
	if err == nil {
		return w.requireNoExposure(verb)
	}
	problem, r := fault.Of(err), w.rank
	if len(w.locks.all) > 0 && r.Job.Strict() { // only then has a lock its site
		problem = problem.With(r.Job.Side(r.ID, w.locks.on(w.locks.targets()[0]).site, ""))
	}
	if site := w.queue.Unfinished(); site != 0 {
		problem = problem.With(r.Job.Side(r.ID, site, "is not complete"))
	}
	return problem
}

// Close comes before Free. It ends the epochs that are open, if that is forgiven.
func (w *Window) Close() error {
	err := w.CheckClosed("freed")
	if err == nil {
		return nil
	}
	if err = w.rank.Forgive(fault.Of(err).SurvivedBy(fault.OpenMPI, "epoch")); err != nil {
		return err
	}
	if w.access == inStart {
		err = w.Complete()
	}
	for _, target := range w.locks.targets() {
		err = cmp.Or(err, w.unlock(target, transfer.All))
	}
	if w.posting {
		w.endExposure()
	}
	w.closeFence()
	w.turn(noAccess)
	return cmp.Or(err, w.queue.Complete(transfer.All))
}
