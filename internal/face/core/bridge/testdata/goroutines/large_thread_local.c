// Thread-local variables take nothing from a stack, the rank's or simrun's.
// pes: 2
// expect: ok
#include "check.h"

static _Thread_local volatile char large[12 << 20];

static int descend(int depth) {
    volatile char frame[1000] = {1};
    return depth ? descend(depth - 1) + frame[0] : 0;
}

int main(void) {
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    large[0] = large[sizeof large - 1] = (char)rank;
    meet();
    CHECK(descend(4000) == 4000 && large[0] == rank && large[sizeof large - 1] == rank);
    if (rank == 0) puts("ok");
    return MPI_Finalize();
}
