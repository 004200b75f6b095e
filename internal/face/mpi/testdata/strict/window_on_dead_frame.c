// A local variable ends with its function.
// pes: 2
// stderr: has returned
// expect: misuse
#include "../check.h"

__attribute__((noinline)) static void make(MPI_Win *win) {
    int cells[100];
    MPI_Win_create(cells, sizeof cells, 1, MPI_INFO_NULL, WORLD, win); // <- here
}

int main(void) {
    start();
    MPI_Win win;
    make(&win);
    MPI_Win_free(&win);
    return finish();
}
