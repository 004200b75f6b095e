// What the C face does without Go. The generator finds these by name: hot_X returns true if it did all of
// operation X. It leaves anything unusual to Go, and every error, before it has changed anything.
#ifndef SIMRUN_SHMEM_HOT_H
#define SIMRUN_SHMEM_HOT_H

#include <stdbool.h>
#include <string.h>

#include <shmem.h>
#include "inline.h"
#include "layouts/shmem_h.h"
#include "shared.h"

#define UNUSED __attribute__((unused))
#define HOT_ARGUMENTS UNUSED const struct call *c, UNUSED const void *caller, UNUSED uint64_t *result

enum {
    NULL_PAGE = 4096,
    // How many reads may pass before the core is offered to others, and what one of the same address counts for.
    CROWDED_PATIENCE = 256,
    IDLE_PATIENCE = 256 << 10,
    REPEATED_READ = 16,
};

HOT bool is_hot_context(int64_t handle) {
    return !RARELY(!this_rank()->pes) && !RARELY(!handle) && !RARELY(this_rank()->contexts[handle & (HOT_CONTEXTS - 1)] != handle);
}

HOT bool in_recent_object(uintptr_t address, size_t size) {
    size_t offset = address - simrun_shmem_thread.object.start, room = simrun_shmem_thread.object.size;
    return !RARELY(offset >= room) && !RARELY(size > room - offset) && !RARELY(simrun_shmem_thread.version != PEEK(this_rank()->objects.version));
}

// Gives the target's copy of some bytes of one writable object, or null.
HOT char *remote(const struct call *c, const void *symmetric, size_t size) {
    uintptr_t address = (uintptr_t)symmetric;
    if (!is_hot_context(c->ctx) || RARELY((uint64_t)c->pe >= this_rank()->pes)) return NULL;
    if (!in_recent_object(address, size)) {
#ifndef RECENT_OBJECT_ONLY // a short function leaves the search to its family, and so stays short
        simrun_shmem_find_object(address);
        if (!in_recent_object(address, size))
#endif
            return NULL;
    }
    const struct object *o = &simrun_shmem_thread.object;
    return o->first + (size_t)c->pe * o->stride + (address - o->start);
}

static __attribute__((noinline)) void tell_go(int operation, const struct function *function, const void *caller, int64_t pe) {
    simrun_shmem_go(operation, caller, &(struct call){.function = function, .pe = pe});
}

static __attribute__((noinline)) void renew_patience(const struct function *function, const void *caller) {
    bool first = !simrun_shmem_thread.has_read;
    simrun_shmem_thread.has_read = true;
    simrun_shmem_thread.patience = crowded(this_rank()->pace) ? CROWDED_PATIENCE : IDLE_PATIENCE;
    if (!first) tell_go(DO_GIVE_WAY, function, caller, 0);
}

HOT void wrote(const struct call *c, const void *caller) {
    const char *watchers = this_rank()->watchers + (size_t)c->pe * this_rank()->watchers_stride;
    if (RARELY(__atomic_load_n((const int64_t *)watchers, __ATOMIC_RELAXED))) tell_go(DO_WAKE, c->function, caller, c->pe);
}

// A program may read in a loop until another PE acts, so Go is asked now and then to give way.
HOT void has_read(const struct call *c, const void *caller, const void *address) {
    simrun_shmem_thread.patience -= address == simrun_shmem_thread.last_read ? REPEATED_READ : 1;
    simrun_shmem_thread.last_read = address;
    if (RARELY(simrun_shmem_thread.patience <= 0)) renew_patience(c->function, caller);
}

// Gives the target's side of a contiguous transfer, or null.
HOT char *transfer_target(const struct call *c, const void *symmetric, const void *local, uint64_t count) {
    uint64_t size;
    if (__builtin_mul_overflow(count, c->function->element_size, &size) || (uintptr_t)local < NULL_PAGE) return NULL;
    return remote(c, symmetric, size);
}

HOT bool put_from(const struct call *c, const void *caller, const void *source, uint64_t count) {
    char *there = transfer_target(c, c->dest, source, count);
    if (RARELY(!there)) return false;
    copy(there, source, count * c->function->element_size);
    wrote(c, caller);
    return true;
}

HOT bool get_into(const struct call *c, const void *caller, const void *dest, uint64_t count) {
    char *there = transfer_target(c, c->source, dest, count);
    if (RARELY(!there)) return false;
    copy((void *)dest, there, count * c->function->element_size);
    __atomic_thread_fence(__ATOMIC_ACQUIRE); // it may have read a flag
    has_read(c, caller, there);
    return true;
}

HOT bool hot_put(HOT_ARGUMENTS) { return put_from(c, caller, c->source, c->nelems); }
HOT bool hot_put_value(HOT_ARGUMENTS) { return put_from(c, caller, c->value, 1); }
HOT bool hot_get(HOT_ARGUMENTS) { return get_into(c, caller, c->dest, c->nelems); }
HOT bool hot_get_value(HOT_ARGUMENTS) { return get_into(c, caller, c->fetch, 1); }

#define DEFINE_UPDATE(name, word)                                                                   \
    HOT void name(const struct call *c, word *target) {                                             \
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

HOT bool hot_atomic(HOT_ARGUMENTS) {
    size_t size = c->function->element_size;
    char *there = remote(c, c->dest, size);
    if (RARELY(!there || ((uintptr_t)there & (size - 1)) || (c->nonblocking && (uintptr_t)c->fetch < NULL_PAGE))) return false;
    if (size == 8) update_64(c, (uint64_t *)there);
    else update_32(c, (uint32_t *)there);
    if (c->op != OP_NO_OP) wrote(c, caller);
    if (c->fetch) has_read(c, caller, there);
    return true;
}

// Every operation has landed by the time that it returns, so only the processor is left to order them.
HOT bool hot_fence(HOT_ARGUMENTS) {
    __atomic_thread_fence(__ATOMIC_RELEASE);
    return is_hot_context(c->ctx);
}

HOT bool hot_quiet(HOT_ARGUMENTS) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    return is_hot_context(c->ctx);
}

HOT bool hot_barrier(HOT_ARGUMENTS) {
    return !c->active_set && this_rank()->pes && simrun_try_barrier(this_rank()->pace, &this_rank()->world, 0, NULL);
}

HOT bool hot_my_pe(HOT_ARGUMENTS) {
    *result = this_rank()->me;
    return this_rank()->pes;
}

HOT bool hot_count_pes(HOT_ARGUMENTS) { return (*result = this_rank()->pes); }

HOT bool hot_start_pes(HOT_ARGUMENTS) {
    simrun_shmem_finalize_at_exit(caller);
    return false;
}

#endif
