/* The calls that -fsanitize=thread puts into a program, and the memory functions that the linker sends here. */
#include "race.h"
#include "atomic_hooks.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

EXPORT void __tsan_init(void) {}
EXPORT void __tsan_vptr_update(void) {}
EXPORT void __tsan_vptr_read(void) {}
EXPORT void __tsan_read_range(void *address, size_t size) { log_range(address, size, EVENT_LOAD, CALLER); }
EXPORT void __tsan_write_range(void *address, size_t size) { log_range(address, size, EVENT_STORE, CALLER); }

/* A name that only clang calls. */
#define ALIAS(name, original) EXPORT __typeof__(original) name __attribute__((alias(#original)));

#define ACCESS_HOOK(name, bytes, kind) \
    EXPORT void __tsan_##name##bytes(uintptr_t address) { \
        if (in_checked_kernel) log_in_kernel(address, bytes, kind, CALLER); \
        else if (watched(address)) log_access(address, bytes, kind, CALLER); \
    }

#define ACCESS_HOOKS(bytes) \
    ACCESS_HOOK(read, bytes, EVENT_LOAD) \
    ACCESS_HOOK(write, bytes, EVENT_STORE) \
    ALIAS(__tsan_unaligned_read##bytes, __tsan_read##bytes) \
    ALIAS(__tsan_unaligned_write##bytes, __tsan_write##bytes)

ACCESS_HOOKS(1)
ACCESS_HOOKS(2)
ACCESS_HOOKS(4)
ACCESS_HOOKS(8)
ACCESS_HOOKS(16)

#define COPY_WRAPPER(name) \
    EXPORT void *__wrap_##name(void *to, const void *from, size_t size) { \
        log_range(from, size, EVENT_LOAD, CALLER); \
        log_range(to, size, EVENT_STORE, CALLER); \
        return name(to, from, size); \
    }

COPY_WRAPPER(memcpy)
COPY_WRAPPER(memmove)

EXPORT void *__wrap_memset(void *to, int byte, size_t size) {
    log_range(to, size, EVENT_STORE, CALLER);
    return memset(to, byte, size);
}

ALIAS(__tsan_memcpy, __wrap_memcpy)
ALIAS(__tsan_memmove, __wrap_memmove)
ALIAS(__tsan_memset, __wrap_memset)

EXPORT void __wrap_free(void *block) {
    if (block && !in_checked_kernel && watched((uintptr_t)block)) log_free((uintptr_t)block, malloc_usable_size(block), CALLER);
    free(block);
}

/* The program's own atomics order its threads, and in shared memory its ranks. They are not taken for accesses. */
#define STRONGEST __ATOMIC_SEQ_CST
#define ORDER_MASK 0xff

static bool releases(int order) { return (order & ORDER_MASK) >= __ATOMIC_RELEASE; }
static bool acquires(int order) { return (order & ORDER_MASK) != __ATOMIC_RELAXED && (order & ORDER_MASK) != __ATOMIC_RELEASE; }

static void before_write(const volatile void *address, size_t size, int order) {
    if (in_checked_kernel) return;
    if (releases(order)) release((uintptr_t)address);
    if (is_shared((uintptr_t)address)) order_ranks(EVENT_SHARED_RELEASE, address, size, releases(order));
}

static void after_read(const volatile void *address, size_t size, int order) {
    if (in_checked_kernel) {
        simrun_hip_after_atomic(address, size);
        return;
    }
    if (acquires(order)) acquire((uintptr_t)address);
    if (is_shared((uintptr_t)address)) order_ranks(EVENT_SHARED_ACQUIRE, address, size, acquires(order));
}

#define before(address, order) before_write(address, sizeof *address, order)
#define after(address, order) after_read(address, sizeof *address, order)

#define GIVE_WAY(address, does) \
    if (simrun_hip_before_atomic) \
    simrun_hip_before_atomic(address, sizeof *address, (does) | ((does) & ATOMIC_WRITES && releases(order) ? ATOMIC_RELEASES : 0), (const void *)CALLER)

enum { SWAPS = ATOMIC_READS | ATOMIC_WRITES | ATOMIC_COMPARES };

static const char fences;

EXPORT void __tsan_atomic_signal_fence(void) {}

EXPORT void __tsan_atomic_thread_fence(int order) {
    if (in_checked_kernel) {
        __atomic_thread_fence(STRONGEST);
        simrun_hip_log_fence(releases(order));
        return;
    }
    if (releases(order)) release((uintptr_t)&fences);
    __atomic_thread_fence(STRONGEST);
    if (acquires(order)) acquire((uintptr_t)&fences);
    if (this_rank()->link.flag_allowance && (releases(order) || acquires(order))) order_ranks(EVENT_FENCE, NULL, 0, true);
}

#define UPDATE_HOOK(name, builtin, new_value, type, bits) \
    EXPORT type __tsan_atomic##bits##_##name(type *address, type value, int order) { \
        GIVE_WAY(address, ATOMIC_READS | ATOMIC_WRITES); \
        before(address, order); \
        type old = builtin(address, value, STRONGEST); \
        after(address, order); \
        return old; \
    }

