// A get must not need the memory between its blocks.
// pes: 2
// cflags: -D_GNU_SOURCE
// expect: ok
#include "../check.h"

#include <sys/mman.h>
#include <unistd.h>

int main(void) {
    start();
    int page = (int)sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), got[2];
    memory[page - 1] = 1 + rank, memory[2 * page] = 3 + rank;
    CHECK(mprotect(memory + page, page, PROT_NONE) == 0);
    MPI_Win win;
    MPI_Datatype ends;
    MPI_Type_vector(2, 1, page + 1, MPI_CHAR, &ends);
    MPI_Type_commit(&ends);
    MPI_Win_create(memory, 3 * page, 1, MPI_INFO_NULL, WORLD, &win);
    MPI_Win_fence(0, win);
    MPI_Get(got, 2, MPI_CHAR, right, page - 1, 1, ends, win);
    MPI_Win_fence(0, win);
    CHECK(got[0] == 1 + right && got[1] == 3 + right);
    MPI_Win_free(&win);
    MPI_Type_free(&ends);
    return finish();
}
