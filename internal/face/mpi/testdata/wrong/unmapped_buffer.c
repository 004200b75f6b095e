// A buffer that was unmapped is a finding, not a crash inside the library.
// pes: 2
// stderr: memory that cannot be used
// expect: misuse
#include <sys/mman.h>

#include "../check.h"

int main(void) {
    start();
    int *gone = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), sum;
    MPI_Allreduce(gone, &sum, 1, MPI_INT, MPI_SUM, WORLD); // <- here
    return finish();
}
