// What the C face and internal/face/shmem know of each other.
#ifndef SIMRUN_SHMEM_SHARED_H
#define SIMRUN_SHMEM_SHARED_H

#include "fast_barrier.h"
#include "layouts/shmem.h"

#define HIDDEN __attribute__((visibility("hidden")))

// All that the face keeps for the calling rank.
static inline struct shared *this_rank(void) {
    HIDDEN extern struct shared simrun_shmem_only_rank;
    return &simrun_shmem_only_rank;
}

// What the hot paths of one thread remember.
struct thread {
    struct object object; // the last that it has reached, if that is writable
    uint64_t version;     // at which that was so
    const void *last_read;
    int64_t patience;
    bool has_read;
};

HIDDEN extern __thread struct thread simrun_shmem_thread __attribute__((tls_model("initial-exec")));

// Sets the thread's object to the one that may hold an address.
HIDDEN void simrun_shmem_find_object(uintptr_t address);

HIDDEN uint64_t simrun_shmem_go(int operation, const void *caller, struct call *call);

// Has the PE finalized when the program exits, for start_pes.
HIDDEN void simrun_shmem_finalize_at_exit(const void *caller);

#endif
