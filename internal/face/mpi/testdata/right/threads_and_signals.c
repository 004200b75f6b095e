// Threads that block in MPI let others go on, and a timer's handler may interrupt any of them.
// pes: 2
// expect: ok
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "../check.h"

static volatile sig_atomic_t ticks;

static void tick(int number) { ticks = 1; }

static void *exchange(void *argument) {
    int tag = (int)(intptr_t)argument, is_main, got;
    MPI_Is_thread_main(&is_main);
    CHECK(!is_main);
    if (tag == 0 && rank == 0) usleep(300000); // everybody else waits, and that is no deadlock
    for (int i = 0; i < 200; i++) {
        MPI_Sendrecv(&i, 1, MPI_INT, !rank, tag, &got, 1, MPI_INT, !rank, tag, WORLD, MPI_STATUS_IGNORE);
        CHECK(got == i);
    }
    return NULL;
}

int main(void) {
    int provided;
    pthread_t threads[3];
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(WORLD, &rank);
    CHECK(provided == MPI_THREAD_MULTIPLE);
    signal(SIGALRM, tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    for (intptr_t i = 0; i < 3; i++) pthread_create(&threads[i], NULL, exchange, (void *)i);
    MPI_Barrier(WORLD);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
    while (!ticks) MPI_Comm_size(WORLD, &size);
    return finish();
}
