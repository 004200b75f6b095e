// Most calls need MPI_Init first.
// pes: 1
// stderr: before MPI_Init
// expect: misuse
#include "../check.h"

int main(void) {
    MPI_Comm_size(WORLD, &size); // <- here
    start();
    return finish();
}
