/* HIP's atomics. One that leaves memory as it was is a poll. */
#include "runner.h"

#include <string.h>

#define ORDER __ATOMIC_SEQ_CST

static inline void finish(const void *address, const void *old, const void *new, size_t bytes, const void *pc) {
    uint64_t value = 0;
    memcpy(&value, old, bytes);
    announce_read(address, bytes, pc);
    if (memcmp(old, new, bytes) == 0) polled(address, bytes, value, pc);
    else had_effect(pc);
}

#define UPDATE(T, expression) \
    T old, new; \
    announce_write(address); \
    __atomic_load(address, &old, ORDER); \
    do new = (T)(expression); \
    while (memcmp(&old, &new, sizeof old) != 0 && !__atomic_compare_exchange(address, &old, &new, true, ORDER, ORDER)); \
    finish(address, &old, &new, sizeof old, CALLER)

#define ATOMIC(op, kind, T, expression) \
    EXPORT T simrun_hip_##op##_##kind(T *address, T value) { \
        UPDATE(T, expression); \
        return old; \
    }

/* Sums are taken in Wrapping, so that signed overflow wraps as it does on a GPU. */
#define NUMBER_ATOMICS(kind, T, Wrapping) \
    ATOMIC(add, kind, T, (Wrapping)old + (Wrapping)value) \
    ATOMIC(sub, kind, T, (Wrapping)old - (Wrapping)value) \
    ATOMIC(min, kind, T, value < old ? value : old) \
    ATOMIC(max, kind, T, value > old ? value : old) \
    ATOMIC(exchange, kind, T, value) \
    EXPORT T simrun_hip_load_##kind(T *address) { \
        UPDATE(T, old); \
        return old; \
    } \
    EXPORT T simrun_hip_cas_##kind(T *address, T expected, T value) { \
        UPDATE(T, memcmp(&old, &expected, sizeof old) == 0 ? value : old); \
        return old; \
    } \
    EXPORT bool simrun_hip_try_##kind(T *address, T *expected, T value) { \
        UPDATE(T, memcmp(&old, expected, sizeof old) == 0 ? value : old); \
        bool swapped = memcmp(&old, expected, sizeof old) == 0; \
        *expected = old; \
        return swapped; \
    }

#define INTEGER_ATOMICS(kind, T, Wrapping) \
    NUMBER_ATOMICS(kind, T, Wrapping) \
    ATOMIC(and, kind, T, old & value) \
    ATOMIC(or, kind, T, old | value) \
    ATOMIC(xor, kind, T, old ^ value)

INTEGER_ATOMICS(i32, int32_t, uint32_t)
INTEGER_ATOMICS(u32, uint32_t, uint32_t)
INTEGER_ATOMICS(i64, int64_t, uint64_t)
INTEGER_ATOMICS(u64, uint64_t, uint64_t)
NUMBER_ATOMICS(u16, uint16_t, uint16_t)
NUMBER_ATOMICS(f32, float, float)
NUMBER_ATOMICS(f64, double, double)
ATOMIC(inc, u32, uint32_t, old >= value ? 0 : old + 1)
ATOMIC(dec, u32, uint32_t, old == 0 || old > value ? value : old - 1)
