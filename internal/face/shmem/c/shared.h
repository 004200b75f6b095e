// What the C face and internal/face/shmem know of each other.
#ifndef SIMRUN_SHMEM_SHARED_H
#define SIMRUN_SHMEM_SHARED_H

#include <stddef.h>

#include "fast_barrier.h"
#include "call.h"

#define HIDDEN __attribute__((visibility("hidden")))

// What the face asks of Go on its own account.
enum { DO_GIVE_WAY = OPERATION_COUNT, DO_WAKE };

// As in internal/engine/symmetric.
struct object {
    uintptr_t start;
    size_t size;
    char *first;   // the copy of PE 0
    size_t stride; // 0 for a constant
    uint64_t for_go[3];
};

enum { HOT_CONTEXTS = 256 };

// As in internal/face/shmem.
struct shared {
    // Set by C: the executable.
    const void *program_headers;
    uint64_t program_header_count, bias;

    // Set by Go: the variables that have moved into a file.
    char *globals;
    size_t globals_size;
    int64_t file, file_position;

    // Set by Go for the hot paths, which are off while pes is 0.
    uint64_t pes, me;
    const char *watchers; // a word for each PE, which is not 0 while it sleeps on its memory
    size_t watchers_stride;
    struct pace *pace;
    struct barrier_slot world;
    uint64_t version; // of the objects; odd during a change
    const struct object *objects;
    size_t object_count;
    int64_t contexts[HOT_CONTEXTS]; // a handle that numbers PEs as the world does, at its own low bits
};

HIDDEN extern struct shared simrun_shmem;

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
