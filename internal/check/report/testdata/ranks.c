// The first argument chooses how the run goes.
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static int rank, size, next, previous;
static double *cells, edge[8];
static MPI_Win halo, counters;

static void exchange(void) {
    for (int step = 0; step < 5; step++) {
        MPI_Win_fence(0, halo);
        MPI_Put(edge, 8, MPI_DOUBLE, next, 0, 8, MPI_DOUBLE, halo);
        MPI_Win_fence(MPI_MODE_NOSUCCEED, halo);
        MPI_Sendrecv_replace(edge, 2, MPI_DOUBLE, previous, 0, next, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    // These two epochs overlap, and neither holds the other.
    MPI_Win_lock(MPI_LOCK_SHARED, next, 0, halo);
    MPI_Win_lock_all(0, counters);
    MPI_Get(edge, 1, MPI_DOUBLE, next, 0, 1, MPI_DOUBLE, halo);
    MPI_Win_unlock(next, halo);
    MPI_Win_unlock_all(counters);
    MPI_Bcast(edge, 4, MPI_DOUBLE, 0, MPI_COMM_WORLD);
}

static void *receive(void *tag) {
    for (int i = 0; i < 20; i++) MPI_Recv(NULL, 0, MPI_INT, previous, *(int *)tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return NULL;
}

static void threads(void) {
    pthread_t receivers[2];
    int tags[2] = {1, 2};
    for (int i = 0; i < 2; i++) pthread_create(&receivers[i], NULL, receive, &tags[i]);
    for (int i = 0; i < 40; i++) {
        usleep(500);
        MPI_Send(NULL, 0, MPI_INT, next, tags[i % 2], MPI_COMM_WORLD);
    }
    for (int i = 0; i < 2; i++) pthread_join(receivers[i], NULL);
}

static void race(void) {
    MPI_Win_fence(0, halo);
    if (rank == 0) MPI_Put(edge, 8, MPI_DOUBLE, 2, 0, 8, MPI_DOUBLE, halo); // <- first
    if (rank == 1) MPI_Put(edge, 8, MPI_DOUBLE, 2, 6, 8, MPI_DOUBLE, halo); // <- second
    MPI_Win_fence(0, halo);
}

static void deadlock(void) {
    // </code></title><script>document.title = "ran"</script><img src=x> {{.}} café
    if (rank < 3) MPI_Recv(edge, 1, MPI_DOUBLE, (rank + 1) % 3, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // <- cycle
}

static void flood(void) {
    MPI_Win_lock_all(0, halo);
    for (int i = 0; i < 600000; i++) MPI_Put(edge, 1, MPI_DOUBLE, next, 0, 1, MPI_DOUBLE, halo);
    MPI_Win_unlock_all(halo);
}

static void compute(long milliseconds) {
    for (clock_t end = clock() + milliseconds * CLOCKS_PER_SEC / 1000; clock() < end;) {}
}

// Rank 1 is as late as rank 5 by the wall clock, and does nothing.
static void uneven(void) {
    if (rank == 1) usleep(60000);
    MPI_Barrier(MPI_COMM_WORLD);
    compute(rank == 5 ? 60 : 1);
    if (rank == 5) usleep(200000); // so that it is the last on a busy machine too
    MPI_Allreduce(MPI_IN_PLACE, edge, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); // <- uneven
}

__attribute__((noinline)) static void swap_with(int peer, MPI_Comm row) {
    MPI_Recv(edge, 1, MPI_DOUBLE, peer, 3, row, MPI_STATUS_IGNORE); // <- wrapper
    MPI_Send(edge, 1, MPI_DOUBLE, peer, 3, row);
}

// The deadlock comes after far more calls than the page keeps.
static void rows(void) {
    MPI_Comm row;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &row);
    for (int i = 0; i < 3000; i++) MPI_Sendrecv_replace(edge, 1, MPI_DOUBLE, 1 - rank % 2, 0, 1 - rank % 2, 0, row, MPI_STATUS_IGNORE);
    if (rank > 1) swap_with(1 - rank % 2, row); // <- caller
}

// So many calls follow the warning.
static void early(void) {
    MPI_Allreduce(edge, edge, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); // <- early
    for (int i = 0; i < 5000; i++) MPI_Comm_rank(MPI_COMM_WORLD, &rank), MPI_Comm_size(MPI_COMM_WORLD, &size);
}

static void nonblocking(void) {
    MPI_Request requests[3];
    MPI_Irecv(edge, 3, MPI_DOUBLE, previous, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(edge + 3, 2, MPI_DOUBLE, next, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Ibcast(edge + 7, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
}

static void complain(void) {
    for (int line = 1; line <= 100; line++) fprintf(stderr, "<rank %d> says %d\n", rank, line);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1) abort();
}

// The sender that comes first is a free choice, and one of them fails the run.
static void choice(void) {
    MPI_Status status;
    if (rank > 0) MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
    for (int i = 1; rank == 0 && i < size; i++) {
        MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
        if (i > 1) continue;
        char name[40];
        sprintf(name, "pid %d", getpid());
        MPI_Win_set_name(halo, name);
        printf("%s\n", name);
        fflush(stdout);
        if (status.MPI_SOURCE == 2) MPI_Abort(MPI_COMM_WORLD, 3);
    }
}

int main(int argc, char **argv) {
    int provided, flag;
    const char *how = argv[1];
    MPI_Init_thread(&argc, &argv, strcmp(how, "threads") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    next = (rank + 1) % size, previous = (rank + size - 1) % size;
    MPI_Info hints;
    MPI_Info_create(&hints);
    MPI_Info_set(hints, "accumulate_ordering", "rar");
    MPI_Win_allocate(16 * sizeof *cells, sizeof *cells, hints, MPI_COMM_WORLD, &cells, &halo);
    MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &counters);
    MPI_Info_free(&hints);
    MPI_Win_set_name(halo, argc > 2 ? argv[2] : "halo");

    exchange();
    MPI_Barrier(MPI_COMM_WORLD);
    if (!strcmp(how, "threads")) threads();
    if (!strcmp(how, "race")) race();
    if (!strcmp(how, "deadlock")) deadlock();
    if (!strcmp(how, "uneven")) uneven();
    if (!strcmp(how, "early")) early();
    if (!strcmp(how, "rows")) rows();
    if (!strcmp(how, "nonblocking")) nonblocking();
    if (!strcmp(how, "complain")) complain();
    if (!strcmp(how, "flood")) flood();
    if (!strcmp(how, "choice")) choice();
    if (!strcmp(how, "crash") && rank == 1) usleep(200000), raise(SIGKILL);
    if (!strcmp(how, "hang") && rank == 1) pause();
    if (!strcmp(how, "warn") && rank == 0) MPI_Send(NULL, 0, MPI_INT, 1, 9, MPI_COMM_WORLD); // <- leftover
    for (int i = 0; !strcmp(how, "poll") && i < 20000; i++) MPI_Comm_test_inter(MPI_COMM_WORLD, &flag);
    MPI_Barrier(MPI_COMM_WORLD);

    MPI_Win_free(&counters);
    MPI_Win_free(&halo);
    MPI_Finalize(); // <- end
    if (!strcmp(how, "linger") && rank == 1) pause();
}
