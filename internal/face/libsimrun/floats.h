// A program may trap floating-point exceptions, and Go's arithmetic must not. Even to read the setting would add
// a tenth to each call, so the traps are turned off when one springs in Go, until the thread leaves it.
#ifndef SIMRUN_FLOATS_H
#define SIMRUN_FLOATS_H

#include <signal.h>
#include <stdint.h>

#if defined(__x86_64__)

// A trap is on while its bit is clear.
enum { TRAP_BITS = 0x1f80, NO_TRAPS = TRAP_BITS };

static inline uint32_t get_floats(void) { return __builtin_ia32_stmxcsr(); }
static inline void set_floats(uint32_t control) { __builtin_ia32_ldmxcsr(control); }
static inline uint32_t *floats_of(ucontext_t *context) { return &context->uc_mcontext.fpregs->mxcsr; }

#elif defined(__aarch64__)

enum { TRAP_BITS = 0x9f00, NO_TRAPS = 0 };

static inline uint32_t get_floats(void) {
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return (uint32_t)control;
}

static inline void set_floats(uint32_t control) { __asm__ volatile("msr fpcr, %0" ::"r"((uint64_t)control)); }

static inline uint32_t *floats_of(ucontext_t *context) {
    struct fpsimd_context *first = (void *)context->uc_mcontext.__reserved;
    return &first->fpcr;
}

#else
#error "native programs need x86-64 or arm64"
#endif

// Returns the bits that differ from those of no traps.
static inline uint32_t traps_in(uint32_t control) { return (control & TRAP_BITS) ^ NO_TRAPS; }

#endif
