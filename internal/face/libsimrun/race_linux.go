package main

/*
#include <dlfcn.h>

#include "guest.h"

static inline void *race_drain(void) { return simrun_drain_races; }
static inline void *race_link(void) { return dlsym(RTLD_DEFAULT, "simrun_race"); }
*/
import "C"

import "github.com/simrun-hpc/simrun/internal/check/race"

func init() {
	race.Instrument = func(checker *race.Checker) bool {
		return rank.Instrument(checker, C.race_link(), uintptr(C.race_drain()))
	}
}
