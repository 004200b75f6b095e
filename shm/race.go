//go:build race

package shm

import (
	"runtime"
	"unsafe"
)

// The race detector ignores memory that Go did not allocate, so each address borrows a stand-in.
// Two addresses that share one can hide a race, but never invent one.
var standIns [1 << 16]uint64

func standIn(p unsafe.Pointer) unsafe.Pointer {
	return unsafe.Pointer(&standIns[uintptr(p)/8%uintptr(len(standIns))])
}

// Release tells Go's race detector that what came before happens before a later Acquire of p.
func Release(p unsafe.Pointer) { runtime.RaceReleaseMerge(standIn(p)) }

// Acquire is the other half of Release.
func Acquire(p unsafe.Pointer) { runtime.RaceAcquire(standIn(p)) }

const detectsRaces = true
