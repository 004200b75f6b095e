// Blocks that stay in their senders' buffers are counted like any others.
// pes: 3
// stderr: rank 1 differs from the other 2
// stderr: of 4000000 bytes (1000000 MPI_INT)
// expect: misuse
#include "../check.h"

enum { COUNT = 1000000 };

int main(void) {
    start();
    int *out = calloc(size * COUNT, sizeof *out), *in = calloc(size * COUNT, sizeof *in), count = rank == 1 ? COUNT - 1 : COUNT;
    MPI_Alltoall(out, count, MPI_INT, in, count, MPI_INT, WORLD); // <- here
    return finish();
}
