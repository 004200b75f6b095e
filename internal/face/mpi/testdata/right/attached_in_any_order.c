// Regions come and go in scattered orders, and each transfer finds its own.
// pes: 2
// expect: ok
#include "../check.h"

enum { REGIONS = 211 }; // a prime, so that every stride visits them all

int main(void) {
    static long cells[REGIONS][2];
    MPI_Aint own, theirs;
    MPI_Win win;
    start();
    MPI_Get_address(cells, &own);
    MPI_Sendrecv(&own, 1, MPI_AINT, !rank, 0, &theirs, 1, MPI_AINT, !rank, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &win);
    for (int stride = REGIONS - 1; stride > 0; stride -= 100) {
        for (int i = 0; i < REGIONS; i++) MPI_Win_attach(win, cells[i * stride % REGIONS], sizeof(long));
        for (int i = REGIONS - 1; i > 0; i -= 2) MPI_Win_detach(win, cells[i]);
        MPI_Barrier(WORLD);
        for (long i = 1; i < REGIONS; i += 2) {
            long value = i + stride;
            MPI_Win_lock(MPI_LOCK_SHARED, !rank, 0, win);
            MPI_Put(&value, 1, MPI_LONG, !rank, MPI_Aint_add(theirs, i * (MPI_Aint)sizeof *cells), 1, MPI_LONG, win);
            MPI_Win_unlock(!rank, win);
        }
        MPI_Barrier(WORLD);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
        for (int i = 0; i < REGIONS; i++) CHECK(cells[i][0] == (i % 2 ? i + stride : 0) && cells[i][1] == 0);
        MPI_Win_unlock(rank, win);
        for (int i = 0; i < REGIONS; i++)
            if (i % 2 || i == 0) MPI_Win_detach(win, cells[i]);
    }
    MPI_Win_free(&win);
    return finish();
}
