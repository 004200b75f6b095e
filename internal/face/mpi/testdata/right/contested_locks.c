// The first exclusive lock of a window must wait for the shared ones that were taken before it was asked for.
// pes: 4
// expect: ok
#include "../check.h"

#include <sched.h>

int main(void) {
    start();
    for (int round = 0; round < 40; round++) {
        volatile int *pair;
        MPI_Win win;
        MPI_Aint bytes;
        int unit;
        MPI_Win_allocate_shared(2 * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &pair, &win);
        pair[0] = pair[1] = 0;
        MPI_Win_shared_query(win, 0, &bytes, &unit, &pair);
        MPI_Barrier(WORLD);
        for (int i = 0; i < 30; i++) {
            int writes = rank == round % size && i >= 10, all = !writes && round % 3 == 0;
            all ? MPI_Win_lock_all(0, win) : MPI_Win_lock(writes ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, 0, 0, win);
            int seen = writes ? ++pair[0] : pair[0];
            sched_yield();
            CHECK(seen == (writes ? ++pair[1] : pair[1]));
            all ? MPI_Win_unlock_all(win) : MPI_Win_unlock(0, win);
        }
        MPI_Win_free(&win);
    }
    return finish();
}
