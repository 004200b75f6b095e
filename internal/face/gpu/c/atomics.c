/* HIP's atomics. One that leaves memory as it was is a poll. */
#include "runner.h"

#include <string.h>

#define ORDER __ATOMIC_SEQ_CST

/* How an atomic was called: the marks of its action, and these. */
enum { RELEASES = 0x100, OVERWRITES = 0x200, SCOPE_BITS = MARK_SCOPE_BITS };

static unsigned how_of(int order, int hip_scope) { return scope_of(hip_scope) | (order >= __ATOMIC_RELEASE ? RELEASES : 0); }

static void before_change(const void *address, size_t bytes, unsigned how, const void *pc) {
    struct runner *r = checked_runner();
    if (!r) {
        announce_write(address);
        return;
    }
    if (how & RELEASES) log_fence(r, how & SCOPE_BITS);
    log_strong_write(r, ACT_ATOMIC_WRITE, (uint8_t)how, !(how & OVERWRITES), address, bytes, pc);
}

static inline void finish(const void *address, const void *old, const void *new, size_t bytes, unsigned how, const void *pc) {
    uint64_t value = 0;
    memcpy(&value, old, bytes);
    bool same = memcmp(old, new, bytes) == 0;
    struct runner *r = checked_runner();
    if (r && same && how & OVERWRITES) before_change(address, bytes, how, pc);
    if (r && same) log_strong_read(r, ACT_ATOMIC_LOAD, (uint8_t)how, address, bytes, pc);
    if (!r) announce_read(address, bytes, pc);
    if (same) polled(address, bytes, value, pc);
    else had_effect(pc);
    if (r) log_heard(r, how & SCOPE_BITS, address, bytes); /* last, for simrun_hip_result_unused */
}

/* The first load may fault, and a checked kernel should be told why. */
#define UPDATE(T, expression) \
    T old, new; \
    expect_access(address, sizeof old, pc); \
    __atomic_load(address, &old, ORDER); \
    do { \
        new = (T)(expression); \
        if (memcmp(&old, &new, sizeof old) == 0) break; \
        before_change(address, sizeof old, how, pc); \
    } while (!__atomic_compare_exchange(address, &old, &new, false, ORDER, ORDER)); \
    finish(address, &old, &new, sizeof old, how, pc)

#define LIST(...) __VA_ARGS__

/* Defines an atomic for each scope that has a name, and one that is passed its order and scope. */
#define SCOPED(Result, name, parameters, arguments, marks, body) \
    __attribute__((noinline)) static Result name##_as(LIST parameters, unsigned how, const void *pc) { body } \
    EXPORT Result simrun_hip_##name parameters { return name##_as(LIST arguments, SCOPE_DEVICE | marks, CALLER); } \
    EXPORT Result simrun_hip_##name##_block parameters { return name##_as(LIST arguments, SCOPE_BLOCK | marks, CALLER); } \
    EXPORT Result simrun_hip_##name##_system parameters { return name##_as(LIST arguments, SCOPE_SYSTEM | marks, CALLER); }

#define ATOMIC(op, kind, T, marks, expression) \
    SCOPED(T, op##_##kind, (T * address, T value), (address, value), (marks), UPDATE(T, expression); return old;) \
    EXPORT T simrun_hip_##op##_##kind##_in(T *address, T value, int order, int scope) { \
        return op##_##kind##_as(address, value, how_of(order, scope) | (marks), CALLER); \
    }

/* Sums are taken in Wrapping, so that signed overflow wraps as it does on a GPU. */
#define NUMBER_ATOMICS(kind, T, Wrapping) \
    ATOMIC(add, kind, T, 0, (Wrapping)old + (Wrapping)value) \
    ATOMIC(sub, kind, T, 0, (Wrapping)old - (Wrapping)value) \
    ATOMIC(min, kind, T, MARK_COMPARES, value < old ? value : old) \
    ATOMIC(max, kind, T, MARK_COMPARES, value > old ? value : old) \
    ATOMIC(exchange, kind, T, MARK_COMPARES | OVERWRITES, value) \
    SCOPED(T, load_##kind, (T * address), (address), 0, UPDATE(T, old); return old;) \
    EXPORT T simrun_hip_load_##kind##_in(T *address, int order, int scope) { return (void)order, load_##kind##_as(address, scope_of(scope), CALLER); } \
    SCOPED(T, cas_##kind, (T * address, T expected, T value), (address, expected, value), MARK_COMPARES, \
           UPDATE(T, memcmp(&old, &expected, sizeof old) == 0 ? value : old); return old;) \
    static bool try_##kind(T *address, T *expected, T value, unsigned how, const void *pc) { \
        T wanted = *expected; \
        *expected = cas_##kind##_as(address, wanted, value, how | MARK_COMPARES, pc); \
        return memcmp(expected, &wanted, sizeof wanted) == 0; \
    } \
    EXPORT bool simrun_hip_try_##kind(T *address, T *expected, T value) { return try_##kind(address, expected, value, SCOPE_SYSTEM, CALLER); } \
    EXPORT bool simrun_hip_try_##kind##_in(T *address, T *expected, T value, int order, int failure, int scope) { \
        return (void)failure, try_##kind(address, expected, value, how_of(order, scope), CALLER); \
    }

#define INTEGER_ATOMICS(kind, T, Wrapping) \
    NUMBER_ATOMICS(kind, T, Wrapping) \
    ATOMIC(and, kind, T, MARK_COMPARES, old & value) \
    ATOMIC(or, kind, T, MARK_COMPARES, old | value) \
    ATOMIC(xor, kind, T, 0, old ^ value)

INTEGER_ATOMICS(i32, int32_t, uint32_t)
INTEGER_ATOMICS(u32, uint32_t, uint32_t)
INTEGER_ATOMICS(i64, int64_t, uint64_t)
INTEGER_ATOMICS(u64, uint64_t, uint64_t)
NUMBER_ATOMICS(u16, uint16_t, uint16_t)
NUMBER_ATOMICS(f32, float, float)
NUMBER_ATOMICS(f64, double, double)
ATOMIC(inc, u32, uint32_t, 0, old >= value ? 0 : old + 1)
ATOMIC(dec, u32, uint32_t, 0, old == 0 || old > value ? value : old - 1)
