package main

/*
#include <dlfcn.h>
#include <stddef.h>

#include "guest.h"

extern char __ehdr_start[] __attribute__((visibility("hidden"))), _end[] __attribute__((visibility("hidden")));

static inline uintptr_t library_start(void) { return (uintptr_t)__ehdr_start; }
static inline uintptr_t library_end(void) { return (uintptr_t)_end; }
static inline struct followed *followed(void) { return &simrun_followed; }
static inline uintptr_t entry(void) { return (uintptr_t)simrun_call; }
static inline uintptr_t follow(void) { return (uintptr_t)simrun_follow; }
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

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/face/core/loop"
)

func init() {
	C.followed().entry = C.entry()
	bridge.Prover, bridge.NewGuestProver = loop.NewProver(follower{followed: C.followed()}, nil), newGuestProver
}

// A follower follows the calling thread, or else a fiber.
type follower struct {
	followed *C.struct_followed
	fiber    *loop.Fiber
}

func newGuestProver(fiber *loop.Fiber) job.Prover {
	return loop.NewProver(follower{&C.struct_followed{is_fiber: true, thread: C.pthread_t(fiber.Thread), entry: C.uintptr_t(fiber.Entry)}, fiber}, fiber)
}

func (w follower) Follow(stack, clocks loop.Range, steps int) (noise []loop.Range, can bool) {
	const coreNumberSize = 32 // the kernel rewrites it when the thread moves
	f, signals, core := w.followed, C.signal_stack(), uintptr(C.core_number_at())
	if w.fiber == nil {
		f.thread = C.pthread_self()
	} else {
		w.fiber.Follow(uintptr(C.follow()), uintptr(unsafe.Pointer(f)))
	}
	f.registers[0], f.steps_left = 0, C.int64_t(steps)
	f.stack_start, f.stack_end = C.uintptr_t(stack.Start), C.uintptr_t(stack.End)
	f.clocks_start, f.clocks_end = C.uintptr_t(clocks.Start), C.uintptr_t(clocks.End)
	f.on = runtime.GOARCH == "amd64"
	return []loop.Range{
		{Start: uintptr(C.library_start()), End: uintptr(C.library_end())},
		{Start: uintptr(signals.ss_sp), End: uintptr(signals.ss_sp) + uintptr(signals.ss_size)},
		{Start: core, End: core + coreNumberSize},
	}, bool(f.on)
}

func (w follower) Stop() {
	if w.followed.on = false; w.fiber != nil {
		w.fiber.Follow(0, 0)
	}
}

func (w follower) Arrival() (registers loop.Registers, stepped, known bool) {
	f := w.followed
	return *(*loop.Registers)(unsafe.Pointer(&f.registers)), f.steps_left > 0, w.fiber != nil || f.thread == C.pthread_self()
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
