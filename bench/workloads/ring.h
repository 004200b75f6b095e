// A ring of ranks with a buffer for each direction. Each row is timed from one barrier to the next, after one pass to warm up.
#include <mpi.h>
#include "timing.h"

static int rank, size, left, right;
static double *out, *in;

#define ROW(name, count, ...)                                                       \
    do {                                                                            \
        long count_ = (count) > 2 ? (count) : 2;                                    \
        in[0] = -1;                                                                 \
        { __VA_ARGS__; }                                                            \
        MPI_Barrier(MPI_COMM_WORLD);                                                \
        double start_ = now();                                                      \
        for (long i = 0; i < count_; i++) { __VA_ARGS__; }                          \
        MPI_Barrier(MPI_COMM_WORLD);                                                \
        if (rank == 0) printf("%s %.1f\n", name, (now() - start_) / count_);        \
    } while (0)

// What a rank sends is its own number.
static void join_ring(long doubles) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    left = (rank + size - 1) % size, right = (rank + 1) % size;
    out = malloc(doubles * sizeof *out), in = calloc(doubles, sizeof *in);
    for (long i = 0; i < doubles; i++) out[i] = rank;
}
