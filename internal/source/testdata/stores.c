// A helper stores to a window, for two callers. Only one of them races.
#include <mpi.h>
#include <setjmp.h>

static jmp_buf back;

__attribute__((noinline)) void leave(void) { longjmp(back, 1); }

__attribute__((noinline)) void set(int *cell) {
    *cell = 1; // store
}

int main(void) {
    int rank, *cells;
    MPI_Win win;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_allocate(2 * sizeof *cells, sizeof *cells, MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &win);
    MPI_Win_fence(0, win);
    if (!setjmp(back)) leave();
    if (rank == 1) MPI_Put(&rank, 1, MPI_INT, 0, 1, 1, MPI_INT, win);
    set(&cells[0]);
    set(&cells[1]); // caller
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
    MPI_Finalize();
}
