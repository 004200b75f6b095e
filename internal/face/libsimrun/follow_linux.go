package main

/*
#include <dlfcn.h>
#include <stddef.h>

#include "guest.h"

extern char __ehdr_start[] __attribute__((visibility("hidden"))), _end[] __attribute__((visibility("hidden")));

static inline uintptr_t library_start(void) { return (uintptr_t)__ehdr_start; }
static inline uintptr_t library_end(void) { return (uintptr_t)_end; }
static inline struct followed *followed(void) { return &simrun_followed; }
static inline const struct claims *claims(void) { return &simrun_claims; }

static inline uintptr_t core_number_at(void) {
    const ptrdiff_t *offset = dlsym(RTLD_DEFAULT, "__rseq_offset");
    return offset ? (uintptr_t)pthread_self() + *offset : 0;
}

static inline stack_t signal_stack(void) {
    stack_t stack;
    return sigaltstack(NULL, &stack) == 0 && !(stack.ss_flags & SS_DISABLE) ? stack : (stack_t){0};
}

static inline bool is_python(void) { return dlsym(RTLD_DEFAULT, "PyOS_setsig"); }
*/
import "C"

import (
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/face/core/loop"
)

func init() { bridge.Prover = loop.NewProver(follower{}) }

type follower struct{}

func (follower) Follow(stack, clocks loop.Range, steps int) (noise []loop.Range, can bool) {
	const coreNumberSize = 32 // the kernel rewrites it when the thread moves
	f, signals, core := C.followed(), C.signal_stack(), uintptr(C.core_number_at())
	f.thread, f.registers[0], f.steps_left = C.pthread_self(), 0, C.int64_t(steps)
	f.stack_start, f.stack_end = C.uintptr_t(stack.Start), C.uintptr_t(stack.End)
	f.clocks_start, f.clocks_end = C.uintptr_t(clocks.Start), C.uintptr_t(clocks.End)
	f.on = runtime.GOARCH == "amd64"
	return []loop.Range{
		{Start: uintptr(C.library_start()), End: uintptr(C.library_end())},
		{Start: uintptr(signals.ss_sp), End: uintptr(signals.ss_sp) + uintptr(signals.ss_size)},
		{Start: core, End: core + coreNumberSize},
	}, bool(f.on)
}

func (follower) Stop() { C.followed().on = false }

func (follower) Arrival() (registers loop.Registers, stepped, known bool) {
	f := C.followed()
	return *(*loop.Registers)(unsafe.Pointer(&f.registers)), f.steps_left > 0, f.thread == C.pthread_self()
}

func (follower) Claims() (all []loop.Claim, complete bool) {
	log := C.claims()
	count := int(atomic.LoadUint64((*uint64)(&log.count)))
	for _, c := range log.list[:min(count, len(log.list))] {
		all = append(all, loop.Claim{Range: loop.Range{Start: uintptr(c.start), End: uintptr(c.end)}, Thread: int(c.thread), Undone: bool(c.undone)})
	}
	return all, count <= len(log.list)
}

func (follower) IsPython() bool { return bool(C.is_python()) }
