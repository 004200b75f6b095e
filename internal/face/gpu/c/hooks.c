/* The calls that -fsanitize=thread puts into a file whose device code uses volatile memory or the compiler's
 * own atomics. A thread gives way at each, so it can spin, and the lanes of a wave advance together. */
#include "runner.h"
#include "atomic_hooks.h"

#define ORDER __ATOMIC_SEQ_CST

static void before_write(const volatile void *address, size_t bytes, const void *pc) {
    struct runner *r = running;
    if (r && !is_private(r, address)) r->effects++;
    if (r) step_aside(r, &r->block->polling, pc);
    if (r && r->checked) {
        log_strong_write(r, ACT_VOLATILE_STORE, SCOPE_SYSTEM, false, address, bytes, pc);
        return;
    }
    announce_write(address);
    announce_read(address, bytes, pc); /* which has its place checked */
}

static void before_read(const volatile void *address, size_t bytes, const void *pc) {
    poll_before_read(address, bytes < 8 ? bytes : 8, pc);
    if (checked_runner()) log_strong_read(running, ACT_VOLATILE_LOAD, SCOPE_SYSTEM, address, bytes, pc);
}

EXPORT void __tsan_init(void) {}
EXPORT void __tsan_read_range(void) {}
EXPORT void __tsan_write_range(void) {}
EXPORT void __tsan_vptr_update(void) {}
EXPORT void __tsan_atomic_thread_fence(void) { __atomic_thread_fence(ORDER); }
EXPORT void __tsan_atomic_signal_fence(void) {}

#define ACCESS_HOOKS(bytes) \
    EXPORT void __tsan_read##bytes(void) {} \
    EXPORT void __tsan_write##bytes(void) {} \
    EXPORT void __tsan_volatile_read##bytes(void *address) { before_read(address, bytes, CALLER); } \
    EXPORT void __tsan_volatile_write##bytes(void *address) { before_write(address, bytes, CALLER); }

ACCESS_HOOKS(1)
ACCESS_HOOKS(2)
ACCESS_HOOKS(4)
ACCESS_HOOKS(8)
ACCESS_HOOKS(16)

#define UPDATE_HOOK(name, builtin, new_value, bits) \
    EXPORT uint##bits##_t __tsan_atomic##bits##_##name(uint##bits##_t *address, uint##bits##_t value) { \
        uint##bits##_t old = builtin(address, value, ORDER); \
        if (__atomic_load_n(address, ORDER) == old) polled(address, sizeof old, old, CALLER); \
        else had_effect(CALLER); \
        return old; \
    }

#define SWAP_HOOK(name, bits) \
    EXPORT bool __tsan_atomic##bits##_##name(uint##bits##_t *address, uint##bits##_t *expected, uint##bits##_t value) { \
        bool swapped = __atomic_compare_exchange_n(address, expected, value, false, ORDER, ORDER); \
        if (swapped && value != *expected) had_effect(CALLER); \
        else polled(address, sizeof value, *expected, CALLER); \
        return swapped; \
    }

#define ATOMIC_HOOKS(bits) \
    EXPORT uint##bits##_t __tsan_atomic##bits##_load(uint##bits##_t *address) { \
        uint##bits##_t value = __atomic_load_n(address, ORDER); \
        polled(address, sizeof value, value, CALLER); \
        return value; \
    } \
    UPDATE_HOOK(store, __atomic_exchange_n, value, bits) \
    EACH_CHANGE(UPDATE_HOOK, SWAP_HOOK, bits)

ATOMIC_HOOKS(8)
ATOMIC_HOOKS(16)
ATOMIC_HOOKS(32)
ATOMIC_HOOKS(64)
WIDE_HOOKS((void)order, (void)order, ) /* for the host code of such a file, since no GPU has them */
