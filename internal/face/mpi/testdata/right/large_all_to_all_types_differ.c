// Blocks that stay in their senders' buffers have their types compared like any others.
// pes: 3
// stderr: rank 1 differs from the other 2
// expect: ok
#include "../check.h"

enum { COUNT = 1000000 };

int main(void) {
    start();
    int *out = calloc(size * COUNT, sizeof *out), *in = calloc(size * COUNT, sizeof *in);
    MPI_Datatype type = rank == 1 ? MPI_FLOAT : MPI_INT;
    MPI_Alltoall(out, COUNT, type, in, COUNT, type, WORLD);
    free(out), free(in);
    return finish();
}
