// Epochs that only write yield seldom, yet the other rank gets its turn and every update lands.
// pes: 2
// expect: ok
#include "../check.h"

int main(void) {
    static char large[1 << 20];
    int *count, one = 1, sent = 0, answered = 0;
    MPI_Request request;
    MPI_Win win;
    start();
    MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &count, &win);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
    *count = 0;
    MPI_Win_unlock(rank, win);
    MPI_Barrier(WORLD);
    if (rank == 0) {
        MPI_Irecv(large, sizeof large, MPI_CHAR, 1, 0, WORLD, &request);
        for (; !answered; sent++) {
            MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
            MPI_Accumulate(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, MPI_SUM, win);
            MPI_Win_unlock(1, win);
            if (sent % 100 == 99) MPI_Test(&request, &answered, MPI_STATUS_IGNORE);
        }
    } else {
        MPI_Ssend(large, sizeof large, MPI_CHAR, 0, 0, WORLD);
    }
    MPI_Bcast(&sent, 1, MPI_INT, 0, WORLD);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
    CHECK(*count == rank * sent);
    MPI_Win_unlock(rank, win);
    MPI_Win_free(&win);
    return finish();
}
