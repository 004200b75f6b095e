package window

import (
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/rma"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// An Assert is a promise that lets a real library skip work. A broken one is misuse.
type Assert int

// The promises, as MPI_MODE_NOCHECK and its kin define them.
const (
	NoCheck   = Assert(rma.NoCheck)   // Post, Start and locks: the other side is known to be ready, or no lock conflicts
	NoPrecede = Assert(rma.NoPrecede) // Fence: it completes no operation
	NoSucceed = Assert(rma.NoSucceed) // Fence: no operation follows it
	NoPut     = Assert(rma.NoPut)     // Fence and Post: no rank writes the caller's part in the epoch
	NoStore   = Assert(rma.NoStore)   // Fence and Post: the caller has not written its part since the last epoch
)

func combine(asserts []Assert) (all rma.Assert) {
	for _, assert := range asserts {
		all |= rma.Assert(assert)
	}
	return all
}

// Fence completes all ranks' operations since the last Fence, and opens an epoch for more. It is collective.
func (w *Window[T]) Fence(asserts ...Assert) {
	defer w.rank.Call("Window.Fence").Leave()
	w.rank.Check(w.engine().Fence(combine(asserts)))
}

func (h *handle) group(ranks []int) comm.Group {
	c := h.engine().Comm()
	group, listed := make(comm.Group, len(ranks)), map[int]bool{}
	for i, rank := range ranks {
		if rank < 0 || rank >= c.Size() || listed[rank] {
			h.rank.Fail(fault.New(fault.Rank, "%v are not distinct ranks of %s, which are 0 to %d", ranks, h.window, c.Size()-1))
		}
		group[i], listed[rank] = c.Peer(rank), true
	}
	return group
}

// Post lets the given ranks access the caller's part, until Wait.
func (w *Window[T]) Post(origins []int, asserts ...Assert) {
	defer w.rank.Call("Window.Post").Leave()
	w.rank.Check(w.engine().Post(w.group(origins), combine(asserts)))
}

// Start opens an epoch of access to the given ranks, each of which must Post to the caller.
func (w *Window[T]) Start(targets []int, asserts ...Assert) {
	defer w.rank.Call("Window.Start").Leave()
	w.rank.Check(w.engine().Start(w.group(targets), combine(asserts)))
}

// Complete closes the epoch that Start opened.
func (w *Window[T]) Complete() {
	defer w.rank.Call("Window.Complete").Leave()
	w.rank.Check(w.engine().Complete())
}

// Wait returns once every rank that was named to Post has called Complete.
func (w *Window[T]) Wait() {
	defer w.rank.Call("Window.Wait").Leave()
	w.rank.Check(w.engine().Wait())
}

// Test is a Wait that returns false where that would have waited.
func (w *Window[T]) Test() bool {
	defer w.rank.Call("Window.Test").Leave()
	done, err := w.engine().Test()
	w.rank.Check(err)
	return done
}

// Lock opens an epoch of exclusive access to a rank's part. That rank need do nothing, and may be busy or asleep.
func (w *Window[T]) Lock(target int, asserts ...Assert) {
	defer w.rank.Call("Window.Lock").Leave()
	w.rank.Check(w.engine().Lock(target, true, combine(asserts)))
}

// LockShared is a Lock that other ranks may share.
func (w *Window[T]) LockShared(target int, asserts ...Assert) {
	defer w.rank.Call("Window.LockShared").Leave()
	w.rank.Check(w.engine().Lock(target, false, combine(asserts)))
}

// Unlock completes the operations on a rank, and closes the epoch that Lock or LockShared opened.
func (w *Window[T]) Unlock(target int) {
	defer w.rank.Call("Window.Unlock").Leave()
	w.rank.Check(w.engine().Unlock(target))
}

// LockAll is LockShared for every rank. It is not collective.
func (w *Window[T]) LockAll(asserts ...Assert) {
	defer w.rank.Call("Window.LockAll").Leave()
	w.rank.Check(w.engine().LockAll(combine(asserts)))
}

// UnlockAll completes all operations, and closes the epoch that LockAll opened.
func (w *Window[T]) UnlockAll() {
	defer w.rank.Call("Window.UnlockAll").Leave()
	w.rank.Check(w.engine().UnlockAll())
}

// Flush completes the operations on a locked rank, and keeps the lock.
func (w *Window[T]) Flush(target int) {
	if d := w.direct(target); d != nil && d.Fenced == 0 {
		w.polled("Window.Flush")
		return
	}
	defer w.rank.QuickCall("Window.Flush").Leave()
	w.rank.Check(w.engine().Flush(target, false))
}

// FlushAll is Flush for every locked rank.
func (w *Window[T]) FlushAll() {
	defer w.rank.QuickCall("Window.FlushAll").Leave()
	w.rank.Check(w.engine().FlushAll(false))
}

// FlushLocal is a Flush that only gives the operations' slices back. What they write may not have arrived.
func (w *Window[T]) FlushLocal(target int) {
	if d := w.direct(target); d != nil && d.Fenced == 0 {
		w.polled("Window.FlushLocal")
		return
	}
	defer w.rank.QuickCall("Window.FlushLocal").Leave()
	w.rank.Check(w.engine().Flush(target, true))
}

// FlushLocalAll is FlushLocal for every locked rank.
func (w *Window[T]) FlushLocalAll() {
	defer w.rank.QuickCall("Window.FlushLocalAll").Leave()
	w.rank.Check(w.engine().FlushAll(true))
}

// Sync orders the caller's direct reads and writes with other ranks' access. Call it under a lock, in a loop that watches Local.
func (w *Window[T]) Sync() {
	defer w.rank.QuickCall("Window.Sync").Leave()
	w.engine().Sync()
}