#define SWAP_HOOK(name, type, bits) \
    EXPORT bool __tsan_atomic##bits##_##name(type *address, type *expected, type value, int order) { \
        GIVE_WAY(address, SWAPS); \
        before(address, order); \
        bool swapped = __atomic_compare_exchange_n(address, expected, value, false, STRONGEST, STRONGEST); \
        after(address, order); \
        return swapped; \
    }

#define ATOMIC_HOOKS(type, bits) \
    EXPORT type __tsan_atomic##bits##_load(type *address, int order) { \
        GIVE_WAY(address, ATOMIC_READS); \
        type value = __atomic_load_n(address, STRONGEST); \
        after(address, order); \
        return value; \
    } \
    EXPORT void __tsan_atomic##bits##_store(type *address, type value, int order) { \
        GIVE_WAY(address, ATOMIC_WRITES); \
        before(address, order); \
        __atomic_store_n(address, value, STRONGEST); \
    } \
    EACH_CHANGE(UPDATE_HOOK, SWAP_HOOK, type, bits)

ATOMIC_HOOKS(uint8_t, 8)
ATOMIC_HOOKS(uint16_t, 16)
ATOMIC_HOOKS(uint32_t, 32)
ATOMIC_HOOKS(uint64_t, 64)
WIDE_HOOKS(GIVE_WAY(address, ATOMIC_READS), GIVE_WAY(address, SWAPS); before(address, order), after(address, order))

/* clang's form of a swap. */
#define VALUE_SWAP_HOOK(type, bits) \
    EXPORT type __tsan_atomic##bits##_compare_exchange_val(type *address, type expected, type value, int order) { \
        __tsan_atomic##bits##_compare_exchange_strong(address, &expected, value, order); \
        return expected; \
    }

VALUE_SWAP_HOOK(uint8_t, 8)
VALUE_SWAP_HOOK(uint16_t, 16)
VALUE_SWAP_HOOK(uint32_t, 32)
VALUE_SWAP_HOOK(uint64_t, 64)
VALUE_SWAP_HOOK(wide, 128)

/* How libraries describe their own locks to ThreadSanitizer, whose presence clang cannot hide from them. */
EXPORT void __tsan_acquire(uintptr_t key) { acquire(key); }
EXPORT void __tsan_release(uintptr_t key) { release(key); }
ALIAS(__tsan_mutex_post_lock, __tsan_acquire)
EXPORT int __tsan_mutex_pre_unlock(uintptr_t key) { return release(key), 0; }
ALIAS(__tsan_mutex_create, __tsan_init)
ALIAS(__tsan_mutex_destroy, __tsan_init)
ALIAS(__tsan_mutex_pre_lock, __tsan_init)
ALIAS(__tsan_mutex_post_unlock, __tsan_init)
ALIAS(__tsan_mutex_pre_signal, __tsan_init)
ALIAS(__tsan_mutex_post_signal, __tsan_init)
