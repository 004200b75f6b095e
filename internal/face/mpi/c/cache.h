// Answers that Go has given before and that still hold. internal/face/mpi/cache.go fills the entries and withdraws them.
#ifndef SIMRUN_MPI_CACHE_H
#define SIMRUN_MPI_CACHE_H

#include <mpi.h>
#include "inline.h"
#include "fast_barrier.h"
#include "call.h"
#include "layouts/mpi.h"

// What follows a word_X. It is reached by a jump, and so has the user's return address for its own.
#ifdef __clang__
#define REST static __attribute__((noinline))
#else
#define REST static __attribute__((noipa))
#endif

// All that the face keeps for the calling rank. It starts as zeros, so that it takes memory only as it is used.
HOT struct answer_cache *this_rank(void) {
#ifdef SIMRUN_HOSTED
    _Static_assert(sizeof(struct answer_cache) <= SIMRUN_FACE_ROOM, "a rank has no room for it");
    return simrun_face_state;
#else
    static struct answer_cache only;
    return &only;
#endif
}

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define PREDEFINED_TYPES LENGTH(this_rank()->types)

// Go's address.usable, but for one more page at the top, which saves a comparison.
static inline bool usable(const void *pointer) { return !RARELY(((uintptr_t)pointer - FIRST_PAGE) >> ADDRESS_BITS); }

// Go's cacheIndex.
static inline uint32_t cache_index(uint64_t handle, int detail, uint32_t entries) {
    return ((uint32_t)handle * HANDLE_SPREAD + (uint32_t)detail) & (entries - 1);
}

#define ENTRY(table, handle, detail) (&this_rank()->table[cache_index((uint64_t)(handle), detail, LENGTH(this_rank()->table))])

HOT const struct cached_comm *cached_comm(MPI_Comm comm) {
    const struct cached_comm *entry = ENTRY(comms, comm, 0);
    return comm && entry->handle == (uint64_t)comm ? entry : NULL;
}

HOT uint64_t type_code(MPI_Datatype datatype) { return (uint64_t)datatype - (uint64_t)MPI_DATATYPE_NULL; }

HOT struct cached_type cached_type(MPI_Datatype datatype) {
    return this_rank()->types[type_code(datatype) < PREDEFINED_TYPES ? type_code(datatype) : 0];
}

HOT bool overlap(const void *a, const void *b, size_t size) { return (uintptr_t)a - (uintptr_t)b + size - 1 < 2 * size - 1; }

#endif
