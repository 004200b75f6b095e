// The hooks that -fsanitize=thread calls for atomics of 16 bytes. The compiler's own would need libatomic.
#ifndef SIMRUN_WIDE_ATOMICS_H
#define SIMRUN_WIDE_ATOMICS_H

#include <stdbool.h>
#include <stdint.h>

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

#define WIDE_UPDATE(name, new_value, before, after) \
    WIDE_HOOK(wide, name, (wide * address, wide value, int order), new_value, return old, before, after)

#define WIDE_SWAP(name, before, after) \
    WIDE_HOOK(bool, name, (wide * address, wide * expected, wide value, int order), old == *expected ? value : old, \
              bool swapped = old == *expected; *expected = old; return swapped, before, after)

// The statements run around the access, and see its address and order.
#define WIDE_HOOKS(before_load, before_store, after_load) \
    WIDE_HOOK(wide, load, (wide * address, int order), old, return old, before_load, after_load) \
    WIDE_HOOK(void, store, (wide * address, wide value, int order), value, return, before_store, ) \
    WIDE_UPDATE(exchange, value, before_store, after_load) \
    WIDE_UPDATE(fetch_add, old + value, before_store, after_load) \
    WIDE_UPDATE(fetch_sub, old - value, before_store, after_load) \
    WIDE_UPDATE(fetch_and, old & value, before_store, after_load) \
    WIDE_UPDATE(fetch_or, old | value, before_store, after_load) \
    WIDE_UPDATE(fetch_xor, old ^ value, before_store, after_load) \
    WIDE_UPDATE(fetch_nand, ~(old & value), before_store, after_load) \
    WIDE_SWAP(compare_exchange_strong, before_store, after_load) \
    WIDE_SWAP(compare_exchange_weak, before_store, after_load)

#endif
