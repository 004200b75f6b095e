// A program may trap floating-point exceptions, or read their flags. Go's arithmetic must do neither to it.
// The functions of fenv.h would cost more than a whole call.
#ifndef SIMRUN_FLOATS_H
#define SIMRUN_FLOATS_H

#include <stdint.h>

#if defined(__x86_64__)

static inline uint64_t get_floats(void) { return __builtin_ia32_stmxcsr(); }
static inline void set_floats(uint64_t state) { __builtin_ia32_ldmxcsr((uint32_t)state); }
static inline uint64_t without_traps(uint64_t state) { return state | 0x1f80; }

#elif defined(__aarch64__)

static inline uint64_t get_floats(void) {
    uint64_t control, status;
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(control), "=r"(status));
    return status << 32 | control;
}

static inline void set_floats(uint64_t state) { __asm__ volatile("msr fpcr, %0; msr fpsr, %1" ::"r"(state & UINT32_MAX), "r"(state >> 32)); }
static inline uint64_t without_traps(uint64_t state) { return state & ~UINT64_C(0x9f00); }

#else
#error "native programs need x86-64 or arm64"
#endif

#endif
