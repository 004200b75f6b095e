// A sender's order holds across the ring, the inbox and long queues, and however far it runs ahead.
// pes: 2
// expect: ok
#include "../check.h"

enum { MOST = 50000, MANY = 700 };

static int data[MOST], got[MANY];
static MPI_Request requests[MANY];

static int length_of(int i) { return (int[]){1, 20, 21, 1000, 1, 16384, 2, MOST, 3}[i * 7 % 9]; }

static void mixed_sizes(void) {
    for (int i = 0, count; i < 3000; i++) {
        MPI_Status status;
        if (rank == 0) {
            data[0] = data[length_of(i) - 1] = i;
            MPI_Send(data, length_of(i), MPI_INT, 1, i % 3, WORLD);
            continue;
        }
        MPI_Recv(data, MOST, MPI_INT, i % 2 ? 0 : MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
        MPI_Get_count(&status, MPI_INT, &count);
        CHECK(count == length_of(i) && data[0] == i && data[count - 1] == i && status.MPI_TAG == i % 3);
    }
}

// Each tag is used twice, and the tags come in the reverse of the order in which they are wanted.
static void reversed_tags(int posted_first) {
    for (int i = 0; posted_first && i < MANY; i++) MPI_Irecv(&got[i], 1, MPI_INT, left, i / 2, WORLD, &requests[i]);
    MPI_Barrier(WORLD);
    for (int i = 0; i < MANY; i++) MPI_Send(&(int){(MANY - 1 - i) ^ 1}, 1, MPI_INT, right, (MANY - 1 - i) / 2, WORLD);
    MPI_Barrier(WORLD);
    for (int i = 0; !posted_first && i < MANY; i++) MPI_Irecv(&got[i], 1, MPI_INT, left, i / 2, WORLD, &requests[i]);
    MPI_Waitall(MANY, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < MANY; i++) CHECK(got[i] == i);
}

static void cancelled_sends(void) {
    int kept = 0, sum = 0;
    for (int i = 0, cancelled; i < MANY; i++) {
        MPI_Status status;
        MPI_Isend(&i, 1, MPI_INT, right, 5, WORLD, requests);
        if (i % 5 == 0) MPI_Barrier(WORLD), MPI_Iprobe(left, 6, WORLD, &cancelled, &status);
        if (i % 3) MPI_Cancel(requests);
        MPI_Wait(requests, &status);
        MPI_Test_cancelled(&status, &cancelled);
        CHECK(cancelled == (i % 3 != 0));
        kept += !cancelled;
    }
    MPI_Barrier(WORLD);
    for (int i = 0; i < kept; i++) {
        MPI_Recv(&sum, 1, MPI_INT, left, 5, WORLD, MPI_STATUS_IGNORE);
        CHECK(sum == 3 * i);
    }
}

// Both send far more than the bound on a backlog before either receives.
static void past_the_bound(void) {
    for (data[0] = 0; data[0] < 200; data[0]++) MPI_Send(data, 15000, MPI_INT, right, 0, WORLD);
    for (int i = 0; i < 200; i++) {
        MPI_Recv(data, 15000, MPI_INT, left, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK(data[0] == i);
    }
}

int main(void) {
    start();
    mixed_sizes();
    for (int round = 0; round < 4; round++) reversed_tags(round % 2);
    cancelled_sends();
    past_the_bound();
    return finish();
}
