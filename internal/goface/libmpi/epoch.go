//go:build mpi

package libmpi

// #include "calls.h"
import "C"

import (
	"runtime"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/rma"
)

const allRanks = -1

type epochs struct {
	locked map[int]bool // targets, or allRanks
	lent   []loans      // by target
	owing  bool         // some loans may be open
	idle   loans        // one that has ended but is still pinned, since pinning costs more than a transfer and loops reuse their buffer
}

// loans pin the buffers of the transfers to a target that are not yet complete.
type loans struct {
	runtime.Pinner
	latest  unsafe.Pointer
	several bool
}

func (e *epochs) lend(buffer unsafe.Pointer, target int) {
	switch l := &e.lent[target]; {
	case buffer == nil || buffer == l.latest:
	case buffer == e.idle.latest && l.latest == nil:
		*l, e.idle, e.owing = e.idle, *l, true
	default:
		l.Pin(buffer)
		l.latest, l.several, e.owing = buffer, l.latest != nil, true
	}
}

// end takes loans that were removed from a target's place. It puts their Pinner back, which saves an allocation.
func (e *epochs) end(l loans, target int) {
	if l.latest != nil && !l.several {
		l, e.idle = e.idle, l
	}
	if l.Unpin(); e.lent[target].latest == nil {
		e.lent[target] = loans{Pinner: l.Pinner}
	}
}

// completing makes a call that completes the transfers to a target at the origin. What other goroutines lend meanwhile stays pinned.
func (w *Window) completing(target int, f func() C.int) error {
	if target == comm.ProcNull {
		return nil
	}
	if err := w.checkRank(target); err != nil {
		return err
	}
	ended := w.lent[target]
	w.lent[target] = loans{}
	err := w.ep.block(f)
	w.end(ended, target)
	return err
}

// completingAll is completing for every target.
func (w *Window) completingAll(f func() C.int) error {
	type ending struct {
		loans
		target int
	}
	var room [8]ending
	ended := room[:0]
	for target := 0; w.owing && target < len(w.lent); target++ {
		if l := &w.lent[target]; l.latest != nil {
			ended, *l = append(ended, ending{*l, target}), loans{}
		}
	}
	w.owing = false
	err := w.ep.block(f)
	for _, e := range ended {
		w.end(e.loans, e.target)
	}
	return err
}

func modes(asserted rma.Assert) (all C.int) {
	for i, mode := range [...]C.int{C.MPI_MODE_NOCHECK, C.MPI_MODE_NOPRECEDE, C.MPI_MODE_NOPUT, C.MPI_MODE_NOSTORE, C.MPI_MODE_NOSUCCEED} {
		if asserted&(rma.NoCheck<<i) != 0 {
			all |= mode
		}
	}
	return all
}

func (w *Window) Fence(asserted rma.Assert) error {
	return w.completingAll(func() C.int { return C.MPI_Win_fence(modes(asserted), w.handle) })
}

// Members stand for a window's communicator, in the making of groups for Post and Start.
type Members int

func (w *Window) Comm() Members      { return Members(len(w.sizes)) }
func (m Members) Size() int          { return int(m) }
func (Members) Peer(rank int) job.ID { return job.ID(rank) }

func (w *Window) withGroup(members comm.Group, f func(C.MPI_Group) C.int) error {
	var all C.MPI_Group
	C.MPI_Win_get_group(w.handle, &all)
	defer C.MPI_Group_free(&all)
	return w.ep.withGroup(all, 0, members, f)
}

func (w *Window) Post(origins comm.Group, asserted rma.Assert) error {
	return w.withGroup(origins, func(group C.MPI_Group) C.int { return C.MPI_Win_post(group, modes(asserted), w.handle) })
}

func (w *Window) Start(targets comm.Group, asserted rma.Assert) error {
	return w.withGroup(targets, func(group C.MPI_Group) C.int { return C.MPI_Win_start(group, modes(asserted), w.handle) })
}

func (w *Window) Complete() error {
	return w.completingAll(func() C.int { return C.MPI_Win_complete(w.handle) })
}

func (w *Window) Wait() error { return w.ep.block(func() C.int { return C.MPI_Win_wait(w.handle) }) }

func (w *Window) Test() (bool, error) {
	var done C.int
	err := w.ep.call(func() C.int { return C.MPI_Win_test(w.handle, &done) })
	return done != 0, err
}

func (w *Window) Lock(target int, exclusive bool, asserted rma.Assert) error {
	if target == comm.ProcNull {
		return nil
	}
	kind := C.int(C.MPI_LOCK_SHARED)
	if w.locked[target] = true; exclusive {
		kind = C.MPI_LOCK_EXCLUSIVE
	}
	return w.ep.block(func() C.int { return C.MPI_Win_lock(kind, narrow(target), modes(asserted), w.handle) })
}

func (w *Window) Unlock(target int) error {
	delete(w.locked, target)
	return w.completing(target, func() C.int { return C.MPI_Win_unlock(C.int(target), w.handle) })
}

func (w *Window) LockAll(asserted rma.Assert) error {
	w.locked[allRanks] = true
	return w.ep.block(func() C.int { return C.MPI_Win_lock_all(modes(asserted), w.handle) })
}

func (w *Window) UnlockAll() error {
	delete(w.locked, allRanks)
	return w.completingAll(func() C.int { return C.MPI_Win_unlock_all(w.handle) })
}

func (w *Window) Flush(target int, local bool) error {
	if w.ep.preemptible || uint(target) >= uint(len(w.lent)) || w.lent[target].several || w.idle.latest != nil {
		return w.completing(target, func() C.int { return C.flush(C.int(target), C.bool(local), w.handle) })
	}
	w.lent[target], w.idle = w.idle, w.lent[target] // as in a loop with one buffer
	return errorOf(C.flush(C.int(target), C.bool(local), w.handle))
}

func (w *Window) FlushAll(local bool) error {
	return w.completingAll(func() C.int {
		if local {
			return C.MPI_Win_flush_local_all(w.handle)
		}
		return C.MPI_Win_flush_all(w.handle)
	})
}

// Sync lets the library progress too, since a loop that watches memory may be waiting for just that.
func (w *Window) Sync() {
	w.ep.must(w.ep.block(func() C.int {
		C.probe(C.MPI_ANY_SOURCE, C.MPI_ANY_TAG, C.everybody, false)
		return C.MPI_Win_sync(w.handle)
	}))
}
