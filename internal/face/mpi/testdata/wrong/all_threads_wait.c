// With MPI_THREAD_MULTIPLE, a rank is blocked once all its threads are.
// pes: 2
// stderr: MPI_Recv
// expect: deadlock
#include <pthread.h>

#include "../check.h"

static void *receive(void *unused) {
    MPI_Recv(NULL, 0, MPI_INT, !rank, 0, WORLD, MPI_STATUS_IGNORE); // <- here
    return NULL;
}

int main(void) {
    int provided;
    pthread_t thread;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(WORLD, &rank);
    pthread_create(&thread, NULL, receive, NULL);
    receive(NULL);
    return finish();
}
