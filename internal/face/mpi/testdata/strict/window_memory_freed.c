// Memory is freed after its window, not before.
// pes: 2
// stderr: still used
// expect: misuse
#include "../check.h"

int main(void) {
    start();
    char *memory;
    MPI_Win win;
    MPI_Alloc_mem(64, MPI_INFO_NULL, &memory);
    MPI_Win_create(memory + 8, 8, 1, MPI_INFO_NULL, WORLD, &win);
    MPI_Free_mem(memory);
    MPI_Win_fence(0, win); // <- here
    MPI_Win_free(&win);
    return finish();
}
