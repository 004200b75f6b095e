#ifndef SIMRUN_MPI_FRAMES_H
#define SIMRUN_MPI_FRAMES_H

#include "core.h"

// As in internal/face/mpi/variables.go. A frame that was not found has no top.
struct frames {
    struct frame {
        uintptr_t bottom, top, return_address;
    } of[2];
};

#pragma GCC visibility push(hidden)

// Returns those of the call that this thread is in, or NULL.
const struct frames *simrun_mpi_frames(void);

uint64_t simrun_mpi_enter_with_frames(int function, const void *caller, uint64_t *args, const void *first, const void *second);

#pragma GCC visibility pop

#endif
