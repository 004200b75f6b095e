// A handle stays invalid when its slot is used again.
// pes: 2
// stderr: already freed
// expect: misuse
#include "../check.h"

int main(void) {
    start();
    MPI_Comm first, stale, second;
    MPI_Comm_dup(WORLD, &first);
    stale = first;
    MPI_Comm_free(&first);
    MPI_Comm_dup(WORLD, &second);
    MPI_Barrier(stale); // <- here
    return finish();
}
