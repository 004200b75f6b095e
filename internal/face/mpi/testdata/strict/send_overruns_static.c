// A buffer may begin in the middle of a variable.
// pes: 2
// stderr: "row"
// expect: misuse
#include "../check.h"

int row[8], received[8];

int main(void) {
    start();
    MPI_Sendrecv(row + 1, 8, MPI_INT, right, 0, received, 8, MPI_INT, left, 0, WORLD, MPI_STATUS_IGNORE); // <- here
    return finish();
}
