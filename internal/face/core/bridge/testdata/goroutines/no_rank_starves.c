// A token goes down the ranks, which wait for it by spinning, sleeping or yielding, and make no call.
// pes: 12
// expect: ok
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

#include "check.h"

int main(void) {
    int rank, size, unit;
    atomic_int *token;
    MPI_Aint bytes;
    MPI_Win win;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Win_allocate_shared(rank ? 0 : sizeof *token, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &token, &win);
    MPI_Win_shared_query(win, 0, &bytes, &unit, &token);
    if (rank == 0) *token = size - 1;
    meet();
    while (*token != rank) {
        if (rank % 4 == 1) usleep(100);
        if (rank % 4 == 2) sched_yield();
    }
    *token = rank - 1;
    MPI_Win_free(&win);
    MPI_Finalize();
    if (rank == 0) puts("ok");
}
