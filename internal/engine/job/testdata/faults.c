// Deadlocks and misuse, and their mended forms. For 4 ranks. A scenario's name begins with its kind:
// what "hides" passes on one machine, and what is "survived" is only a warning in a plain run.
#include <mpi.h>
#include <unistd.h>
#include "../../../testkit/testdata/scenario.h"

#define WORLD MPI_COMM_WORLD
static MPI_Win win;
static int *cells, in, out = 1;

static void receive(int from) { MPI_Recv(&in, 1, MPI_INT, from, 0, WORLD, MPI_STATUS_IGNORE); } // <- deadlock_of_receives
static void send(int to) { MPI_Send(&out, 1, MPI_INT, to, 0, WORLD); } // <- hides_unbuffered_sends

static void deadlock_of_receives(void) {
    if (rank == 0 && fixed) usleep(300000), send(1); // A rank that sleeps is no deadlock.
    else if (rank < 2) receive(1 - rank);
    MPI_Barrier(WORLD); // <- deadlock_of_receives
}

static void deadlock_of_locks(void) {
    int first = fixed ? 0 : rank;
    if (rank < 2 && !fixed) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, first, 0, win);
    MPI_Barrier(WORLD);
    if (rank >= 2) return;
    if (fixed) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, first, 0, win);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1 - first, 0, win); // <- deadlock_of_locks
    MPI_Win_unlock(0, win);
    MPI_Win_unlock(1, win);
}

static void deadlock_of_an_epoch(void) {
    MPI_Group all;
    MPI_Win_get_group(win, &all);
    MPI_Win_post(all, 0, win);
    if (rank != 3 || fixed) MPI_Win_start(all, 0, win), MPI_Win_complete(win);
    MPI_Win_wait(win); // <- deadlock_of_an_epoch
    MPI_Group_free(&all);
}

static void misuse_of_roots(void) { MPI_Bcast(&in, 1, MPI_INT, fixed ? 0 : rank / 2, WORLD); } // <- misuse_of_roots

static void misuse_of_operations(void) {
    MPI_Allreduce(&out, &in, 1, MPI_INT, rank || fixed ? MPI_SUM : MPI_MAX, WORLD); // <- misuse_of_operations
}

static void misuse_of_counts(void) {
    int data[2] = {0}, sum[2];
    MPI_Allreduce(data, sum, rank == 2 && !fixed ? 1 : 2, MPI_INT, MPI_SUM, WORLD); // <- misuse_of_counts
}

static void misuse_of_hints(void) {
    if (rank == 1 || fixed) MPI_Win_set_info(win, MPI_INFO_ENV); // <- misuse_of_hints
}

static void misuse_of_a_lock(void) {
    MPI_Win_lock(MPI_LOCK_SHARED, fixed ? 1 : 0, 0, win);
    MPI_Get(&in, 1, MPI_INT, 1, 0, 1, MPI_INT, win); // <- misuse_of_a_lock
    MPI_Win_unlock(1, win);
}

static void misuse_of_a_range(void) {
    MPI_Win_fence(0, win);
    MPI_Get(&in, 1, MPI_INT, 0, fixed ? 3 : 4, 1, MPI_INT, win); // <- misuse_of_a_range
    MPI_Win_fence(0, win);
}

static void survived_type_mismatch(void) {
    if (rank == 0) MPI_Send(&out, 1, fixed ? MPI_INT : MPI_FLOAT, 1, 0, WORLD); // <- survived_type_mismatch
    if (rank == 1) receive(0);
}

