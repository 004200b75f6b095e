// What the C face answers without Go. The generator finds these in any hot*.h by their names:
// whole_X is all of MPI_X, and hot_X returns true if it did the work of MPI_X, or else leaves it to Go.
// word_X is like hot_X and comes before it. It makes no call, so that it needs no stack frame.
#ifndef SIMRUN_MPI_HOT_H
#define SIMRUN_MPI_HOT_H

#include <stdbool.h>
#include <time.h>

#include <mpi.h>

static inline double seconds(struct timespec t) { return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec; }

static inline double whole_Wtime(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return seconds(now);
}

static inline double whole_Wtick(void) {
    struct timespec tick;
    clock_getres(CLOCK_MONOTONIC, &tick);
    return seconds(tick);
}

static inline MPI_Aint whole_Aint_add(MPI_Aint base, MPI_Aint disp) {
    return (MPI_Aint)((uintptr_t)base + (uintptr_t)disp);
}

static inline MPI_Aint whole_Aint_diff(MPI_Aint addr1, MPI_Aint addr2) {
    return (MPI_Aint)((uintptr_t)addr1 - (uintptr_t)addr2);
}

// The standard gives the level a meaning only in a profiling library.
static inline int whole_Pcontrol(int level) {
    (void)level;
    return MPI_SUCCESS;
}

#endif
