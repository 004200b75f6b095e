// A child puts and exits at once. A target that then spins on its memory still sees another origin's put.
// pes: 2
// flags: -mode process
// expect: ok
#include "../check.h"

#include <unistd.h>

enum { EPOCHS = 5 }; // the last one's put waits for its target

static volatile int word;

static void put_from_last_rank(MPI_Comm comm, int spins) {
    int me, members;
    MPI_Win win;
    MPI_Comm_rank(comm, &me), MPI_Comm_size(comm, &members);
    word = 0;
    MPI_Win_create((void *)&word, sizeof word, 1, MPI_INFO_NULL, comm, &win);
    MPI_Win_fence(0, win);
    for (int value = 1; value <= EPOCHS; value++) {
        if (spins && me != 0) usleep(10000); // for the target to leave its fence
        if (me == members - 1) MPI_Put(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
        while (spins && me == 0 && word != value) {
        }
        MPI_Win_fence(0, win);
    }
    CHECK(me != 0 || word == EPOCHS);
    MPI_Win_free(&win);
}

int main(int argc, char **argv) {
    start();
    MPI_Comm others, all;
    MPI_Comm_get_parent(&others);
    int is_child = others != MPI_COMM_NULL;
    if (!is_child) MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, WORLD, &others, MPI_ERRCODES_IGNORE);
    MPI_Intercomm_merge(others, is_child, &all);
    put_from_last_rank(all, 0);
    MPI_Comm_free(&all);
    MPI_Comm_disconnect(&others);
    if (is_child) return MPI_Finalize();
    put_from_last_rank(WORLD, 1);
    return finish();
}
