package main

/*
#cgo CFLAGS: -D_GNU_SOURCE
#cgo LDFLAGS: -Wl,--wrap=pthread_create -Wl,--wrap=pthread_getattr_np -Wl,--wrap=sigaction -Wl,--wrap=mmap -Wl,--wrap=munmap -ldl
#include "guest.h"
*/
import "C"

import (
	"time"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/dump"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/shm"
)

func init() {
	bridge.Trampoline = func(function uintptr, a [6]uintptr) uintptr { return callOut(C.IN_PROGRAM, function, a) }
	bridge.HelperTrampoline = func(function uintptr, a [6]uintptr) uintptr { return callOut(C.IN_HELPER, function, a) }
	bridge.LastCrossing = func() bridge.Crossing {
		c := C.simrun_last_crossing()
		return bridge.Crossing{PC: uintptr(c.pc), SP: uintptr(c.sp), FP: uintptr(c.fp)}
	}
	bridge.Signals = heldSignals{}
	dump.Shorten("a rank", "The program may have closed a descriptor that it did not open, used them all (see ulimit -n), or overwritten memory.", 1)
}

func callOut(side C.enum_side, function uintptr, a [6]uintptr) uintptr {
	return uintptr(C.simrun_call_out(side, C.uintptr_t(function), C.uintptr_t(a[0]), C.uintptr_t(a[1]),
		C.uintptr_t(a[2]), C.uintptr_t(a[3]), C.uintptr_t(a[4]), C.uintptr_t(a[5])))
}

type heldSignals struct{}

func (heldSignals) Sleep(f *shm.Futex, seen uint32, limit time.Duration) bool {
	return bool(C.simrun_sleep((*C.uint32_t)(unsafe.Pointer(f)), C.uint32_t(seen), C.int64_t(limit)))
}

func (heldSignals) InHandler() bool { return bool(C.simrun_in_handler()) }

func (heldSignals) Deliver() { callOut(C.IN_PROGRAM, 0, [6]uintptr{}) }
