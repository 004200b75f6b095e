// Answers that Go has given before and that still hold. internal/face/mpi/cache_entries.go has the same layout,
// and cache.go fills the entries and withdraws them. An empty entry is all zeros, and no valid handle is zero.
#ifndef SIMRUN_MPI_CACHE_H
#define SIMRUN_MPI_CACHE_H

#include <stdbool.h>

#include <mpi.h>
#include "inline.h"
#include "fast_barrier.h"
#include "call.h"
#include "frames.h"

// What follows a word_X. It is reached by a jump, and so has the user's return address for its own.
#ifdef __clang__
#define REST static __attribute__((noinline))
#else
#define REST static __attribute__((noipa))
#endif

enum {
    PREDEFINED_TYPES = 256,
    CACHED_WINDOWS = 64,
    CACHED_LAYOUTS = 256,
    CACHED_COMMS = 256,
    CACHED_ROUTES = 256,
    CACHED_TARGETS = 1024,
    CACHED_ATTRIBUTES = 1 << 15,
};

struct cached_comm {
    uint64_t handle;
    int32_t rank, size, topology;
    struct { // Go's comm.Address
        uint64_t any_source;
        int32_t peers;
        bool wildcards;
    } address;
    struct barrier_slot slot;
};

// One call's way to one rank.
struct cached_route {
    const void *caller;
    int64_t dest;
    // Go's comm.Route.
    struct eager_ring *eager_ring;
    const int64_t *sleepers;
    uint64_t key, sender, site, receiver;
};

// Go's rma.access, whose further values are epochs of other kinds.
enum access { NO_ACCESS, MAY_FENCE, IN_FENCE };

struct cached_window {
    uint64_t handle;
    uint8_t *access;
    struct barrier_slot slot;
};

// Go's datatype.Strides.
struct strides {
    int64_t offset, count, stride, length;
};

// A committed type that is made of one predefined type.
struct cached_layout {
    uint64_t handle, element;
    struct strides strides;
};

struct cached_attribute {
    uint64_t object;
    int32_t key;
    uint8_t kind; // of the object: an enum object_kind
    bool settable;
    void **value;
};

enum object_kind { OF_COMM = 1, OF_DATATYPE = 2, OF_WIN = 7 };

struct cached_target {
    uint64_t win, epoch;
    char *base;
    int64_t size, unit;
    int64_t *atomics; // 1 while an atomic operation runs
    uint8_t *fenced;  // the window's access, unless the target is locked
    int64_t rank;
    // The predefined type of the last operation if it has 4 or 8 bytes, and the displacements at which one fits.
    MPI_Datatype word;
    uint64_t word_displacements;
    bool word_is_long;
    uint8_t word_number;
};

enum number { NO_NUMBER, INT32, INT64, UINT32, UINT64, FLOAT32, FLOAT64 };

// Only types without gaps have a size here.
struct cached_type {
    uint8_t size;
    uint8_t number; // an enum number
};

struct cache {
    uint64_t epoch; // targets of any other are void
    uint64_t wants_frames;
    struct pace *pace;
    struct eager_ring *eager_ring; // this rank's, once it has received
    const bool *idle;        // Go's Endpoint.Idle, once there is an eager ring or a route
    int32_t flushes_left;
    uint32_t unfenced; // a target was written since the last flush
    struct cached_type types[PREDEFINED_TYPES];
    struct cached_window windows[CACHED_WINDOWS];
    struct cached_layout layouts[CACHED_LAYOUTS];
    struct cached_comm comms[CACHED_COMMS];
    struct cached_route routes[CACHED_ROUTES];
    struct cached_target targets[CACHED_TARGETS];
    struct cached_attribute attributes[CACHED_ATTRIBUTES];
};

static struct cache cache; // all zeros, so that it takes memory only as it is used

#ifdef __x86_64__
enum { ADDRESS_BITS = 47 };
#else
enum { ADDRESS_BITS = 52 };
#endif

// Go's address.usable, but for one more page at the top, which saves a comparison.
static inline bool usable(const void *pointer) { return !RARELY(((uintptr_t)pointer - 4096) >> ADDRESS_BITS); }

// Go's cacheIndex.
static inline uint32_t cache_index(uint64_t handle, int detail, uint32_t entries) {
    return ((uint32_t)handle * 131 + (uint32_t)detail) & (entries - 1);
}

HOT const struct cached_comm *cached_comm(MPI_Comm comm) {
    const struct cached_comm *entry = &cache.comms[cache_index((uint64_t)comm, 0, CACHED_COMMS)];
    return comm && entry->handle == (uint64_t)comm ? entry : NULL;
}

HOT uint64_t type_code(MPI_Datatype datatype) { return (uint64_t)datatype - (uint64_t)MPI_DATATYPE_NULL; }

HOT struct cached_type cached_type(MPI_Datatype datatype) {
    return cache.types[type_code(datatype) < PREDEFINED_TYPES ? type_code(datatype) : 0];
}

HOT bool overlap(const void *a, const void *b, size_t size) { return (uintptr_t)a - (uintptr_t)b + size - 1 < 2 * size - 1; }

// simrun_mpi_call for a function with buffers. One that another face calls has no C variables to check.
static inline int call_with_buffers(int function, const void *return_address, const void *first, const void *second, uint64_t *args) {
    if (!cache.wants_frames || simrun_caller) return simrun_mpi_call(function, simrun_take_caller(return_address), args);
    return simrun_mpi_outcome(simrun_mpi_enter_with_frames(function, return_address, args, first, second), args);
}

// Hands the cache to Go, which then goes on to start MPI.
static inline bool offer_cache(void) {
    simrun_enter(SIMRUN_MPI, SIMRUN_OFFER_CACHE, NULL, (uint64_t[]){(uint64_t)&cache, sizeof cache, (uint64_t)simrun_mpi_frames, simrun_for_open_mpi});
    return false;
}

#endif
