// Command libsimrun is the Go core of native programs, built with -buildmode=c-shared.
package main

/*
#cgo linux LDFLAGS: -Wl,--wrap=pthread_create
#include <stdint.h>

static inline uintptr_t call_function(uintptr_t function, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f) {
	return ((uintptr_t (*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t))function)(a, b, c, d, e, f);
}
*/
import "C"

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
)

func init() {
	bridge.Trampoline = func(function uintptr, a [6]uintptr) uintptr {
		return uintptr(C.call_function(C.uintptr_t(function), C.uintptr_t(a[0]), C.uintptr_t(a[1]),
			C.uintptr_t(a[2]), C.uintptr_t(a[3]), C.uintptr_t(a[4]), C.uintptr_t(a[5])))
	}
}

//export simrun_call
func simrun_call(api, function C.int, caller C.uintptr_t, args *C.uint64_t) C.uint64_t {
	return C.uint64_t(bridge.Dispatch(bridge.API(api), int(function), uintptr(caller), (*bridge.Args)(unsafe.Pointer(args))))
}

func main() {}
