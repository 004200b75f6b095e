package rma

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/shm"
)

// A Direct is a target that a face may reach by itself, in a plain run, until its next call that
// opens or closes an epoch on the window.
type Direct struct {
	Base       unsafe.Pointer
	Size, Unit int
	Atomics    *shm.Mutex // to be held during an atomic operation
	Passive    bool       // it may be flushed
}

// Direct reports whether any operation on a target within its bounds would now be admitted without
// a wait, a warning or a change of state, and would be a plain copy.
func (w *Window) Direct(target int) (Direct, bool) {
	if target < 0 || target >= len(w.parts) || w.flavor == FlavorDynamic {
		return Direct{}, false
	}
	p := &w.parts[target]
	base, open := w.rank.Reach(p.place)
	switch w.access {
	case inLockAll:
	case inLock:
		open = open && w.locks[target] != nil
	case inFence:
		open = open && !p.noPut[w.fences%2]
	default:
		open = false
	}
	return Direct{base, p.size, p.unit, &p.atomics, w.access >= inLock}, open
}

// Access is for a face that holds fences by itself, at the fast barrier of Comm. It must then keep this
// byte as Fence and the operations would. The fence's Directs stay good while the byte says so.
func (w *Window) Access() *uint8 { return (*uint8)(&w.access) }

// FencesPlainly follows a fence. It reports whether a face may hold the next ones, until it posts the
// window or sets its hints.
func (w *Window) FencesPlainly() bool { return !w.own().noPut[w.fences%2] }