static void survived_overlap(void) {
    MPI_Request requests[2];
    MPI_Irecv(&cells[0], 1, MPI_INT, rank, 0, WORLD, &requests[0]); // <- survived_overlap
    MPI_Irecv(&cells[fixed], 1, MPI_INT, rank, 0, WORLD, &requests[1]); // <- survived_overlap
    send(rank), send(rank);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void survived_leftover(void) {
    MPI_Request request;
    MPI_Irecv(&in, 1, MPI_INT, rank, 0, WORLD, &request); // <- survived_leftover
    if (fixed) MPI_Cancel(&request), MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void survived_assertion(void) {
    MPI_Win_fence(rank == 1 && !fixed ? MPI_MODE_NOPUT : 0, win);
    MPI_Put(&out, 1, MPI_INT, 1, rank, 1, MPI_INT, win); // <- survived_assertion
    MPI_Win_fence(0, win);
}

static void survived_no_locks(void) {
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "no_locks", fixed ? "false" : "true");
    MPI_Win_set_info(win, info);
    MPI_Info_free(&info);
    MPI_Win_lock_all(0, win); // <- survived_no_locks
    MPI_Win_unlock_all(win);
}

static void hides_unbuffered_sends(void) {
    if (fixed && rank == 0) receive(3), send(1);
    else send((rank + 1) % 4), receive((rank + 3) % 4);
}

static void hides_changed_buffer(void) {
    MPI_Win_fence(0, win);
    MPI_Put(&out, 1, MPI_INT, 0, rank, 1, MPI_INT, win); // <- hides_changed_buffer
    out += !fixed;
    MPI_Win_fence(0, win);
}

// Rank 1's message is sent first, but nothing says that a wildcard must match it.
static void hides_wildcard_order(void) {
    if (rank == 1) MPI_Bsend(&out, 1, MPI_INT, 0, 0, WORLD);
    MPI_Barrier(WORLD);
    if (rank == 2) MPI_Bsend(&out, 1, MPI_INT, 0, 0, WORLD);
    MPI_Barrier(WORLD);
    if (rank != 0) return;
    receive(fixed ? 1 : MPI_ANY_SOURCE);
    MPI_Recv(&in, 1, MPI_INT, 2, 0, WORLD, MPI_STATUS_IGNORE); // <- hides_wildcard_order
}

static void hides_late_put(void) {
    MPI_Win_lock_all(0, win);
    if (rank == 0) MPI_Put(&out, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
    if (fixed) MPI_Win_flush_all(win);
    MPI_Barrier(WORLD);
    if (rank == 1 && cells[0] != 1) MPI_Abort(WORLD, 66); // <- hides_late_put
    MPI_Barrier(WORLD);
    MPI_Win_unlock_all(win);
}

// A broadcast need not hold its root back, so the root may read before the put.
static void hides_early_root(void) {
    MPI_Win_lock_all(0, win);
    if (rank == 1) MPI_Put(&out, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    MPI_Win_unlock_all(win);
    MPI_Bcast(&in, 1, MPI_INT, fixed, WORLD);
    if (rank == 0 && cells[0] != 1) MPI_Abort(WORLD, 66); // <- hides_early_root
}

// Prints as much of the schedule as a program can see.
static void chatter(void) {
    for (int round = 0; round < 3; round++) {
        MPI_Status status;
        printf("rank %d begins round %d\n", rank, round);
        for (int i = 1; rank == 0 && i < 4; i++) {
            MPI_Recv(&in, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &status);
            printf("from %d\n", status.MPI_SOURCE);
        }
        if (rank != 0) send(0);
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
        MPI_Fetch_and_op(&out, &in, MPI_INT, 0, 0, MPI_SUM, win);
        MPI_Win_unlock(0, win);
        printf("rank %d drew %d\n", rank, in);
    }
}

// Waits without a call, for a put that nothing completes.
static void spin(void) {
    MPI_Win_lock_all(0, win);
    if (rank < 2) MPI_Put(&out, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, win);
    while (rank < 2 && !*(volatile int *)cells) {}
    MPI_Win_unlock_all(win);
}

// Errors that a handler gets, and that leave the job able to go on.
static void returned_errors(void) {
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm joined;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    REQUIRE(MPI_Allreduce(&out, &in, 1, MPI_INT, rank ? MPI_SUM : MPI_MAX, WORLD) == MPI_ERR_OP);
    if (rank == 0) MPI_Open_port(MPI_INFO_NULL, port);
    MPI_Bcast(port, sizeof port, MPI_CHAR, 0, WORLD);
    if (rank == 1) REQUIRE(MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &joined) == MPI_ERR_PORT);
    MPI_Barrier(WORLD);
    if (rank == 0) REQUIRE(MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &joined) == MPI_SUCCESS);
    if (rank == 2) REQUIRE(MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &joined) == MPI_SUCCESS);
    if (rank % 2 == 0) MPI_Comm_disconnect(&joined);
}

// Keeps the schedule busy until it is killed.
static void busy(void) {
    for (int round = 0;; round++) {
        MPI_Allreduce(&out, &in, 1, MPI_INT, MPI_SUM, WORLD);
        if (rank == 0 && round == 100) fopen(getenv("BUSY_MARK"), "w");
    }
}

static void echo(void) {
    char line[32];
    if (rank == 0) printf("read %s", fgets(line, sizeof line, stdin) ? line : "nothing\n");
}

int main(int argc, char **argv) {
    static char room[1024];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Buffer_attach(room, sizeof room);
    MPI_Win_allocate(4 * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &cells, &win);
    memset(cells, 0, 4 * sizeof(int)), MPI_Barrier(WORLD);
    SCENARIO(deadlock_of_receives);
    SCENARIO(deadlock_of_locks);
    SCENARIO(deadlock_of_an_epoch);
    SCENARIO(misuse_of_roots);
    SCENARIO(misuse_of_operations);
    SCENARIO(misuse_of_counts);
    SCENARIO(misuse_of_hints);
    SCENARIO(misuse_of_a_lock);
    SCENARIO(misuse_of_a_range);
    SCENARIO(survived_type_mismatch);
    SCENARIO(survived_overlap);
    SCENARIO(survived_leftover);
    SCENARIO(survived_assertion);
    SCENARIO(survived_no_locks);
    SCENARIO(hides_unbuffered_sends);
    SCENARIO(hides_changed_buffer);
    SCENARIO(hides_wildcard_order);
    SCENARIO(hides_late_put);
    SCENARIO(hides_early_root);
    SCENARIO(chatter);
    SCENARIO(spin);
    SCENARIO(returned_errors);
    SCENARIO(busy);
    SCENARIO(echo);
    MPI_Win_free(&win);
    MPI_Finalize();
}
