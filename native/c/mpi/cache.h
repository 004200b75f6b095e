// Answers that Go has given before and that still hold. native/mpi/cache.go declares the same layout,
// fills the entries and withdraws them. An empty entry is all zeros, and no valid handle is zero.
#ifndef SIMRUN_MPI_CACHE_H
#define SIMRUN_MPI_CACHE_H

#include <stdbool.h>

#include "call.h"
#include "frames.h"

enum { CACHED_COMMS = 256, CACHED_ATTRIBUTES = 1 << 15, CACHED_TARGETS = 1024, PREDEFINED_TYPES = 256 };

struct cached_comm {
    uint64_t handle;
    int32_t rank, size, topology;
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
    int32_t rank;
    bool passive;
};

// Only types without gaps have a size here.
struct cached_type {
    uint8_t size;
    bool integer;
};

struct cache {
    uint64_t epoch; // targets of any other are void
    uint64_t wants_frames;
    uint32_t flushes;
    uint32_t unfenced; // a target was written since the last flush
    struct cached_type types[PREDEFINED_TYPES];
    struct cached_comm comms[CACHED_COMMS];
    struct cached_target targets[CACHED_TARGETS];
    struct cached_attribute attributes[CACHED_ATTRIBUTES];
};

static struct cache cache;

// Go's address.usable.
static inline bool usable(const void *pointer) { return (uintptr_t)pointer - 4096 < (UINT64_C(1) << 47) - 4096; }

// Go's cacheIndex.
static inline uint32_t cache_index(uint64_t handle, int detail, uint32_t entries) {
    return ((uint32_t)(handle ^ handle >> 24) * 131 + (uint32_t)detail) & (entries - 1);
}

// simrun_mpi_call for a function with buffers. One that another face calls has no C variables to check.
static inline int call_with_buffers(int function, const void *return_address, const void *first, const void *second, uint64_t *args) {
    if (!cache.wants_frames || simrun_caller) return simrun_mpi_call(function, simrun_take_caller(return_address), args);
    return simrun_mpi_outcome(simrun_mpi_enter_with_frames(function, return_address, args, first, second), args);
}

// Hands the cache to Go, which then goes on to start MPI.
static inline bool offer_cache(void) {
    simrun_enter(SIMRUN_MPI, SIMRUN_OFFER_CACHE, NULL, (uint64_t[]){(uint64_t)&cache, sizeof cache, (uint64_t)simrun_mpi_frames});
    return false;
}

#endif
