// What the C face does without Go. The generator finds these by name: hot_X returns true if it did all of
// operation X. It leaves anything unusual to Go, and every error, before it has changed anything.
#ifndef SIMRUN_SHMEM_HOT_H
#define SIMRUN_SHMEM_HOT_H

#include <stdbool.h>
#include <string.h>

#include "../../include/shmem.h"
#include "shared.h"

#define INLINE static inline __attribute__((always_inline))
#define UNUSED __attribute__((unused))
#define HOT_ARGUMENTS UNUSED const struct call *c, UNUSED const void *caller, UNUSED uint64_t *result
#define PER_THREAD static __thread __attribute__((tls_model("initial-exec")))

enum {
    MAX_HOT_BYTES = 64 << 10, // beyond this the way into Go costs little, and there a bad buffer is a finding
    NULL_PAGE = 4096,
    REPEATED_READ = 16,       // what reading the same address again takes from a thread's patience
    RENDEZVOUS_SPINS = 1 << 15,
};

INLINE bool is_hot_context(int64_t handle) {
    return simrun_shmem.pes && handle && simrun_shmem.contexts[handle & (HOT_CONTEXTS - 1)] == handle;
}

static size_t search(const struct object *objects, size_t count, uintptr_t address) {
    size_t first = 0;
    for (size_t half; (half = count / 2) > 0; count -= half) {
        if (objects[first + half].start <= address) first += half;
    }
    return first;
}

// Gives the target's copy of some bytes of one writable object, or null.
INLINE char *remote(const struct call *c, const void *symmetric, size_t size) {
    PER_THREAD size_t recent;
    const struct shared *s = &simrun_shmem;
    uint64_t version = __atomic_load_n(&s->version, __ATOMIC_ACQUIRE);
    size_t count = __atomic_load_n(&s->object_count, __ATOMIC_ACQUIRE);
    if (!is_hot_context(c->ctx) || (uint64_t)c->pe >= s->pes || !count) return NULL;

    uintptr_t address = (uintptr_t)symmetric;
    const struct object *objects = s->objects;
    if (recent >= count || address - objects[recent].start >= objects[recent].size) recent = search(objects, count, address);
    const struct object *o = &objects[recent];
    size_t offset = address - o->start;
    if (offset >= o->size || size > o->size - offset || !o->stride) return NULL;
    char *there = o->first + (size_t)c->pe * o->stride + offset;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return version % 2 == 0 && version == __atomic_load_n(&s->version, __ATOMIC_RELAXED) ? there : NULL;
}

// A word moves in one piece, since its target may be waiting on it.
INLINE void move(void *to, const void *from, size_t size) {
    if (size == 8) memmove(to, from, 8);
    else if (size == 4) memmove(to, from, 4);
    else memmove(to, from, size);
}

static __attribute__((noinline, cold)) void tell_go(int operation, const struct function *function, const void *caller, int64_t pe) {
    simrun_shmem_go(operation, caller, &(struct call){.function = function, .pe = pe});
}

INLINE void wrote(const struct call *c, const void *caller) {
    const char *watchers = simrun_shmem.watchers + (size_t)c->pe * simrun_shmem.watchers_stride;
    if (__atomic_load_n((const int64_t *)watchers, __ATOMIC_RELAXED)) tell_go(DO_WAKE, c->function, caller, c->pe);
}

// A program may read in a loop until another PE acts, so Go is asked now and then to give way.
INLINE void has_read(const struct call *c, const void *caller, const void *address) {
    PER_THREAD int64_t spent;
    PER_THREAD const void *last;
    spent += address == last ? REPEATED_READ : 1;
    last = address;
    if (spent < simrun_shmem.patience) return;
    spent = 0;
    tell_go(DO_GIVE_WAY, c->function, caller, 0);
}

// Gives the target's side of a short contiguous transfer, or null.
INLINE char *transfer_target(const struct call *c, const void *symmetric, const void *local, uint64_t count) {
    uint64_t size = count * c->function->element_size;
    if (count > MAX_HOT_BYTES || size > MAX_HOT_BYTES || (uintptr_t)local < NULL_PAGE) return NULL;
    return remote(c, symmetric, size);
}

INLINE bool put_from(const struct call *c, const void *caller, const void *source, uint64_t count) {
    char *there = transfer_target(c, c->dest, source, count);
    if (!there) return false;
    move(there, source, count * c->function->element_size);
    wrote(c, caller);
    return true;
}

INLINE bool get_into(const struct call *c, const void *caller, const void *dest, uint64_t count) {
    char *there = transfer_target(c, c->source, dest, count);
    if (!there) return false;
    move((void *)dest, there, count * c->function->element_size);
    has_read(c, caller, there);
    return true;
}

