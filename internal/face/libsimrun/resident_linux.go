package main

// #include "guest.h"
import "C"

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/face/core/resident"
)

//export simrun_may_reside
func simrun_may_reside() C.bool { return C.bool(rank.HasOneThread()) }

//export simrun_reside
func simrun_reside(r *C.struct_resident, suspend C.uintptr_t) {
	bridge.OwnThreads.Store(1)
	faces := rank.Faces()
	resident.Serve = func() bool {
		if r.ends {
			return false
		}
		r.result = C.uint64_t(faces[r.api].Serve(int(r.function), bridge.Caller(uintptr(r.caller)), (*bridge.Args)(unsafe.Pointer(r.args))))
		return true
	}
	for !stay(r, uintptr(suspend)) {
	}
}

// stay returns early after a call that has panicked. The next stay begins by handing its result to C.
func stay(r *C.struct_resident, suspend uintptr) (ended bool) {
	defer func() {
		if !ended {
			r.result = C.uint64_t(rank.Recover(recover(), bridge.API(r.api), (*bridge.Args)(unsafe.Pointer(r.args))))
		}
	}()
	resident.Stay(suspend)
	return true
}
