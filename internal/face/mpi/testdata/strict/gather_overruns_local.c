// The root needs room for every rank's block, though it passes one block's count.
// pes: 2
// stderr: "all"
// expect: misuse
#include "../check.h"

__attribute__((noinline)) static void gather(int *into) {
    static int mine[100];
    MPI_Gather(mine, 100, MPI_INT, into, 100, MPI_INT, 0, WORLD); // <- here
}

int main(void) {
    start();
    int all[100];
    gather(all);
    return finish();
}
