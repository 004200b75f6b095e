// Mistakes of the kinds that applications make, for 4 ranks. The argument names one.
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define SUM(count, comm) MPI_Allreduce(data, result, count, MPI_INT, MPI_SUM, comm)
#define SEND(count, to, tag, comm) MPI_Send(data, count, MPI_INT, to, tag, comm)
#define RECV(count, from, tag, comm) MPI_Recv(result, count, MPI_INT, from, tag, comm, MPI_STATUS_IGNORE)
#define IRECV(count, from, tag) MPI_Irecv(result + 8 * posted, count, MPI_INT, from, tag, WORLD, &requests[posted]), posted++
#define MISTAKE(name) if (strcmp(argv[1], name) == 0)

static int data[64], result[64], rank, posted;
static MPI_Request requests[2];

__attribute__((noinline)) static void sum(int count) { SUM(count, WORLD); }
__attribute__((noinline)) static void share(void) { MPI_Bcast(data, 1, MPI_INT, 0, WORLD); }

int main(int argc, char **argv) {
    MPI_Comm solver;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_dup(WORLD, &solver); // dup
    int left = (rank + 3) % 4, right = (rank + 1) % 4;

    MISTAKE("tag") {
        if (rank == 3) SEND(1, 2, 8, WORLD); // tag_send
        if (rank == 2) RECV(1, 3, 7, WORLD);
    }
    MISTAKE("probe") {
        if (rank == 3) SEND(1, 2, 8, WORLD);
        if (rank == 2) MPI_Probe(MPI_ANY_SOURCE, 7, WORLD, MPI_STATUS_IGNORE);
    }
    MISTAKE("communicator") {
        MPI_Irecv(result, 1, MPI_INT, left, 5, solver, requests);
        SEND(1, right, 5, WORLD);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
    }
    MISTAKE("world_for_half") {
        MPI_Comm half;
        MPI_Comm_split(WORLD, rank / 2, 0, &half);
        if (rank == 3) SEND(1, 0, 5, WORLD); // half_send
        if (rank == 2) RECV(1, 1, 5, half);
    }
    MISTAKE("direction") {
        SEND(1, right, 5, WORLD);
        RECV(1, right, 5, WORLD);
    }
    MISTAKE("source") {
        if (rank == 2) SEND(1, 0, 5, WORLD); // source_send
        if (rank == 0) RECV(1, 1, 5, WORLD);
    }
    MISTAKE("blocked_send") {
        if (rank == 1) MPI_Ssend(data, 1, MPI_INT, 0, 4, WORLD);
        if (rank == 0) IRECV(1, 1, 3); // blocked_receive
        MPI_Barrier(WORLD);
    }
    MISTAKE("silent_worker") { // the others' messages are only early
        if (rank > 1) SEND(1, 0, 5, WORLD);
        for (int from = 1; rank == 0 && from < 4; from++) RECV(1, from, 5, WORLD);
    }
    MISTAKE("bystander") { // rank 0's message with another tag is only early
        if (rank == 1) SEND(1, 0, 2, WORLD), RECV(1, 2, 0, WORLD), SEND(1, 0, 1, WORLD);
        if (rank == 0) RECV(1, 1, 1, WORLD), RECV(1, 1, 2, WORLD);
        if (rank > 1) RECV(1, 5 - rank, 0, WORLD);
    }
    MISTAKE("send_after_barrier") {
        if (rank == 2) RECV(1, 1, 0, WORLD);
        MPI_Barrier(WORLD);
        if (rank == 1) SEND(1, 2, 0, WORLD);
    }
    MISTAKE("early_return") if (rank != 2) SUM(1, solver);
    MISTAKE("only_root") if (rank == 0) SUM(1, solver);
    MISTAKE("crossed") {
        SUM(1, rank == 3 ? WORLD : solver);
        SUM(1, rank == 3 ? solver : WORLD);
    }
    MISTAKE("first_is_odd") {
        if (rank == 1) MPI_Barrier(WORLD);
        usleep(20000 * rank);
        SUM(1, WORLD);
    }
    MISTAKE("mismatch_then_crash") {
        if (rank == 0) MPI_Barrier(WORLD);
        if (rank == 1) SUM(1, WORLD);
        if (rank == 2) usleep(500000), abort();
        sleep(60);
    }
    MISTAKE("wrapped_call") {
        if (rank == 2) share(); // odd_caller
        sum(1); // usual_caller
    }
    MISTAKE("wrapped_count") {
        if (rank == 2) sum(2); // extra_sum
        sum(1);
    }
    MISTAKE("root") MPI_Bcast(data, 1, MPI_INT, rank == 0 ? 1 : 2, WORLD);
    MISTAKE("operation") MPI_Allreduce(data, result, 1, MPI_INT, rank == 0 ? MPI_MAX : MPI_SUM, WORLD);
    MISTAKE("count") SUM(rank == 0 ? 2 : 3, WORLD);
    MISTAKE("type") MPI_Allreduce(data, result, 1, rank == 0 ? MPI_FLOAT : MPI_INT, MPI_SUM, WORLD);
    MISTAKE("broadcast_count") MPI_Bcast(data, rank == 0 ? 9 : 2, MPI_INT, 0, WORLD);
    MISTAKE("total_count") MPI_Gather(data, 2, MPI_INT, result, 8, MPI_INT, 0, WORLD);
    MISTAKE("skipped") for (int step = 0; step < 20; step++) {
        if (rank != 2 || step != 3) SUM(1, WORLD); // skipped_call
        SUM(1, WORLD);
    }
    MISTAKE("added") {
        if (rank == 1) SUM(1, WORLD); // added_call
        SUM(1, WORLD);
        SUM(2, WORLD);
    }
    MISTAKE("loop") for (int step = 0; step < (rank == 3 ? 4 : 5); step++) SUM(1, WORLD); // loop_call
    MISTAKE("two_branches") { // one call at two lines is no parting
        if (rank == 0) MPI_Bcast(data, 1, MPI_INT, 0, WORLD);
        else MPI_Bcast(result, 1, MPI_INT, 0, WORLD);
        MPI_Barrier(WORLD); // branches_barrier
        if (rank != 0) SUM(1, WORLD);
    }
    MISTAKE("short_type") {
        if (rank == 0) MPI_Send(data, 4, MPI_DOUBLE, 1, 0, WORLD);
        if (rank == 1) MPI_Recv(result, 4, MPI_FLOAT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
    MISTAKE("swapped_sends") {
        if (rank == 0) SEND(6, 1, 0, WORLD);
        if (rank == 0) SEND(1, 1, 0, WORLD); // fitting_send
        MPI_Barrier(WORLD);
        if (rank == 1) RECV(1, 0, 0, WORLD);
    }
    MISTAKE("swapped_receives") {
        if (rank == 1) IRECV(1, 0, 0);
        if (rank == 1) IRECV(6, 0, 0); // fitting_receive
        MPI_Barrier(WORLD);
        if (rank == 0) SEND(6, 1, 0, WORLD);
        if (rank == 1) MPI_Wait(requests, MPI_STATUS_IGNORE);
    }
    MISTAKE("leftover") {
        if (rank == 0) SEND(1, 1, 8, WORLD);
        if (rank == 1) IRECV(1, 0, 7);
    }
    MPI_Comm_free(&solver);
    MPI_Finalize();
}
