// A call like the last one does not enter Go. With one rank, nothing has to wait, so that holds every time.
// pes: 1
// expect: ok
#include <stdint.h>

#include "../check.h"

typedef uint64_t entry(int api, int function, const void *caller, uint64_t *args);
extern entry *simrun_enter;

static entry *into_go;
static int entries;

static uint64_t count_entry(int api, int function, const void *caller, uint64_t *args) {
    entries++;
    return into_go(api, function, caller, args);
}

int main(void) {
    double *base, data[32] = {1}, sum;
    MPI_Datatype column;
    MPI_Win win;
    start();
    MPI_Type_vector(4, 1, 8, MPI_DOUBLE, &column);
    MPI_Type_commit(&column);
    MPI_Win_allocate(sizeof data, sizeof *data, MPI_INFO_NULL, WORLD, &base, &win);
    into_go = simrun_enter;
    simrun_enter = count_entry;
    for (volatile int round = 0; round < 100; round++) {
        entries = 0;
        MPI_Win_fence(0, win);
        MPI_Put(data, 1, column, 0, 1, 1, column, win);
        MPI_Get(data + 1, 4, MPI_DOUBLE, 0, 2, 1, column, win);
        MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
        MPI_Allreduce(data, &sum, 1, MPI_DOUBLE, MPI_SUM, WORLD);
        MPI_Barrier(WORLD);
        MPI_Send(data, 1, MPI_DOUBLE, 0, round, WORLD);
        MPI_Recv(&sum, 1, MPI_DOUBLE, 0, round, WORLD, MPI_STATUS_IGNORE);
        CHECK(round == 0 ? entries > 0 : round < 3 || entries == 0);
    }
    MPI_Win_free(&win);
    MPI_Type_free(&column);
    return finish();
}