INLINE bool hot_put(HOT_ARGUMENTS) { return put_from(c, caller, c->source, c->nelems); }
INLINE bool hot_put_value(HOT_ARGUMENTS) { return put_from(c, caller, c->value, 1); }
INLINE bool hot_get(HOT_ARGUMENTS) { return get_into(c, caller, c->dest, c->nelems); }
INLINE bool hot_get_value(HOT_ARGUMENTS) { return get_into(c, caller, c->fetch, 1); }

#define DEFINE_UPDATE(name, word)                                                                   \
    INLINE void name(const struct call *c, word *target) {                                          \
        word value = 1, old = 0;                                                                    \
        if (c->value) memcpy(&value, c->value, sizeof value);                                       \
        switch (c->op) {                                                                            \
        case OP_NO_OP: old = __atomic_load_n(target, __ATOMIC_SEQ_CST); break;                      \
        case OP_REPLACE: old = __atomic_exchange_n(target, value, __ATOMIC_SEQ_CST); break;         \
        case OP_SUM: old = __atomic_fetch_add(target, value, __ATOMIC_SEQ_CST); break;              \
        case OP_BAND: old = __atomic_fetch_and(target, value, __ATOMIC_SEQ_CST); break;             \
        case OP_BOR: old = __atomic_fetch_or(target, value, __ATOMIC_SEQ_CST); break;               \
        case OP_BXOR: old = __atomic_fetch_xor(target, value, __ATOMIC_SEQ_CST); break;             \
        default:                                                                                    \
            memcpy(&old, c->cond, sizeof old);                                                      \
            __atomic_compare_exchange_n(target, &old, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
        }                                                                                           \
        if (c->fetch) memcpy((void *)c->fetch, &old, sizeof old);                                   \
    }
DEFINE_UPDATE(update_32, uint32_t)
DEFINE_UPDATE(update_64, uint64_t)

INLINE bool hot_atomic(HOT_ARGUMENTS) {
    size_t size = c->function->element_size;
    char *there = remote(c, c->dest, size);
    if (!there || ((uintptr_t)there & (size - 1)) || (c->nonblocking && (uintptr_t)c->fetch < NULL_PAGE)) return false;
    if (size == 8) update_64(c, (uint64_t *)there);
    else update_32(c, (uint32_t *)there);
    if (c->op != OP_NO_OP) wrote(c, caller);
    if (c->fetch) has_read(c, caller, there);
    return true;
}

// Every operation has landed by the time that it returns, so only the processor is left to order them.
INLINE bool hot_fence(HOT_ARGUMENTS) {
    __atomic_thread_fence(__ATOMIC_RELEASE);
    return is_hot_context(c->ctx);
}

INLINE bool hot_quiet(HOT_ARGUMENTS) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    return is_hot_context(c->ctx);
}

// The PEs try to meet by spinning on one word, which holds the number of the barrier, how many have come,
// and whether the one before succeeded. A PE that tires of it calls the attempt off for all, and all meet in Go.
INLINE bool hot_barrier(HOT_ARGUMENTS) {
    static const uint64_t SUCCEEDED = 1 << 15, NEXT = 1 << 16;
    static uint64_t barriers;
    uint64_t *word = simrun_shmem.rendezvous;
    if (c->active_set || !simrun_shmem.pes || !word) return false;
    uint64_t mine = barriers++, following = barriers * NEXT, seen = __atomic_load_n(word, __ATOMIC_RELAXED), joined;
    do {
        if (seen / NEXT != mine) return false;
        joined = seen % SUCCEEDED + 1 == simrun_shmem.pes ? following | SUCCEEDED : seen + 1;
    } while (!__atomic_compare_exchange_n(word, &seen, joined, true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));
    for (int spins = 0; (seen = __atomic_load_n(word, __ATOMIC_ACQUIRE)) / NEXT == mine; spins++) {
        if (spins >= RENDEZVOUS_SPINS) __atomic_compare_exchange_n(word, &seen, following, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    }
    // Without this PE, another can have got past this barrier only if it succeeded.
    return seen / NEXT > barriers || (seen & SUCCEEDED);
}

INLINE bool hot_my_pe(HOT_ARGUMENTS) {
    *result = simrun_shmem.me;
    return simrun_shmem.pes;
}

INLINE bool hot_count_pes(HOT_ARGUMENTS) { return (*result = simrun_shmem.pes); }

INLINE bool hot_start_pes(HOT_ARGUMENTS) {
    simrun_shmem_finalize_at_exit(caller);
    return false;
}

#endif
