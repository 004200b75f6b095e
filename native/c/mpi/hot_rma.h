// Transfers of one predefined type to a target that Go has already admitted in this epoch.
#ifndef SIMRUN_MPI_HOT_RMA_H
#define SIMRUN_MPI_HOT_RMA_H

#include <string.h>

#include "../../include/mpi.h"
#include "cache.h"

// A loop that flushes may be waiting for a rank that needs the core, so Go sees one flush in so many.
enum { FLUSHES_PER_VISIT = 64 };
// Beside a longer copy a call into Go costs nothing, and Go can report a buffer that is too short.
enum { LONGEST_COPY = 4096 };

static inline const struct cached_target *cached_target(MPI_Win win, int rank) {
    const struct cached_target *entry = &cache.targets[cache_index((uint64_t)win, rank, CACHED_TARGETS)];
    return win && entry->win == (uint64_t)win && entry->rank == rank && entry->epoch == cache.epoch ? entry : NULL;
}

static inline struct cached_type cached_type(MPI_Datatype datatype) {
    uint64_t code = (uint64_t)datatype - (uint64_t)MPI_DATATYPE_NULL;
    return code < PREDEFINED_TYPES ? cache.types[code] : (struct cached_type){0};
}

// Returns the memory of size bytes at a displacement, or NULL.
static inline char *reach(const struct cached_target *target, MPI_Aint displacement, int64_t size) {
    int64_t offset;
    if (!target || size <= 0 || size > LONGEST_COPY || displacement < 0) return NULL;
    if (__builtin_mul_overflow(displacement, target->unit, &offset) || offset > target->size - size) return NULL;
    return target->base + offset;
}

static inline void copy(void *to, const void *from, int64_t size) {
    if (size == 8) {
        memmove(to, from, 8); // inline, unlike a copy of unknown size
    } else if (size == 4) {
        memmove(to, from, 4);
    } else {
        memmove(to, from, (size_t)size);
    }
}

static inline bool hot_Put(const void *origin, int count, MPI_Datatype datatype, int rank, MPI_Aint displacement,
                           int target_count, MPI_Datatype target_datatype, MPI_Win win) {
    int64_t size = (int64_t)count * cached_type(datatype).size;
    char *remote = reach(cached_target(win, rank), displacement, size);
    if (!remote || !usable(origin) || count != target_count || datatype != target_datatype) return false;
    copy(remote, origin, size);
    cache.unfenced = true;
    return true;
}

static inline bool hot_Get(void *origin, int count, MPI_Datatype datatype, int rank, MPI_Aint displacement,
                           int target_count, MPI_Datatype target_datatype, MPI_Win win) {
    int64_t size = (int64_t)count * cached_type(datatype).size;
    char *remote = reach(cached_target(win, rank), displacement, size);
    if (!remote || !usable(origin) || count != target_count || datatype != target_datatype) return false;
    copy(origin, remote, size);
    return true;
}

enum update { ADD, STORE, LOAD, STORE_IF_EQUAL };

// Updates one integer under the lock that Go's atomics take. The low bytes of a word are the integer,
// on a little-endian machine.
static inline bool update(enum update how, const void *origin, const void *compare, void *result,
                          MPI_Datatype datatype, int rank, MPI_Aint displacement, MPI_Win win) {
    const struct cached_target *target = cached_target(win, rank);
    struct cached_type type = cached_type(datatype);
    char *remote = reach(target, displacement, type.size);
    if (!remote || !type.integer || !usable(origin) || !usable(compare) || !usable(result)) return false;
    if ((uintptr_t)origin - (uintptr_t)result + type.size - 1 < 2u * type.size - 1) return false; // they overlap

    uint64_t operand = 0, expected = 0, old = 0;
    copy(&operand, origin, type.size);
    copy(&expected, compare, type.size);
    if (__atomic_exchange_n(target->atomics, 1, __ATOMIC_ACQUIRE) != 0) return false;
    copy(&old, remote, type.size);
    if (how == ADD) operand += old;
    if (how == ADD || how == STORE || (how == STORE_IF_EQUAL && old == expected)) copy(remote, &operand, type.size);
    __atomic_store_n(target->atomics, 0, __ATOMIC_RELEASE);
    cache.unfenced = true;
    copy(result, &old, type.size);
    return true;
}

static inline bool hot_Fetch_and_op(const void *origin, void *result, MPI_Datatype datatype, int rank,
                                    MPI_Aint displacement, MPI_Op op, MPI_Win win) {
    const uint64_t nothing = 0;
    if (op == MPI_NO_OP) return update(LOAD, &nothing, &nothing, result, datatype, rank, displacement, win);
    if (op != MPI_SUM && op != MPI_REPLACE) return false;
    return update(op == MPI_SUM ? ADD : STORE, origin, &nothing, result, datatype, rank, displacement, win);
}

static inline bool hot_Accumulate(const void *origin, int count, MPI_Datatype datatype, int rank, MPI_Aint displacement,
                                  int target_count, MPI_Datatype target_datatype, MPI_Op op, MPI_Win win) {
    uint64_t old;
    return count == 1 && target_count == 1 && datatype == target_datatype && op != MPI_NO_OP &&
           hot_Fetch_and_op(origin, &old, datatype, rank, displacement, op, win);
}

static inline bool hot_Compare_and_swap(const void *origin, const void *compare, void *result, MPI_Datatype datatype,
                                        int rank, MPI_Aint displacement, MPI_Win win) {
    return update(STORE_IF_EQUAL, origin, compare, result, datatype, rank, displacement, win);
}

static inline bool hot_Win_flush_local(int rank, MPI_Win win) {
    const struct cached_target *target = cached_target(win, rank);
    return target && target->passive && ++cache.flushes % FLUSHES_PER_VISIT != 0;
}

static inline bool hot_Win_flush(int rank, MPI_Win win) {
    if (cache.unfenced) __atomic_thread_fence(__ATOMIC_SEQ_CST); // no later get may overtake an earlier put
    cache.unfenced = false;
    return hot_Win_flush_local(rank, win);
}

#endif
