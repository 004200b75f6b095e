package rma

import "github.com/simrun-hpc/simrun/internal/engine/comm"

// Settle completes the operations on a target at the origin, in any epoch. It follows an operation that
// has succeeded, for a face that returns the fetched value at once.
func (w *Window) Settle(target int) (err error) {
	if (w.queue.Pending() || w.rank.On.Completed.Heard()) && target != comm.ProcNull {
		w.holdLock(target)
		err = w.queue.CompleteLocal(w.owner(target))
	}
	w.rank.GiveWay()
	return err
}

// Requested makes the operation that issue issues a request-based one.
func (w *Window) Requested(target int, issue func() error) (*comm.Request, error) {
	if err := issue(); err != nil {
		return nil, err
	}
	return w.Request(target)
}
