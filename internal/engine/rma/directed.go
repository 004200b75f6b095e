package rma

import (
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/search"
)

// lockInTurn takes a lock of a directed run, in a step that the director picks only while the lock is free.
// A lazy lock may be left postponed.
func (w *Window) lockInTurn(target int, held *heldLock) {
	r, step, span := w.rank, held.step, search.Span{Start: int64(target), End: int64(target) + 1}
	if target == allRanks {
		span = search.Span{End: int64(len(w.parts))}
	}
	step.Object.Owner, step.Writes = w.comm.Context(), held.exclusive
	step.Stores = held.exclusive && (target == w.comm.Rank() || w.mapped)
	r.Offer(step, []search.Span{span}, func(t search.Token) {
		held.granted = t
		w.acquire(target, held.exclusive)
		if p := w.postponed; p != nil {
			w.postponed, r.TakeLock = nil, nil
			w.queue.GrantAfter(t)
			w.grantPostponed(p)
		}
	})
	if !held.lazy || len(w.locks.all) > 1 {
		r.Wait(w.granting(target))
		r.Follow(held.granted)
	} else if r.WaitOrLeave(w.granting(target)); held.granted == 0 {
		w.putOff(target, held.exclusive)
	} else {
		w.queue.GrantAfter(held.granted)
	}
}

func (w *Window) granting(target int) job.Condition {
	held := w.locks.on(target)
	return job.Until{Holds: func() bool { return held.granted != 0 }, Reason: func() job.Reason { return w.describeLock(target) }}
}

// selectEnd is Test's choice in a directed run.
func (w *Window) selectEnd(describe func() job.Reason) bool {
	option := w.comm.Endpoint().Option(0, w.posted...)
	signalled := option.Look
	option.Look = func() job.Outlook {
		if !w.isDelivered() {
			return job.Outlook{}
		}
		return signalled()
	}
	return w.rank.Select(job.Selection{Kind: search.Test, Options: []job.Option{option}, Describe: describe}) != search.Nothing
}

func (w *Window) noteLocked(target int) {
	if w.rank.NotesSteps() && !w.rank.Directed() {
		w.rank.Took(w.locks.on(target).step.ID, 0)
	}
}
