// The standard promises nothing before the fence, but libraries deliver sooner, and programs count on that.
// pes: 2
// flags: -mode process
// expect: ok
#include "../check.h"

enum { BARRIER, REDUCTION, GATHER, MESSAGE, POLL, SPIN };

static volatile int word;

static void wait_for(int value, int how) {
    int words[2], flag = 0;
    if (how == BARRIER) MPI_Barrier(WORLD);
    if (how == REDUCTION) MPI_Allreduce(&flag, words, 1, MPI_INT, MPI_SUM, WORLD);
    if (how == GATHER) MPI_Allgather(&flag, 1, MPI_INT, words, 1, MPI_INT, WORLD);
    if (how == MESSAGE) MPI_Send(NULL, 0, MPI_INT, right, 0, WORLD), MPI_Recv(NULL, 0, MPI_INT, left, 0, WORLD, MPI_STATUS_IGNORE);
    while (how >= POLL && word != value) {
        if (how == POLL) MPI_Iprobe(left, 0, WORLD, &flag, MPI_STATUS_IGNORE);
    }
    CHECK(word == value);
}

int main(void) {
    start();
    MPI_Win win;
    MPI_Win_create((void *)&word, sizeof word, 1, MPI_INFO_NULL, WORLD, &win);
    MPI_Win_fence(0, win);
    for (int how = BARRIER, value = 1; how <= SPIN; how++) {
        for (int round = 0; round < (how == SPIN ? 2 : 100); round++, value++) {
            MPI_Put(&value, 1, MPI_INT, right, 0, 1, MPI_INT, win);
            wait_for(value, how);
            MPI_Win_fence(0, win);
        }
    }
    MPI_Win_free(&win);
    return finish();
}
