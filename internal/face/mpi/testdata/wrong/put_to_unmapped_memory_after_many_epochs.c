// pes: 2
// flags: -mode process
// cflags: -D_GNU_SOURCE
// stderr: is not mapped
// expect: misuse
#include "../check.h"

#include <sys/mman.h>

int main(void) {
    start();
    int *memory = mmap(NULL, sizeof(int), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MPI_Win win;
    MPI_Win_create(memory, sizeof(int), 1, MPI_INFO_NULL, WORLD, &win);
    for (int round = 0; round < 20; round++) {
        if (round == 19) mprotect(memory, sizeof(int), PROT_NONE);
        MPI_Win_fence(0, win);
        MPI_Put(&round, 1, MPI_INT, right, 0, 1, MPI_INT, win); // <- here
        MPI_Win_fence(0, win);
    }
    MPI_Win_free(&win);
    return finish();
}
