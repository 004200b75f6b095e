// One rank's abort ends the other's wait, and gives the job its code.
// pes: 2
// stderr: MPI_Abort
// expect: 9
#include "../check.h"

int main(void) {
    start();
    if (rank == 1) MPI_Abort(WORLD, 9);
    MPI_Barrier(WORLD);
    return finish();
}
