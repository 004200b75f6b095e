// Unnamed objects, shared slots, members and MPI_PROC_NULL are no overruns.
// pes: 2
// expect: ok
#include "../check.h"

static void swap(const void *out, void *in, int count, int peer) {
    MPI_Sendrecv(out, count, MPI_INT, peer, 0, in, count, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE);
}

int main(void) {
    start();
    int late, row[64];
    { swap((int[64]){1}, row, 64, !rank); }
    { int small[1] = {2}; swap(small, row, 1, !rank); }
    { int large[64] = {3}; swap(large, row, 64, !rank); }
    struct { int x, y, z; } point = {4, 5, 6};
    swap(&point.y, row + 62, 2, !rank);
    swap(row + 63, &point, 64, MPI_PROC_NULL);
    swap(row + 63, &late, 1, !rank);
    CHECK(late == 6 && row[0] == 3);

    MPI_Win win;
    MPI_Win_create(row, sizeof row, 1, MPI_INFO_NULL, WORLD, &win);
    MPI_Win_free(&win);
    return finish();
}
