// A call like the last one does not enter Go. With one rank, nothing has to wait, so that holds every time.
// pes: 1
// flags: -mode process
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
        CHECK(round == 0 ? entries > 0 : round < 10 || entries == 0); // a rank opens its ring after a few messages
    }
    // What was withdrawn at the end of one epoch is given again in the next.
    int key, found;
    void *value;
    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, MPI_WIN_NULL_DELETE_FN, &key, NULL);
    MPI_Win_set_attr(win, key, data);
    for (int epoch = 0; epoch < 3; epoch++) {
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
        for (int round = 0; round < 4; round++) {
            entries = 0;
            MPI_Put(data, 1, MPI_DOUBLE, 0, round, 1, MPI_DOUBLE, win);
            MPI_Win_flush(0, win);
            MPI_Win_get_attr(win, key, &value, &found);
            CHECK(value == data && (round == 0 ? entries > 0 : round < 2 || entries == 0));
        }
        MPI_Win_unlock(0, win);
    }
    MPI_Win_free_keyval(&key);
    MPI_Win_free(&win);
    MPI_Type_free(&column);
    return finish();
}
