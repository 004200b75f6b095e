// What all takers of -fsanitize=thread's calls for atomics share.
#ifndef SIMRUN_ATOMIC_HOOKS_H
#define SIMRUN_ATOMIC_HOOKS_H

#include <stdbool.h>
#include <stdint.h>

// Defines every hook that both reads and writes.
#define EACH_CHANGE(UPDATE, SWAP, ...) \
    UPDATE(exchange, __atomic_exchange_n, value, __VA_ARGS__) \
    UPDATE(fetch_add, __atomic_fetch_add, old + value, __VA_ARGS__) \
    UPDATE(fetch_sub, __atomic_fetch_sub, old - value, __VA_ARGS__) \
    UPDATE(fetch_and, __atomic_fetch_and, old & value, __VA_ARGS__) \
    UPDATE(fetch_or, __atomic_fetch_or, old | value, __VA_ARGS__) \
    UPDATE(fetch_xor, __atomic_fetch_xor, old ^ value, __VA_ARGS__) \
    UPDATE(fetch_nand, __atomic_fetch_nand, ~(old & value), __VA_ARGS__) \
    SWAP(compare_exchange_strong, __VA_ARGS__) \
    SWAP(compare_exchange_weak, __VA_ARGS__)

// The compiler's own atomics of 16 bytes would need libatomic.
typedef unsigned __int128 wide;

// Gives what was there.
static wide swap_if_equal(wide *address, wide expected, wide value) {
#ifdef __x86_64__ // where compilers use the instruction only with a flag
    uint64_t low = (uint64_t)expected, high = (uint64_t)(expected >> 64);
    __asm__ volatile("lock cmpxchg16b %0"
                     : "+m"(*address), "+a"(low), "+d"(high)
                     : "b"((uint64_t)value), "c"((uint64_t)(value >> 64))
                     : "memory", "cc");
    return (wide)high << 64 | low;
#else
    return __sync_val_compare_and_swap(address, expected, value);
#endif
}

#define WIDE_HOOK(type, name, parameters, new_value, result, before, after) \
    EXPORT type __tsan_atomic128_##name parameters { \
        before; \
        wide old = 0; \
        for (wide seen; (seen = swap_if_equal(address, old, new_value)) != old;) old = seen; \
        after; \
        result; \
    }

#define WIDE_UPDATE(name, builtin, new_value, before, after) \
    WIDE_HOOK(wide, name, (wide * address, wide value, int order), new_value, return old, before, after)

#define WIDE_SWAP(name, before, after) \
    WIDE_HOOK(bool, name, (wide * address, wide * expected, wide value, int order), old == *expected ? value : old, \
              bool swapped = old == *expected; *expected = old; return swapped, before, after)

// The statements run around the access, and see its address and order.
#define WIDE_HOOKS(before_load, before_store, after_load) \
    WIDE_HOOK(wide, load, (wide * address, int order), old, return old, before_load, after_load) \
    WIDE_HOOK(void, store, (wide * address, wide value, int order), value, return, before_store, ) \
    EACH_CHANGE(WIDE_UPDATE, WIDE_SWAP, before_store, after_load)

#endif
