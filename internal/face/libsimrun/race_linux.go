package main

/*
#include <dlfcn.h>

#include "guest.h"

static inline void *race_drain(void) { return simrun_drain_races; }
static inline void *race_link(void) { return dlsym(RTLD_DEFAULT, "simrun_race"); }
*/
import "C"

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
)

func init() {
	bridge.RaceHooks = func() (unsafe.Pointer, uintptr) { return C.race_link(), uintptr(C.race_drain()) }
}
