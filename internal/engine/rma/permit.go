package rma

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/shm"
)

// A Permit lets a face reach one target without asking, in a plain run. Any operation within its bounds would be
// admitted without a wait or a warning, and would be a plain copy.
type Permit struct { //c:mpi
	Rank       int
	Base       unsafe.Pointer `c:"char *"`
	Size, Unit int
	Atomics    *shm.Mutex `c:"int64_t *"` // to be held during an atomic operation
	Fenced     uintptr    `c:"uint8_t *"` // the window's access, unless the target is locked and so may be flushed
}

// A FencePermit lets a face hold fences at the fast barrier. It must then keep the access as Fence and the
// operations would, and a Permit is good only while that says so.
type FencePermit struct { //c:mpi
	access uintptr `c:"uint8_t *"`
	slot   comm.BarrierSlot
}

// A Holder keeps a window's permits.
type Holder interface {
	// Withdraw drops them all.
	Withdraw()
}

// turn sets the window's access. Every call that may change what is permitted comes through here.
func (w *Window) turn(next access) {
	if w.access = next; w.Holder != nil {
		w.Holder.Withdraw()
	}
}

// Permit follows an operation on the target.
func (w *Window) Permit(target int) (Permit, bool) {
	if target < 0 || target >= len(w.parts) || w.flavor == FlavorDynamic || w.Separate() {
		return Permit{}, false
	}
	w.read = true
	p := &w.parts[target]
	base, open := w.rank.Reach(p.place)
	permit := Permit{Rank: target, Base: base, Size: p.size, Unit: p.unit, Atomics: &p.atomics}
	if w.access == inFence {
		permit.Fenced = uintptr(unsafe.Pointer(&w.access))
		return permit, open && !p.noPut[w.fences%2]
	}
	if s := w.started[target]; w.access == inStart && s != nil {
		permit.Fenced = uintptr(unsafe.Pointer(&w.access))
		return permit, open && s.post == nil && s.posted&NoPut == 0
	}
	return permit, open && (w.access == inLockAll || w.access == inLock && w.locks.on(target) != nil)
}

// FencePermit follows a fence.
func (w *Window) FencePermit() (FencePermit, bool) {
	if w.own().noPut[w.fences%2] || w.Separate() {
		return FencePermit{}, false
	}
	w.comm.OpenFastBarrier()
	return FencePermit{uintptr(unsafe.Pointer(&w.access)), w.comm.BarrierSlot()}, true
}
