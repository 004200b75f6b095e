// Command libsimrun is the Go core of native programs, built with -buildmode=c-shared. Its C keeps the Go runtime
// from disturbing the program whose process it shares.
package main

// #include "guest.h"
import "C"

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/face"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
)

// rank is the process's one rank.
var rank = face.NewRank(nil)

// This compiles only if C has the bridge's numbers.
var _ [0]bool = [C.CORE ^ int(bridge.Core) | (C.DRAIN_RACES ^ bridge.DrainRaces) | (C.OUTLIVE ^ bridge.Outlive)]bool{}

//export simrun_dispatch
func simrun_dispatch(api, function C.int, caller C.uintptr_t, args *C.uint64_t) C.uint64_t {
	return C.uint64_t(rank.Dispatch(bridge.API(api), int(function), uintptr(caller), (*bridge.Args)(unsafe.Pointer(args))))
}

//export simrun_host
func simrun_host(link unsafe.Pointer) { bridge.Host(link, face.NewRank) }

func main() {}
