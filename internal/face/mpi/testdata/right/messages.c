// Every send mode, probes, and every way to complete a request.
// pes: 3
// expect: ok
#include "../check.h"

static void modes(void) {
    int (*sends[])(const void *, int, MPI_Datatype, int, int, MPI_Comm) = {MPI_Send, MPI_Ssend, MPI_Bsend, MPI_Rsend};
    static char room[sizeof(int) + MPI_BSEND_OVERHEAD];
    MPI_Buffer_attach(room, sizeof room);
    for (int tag = 0; tag < 4; tag++) {
        int got[2] = {-1, -1}, count;
        MPI_Request request;
        MPI_Status status;
        MPI_Irecv(got, 2, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
        MPI_Barrier(WORLD);
        sends[tag](&rank, 1, MPI_INT, right, tag, WORLD);
        MPI_Wait(&request, &status);
        MPI_Get_count(&status, MPI_INT, &count);
        CHECK(got[0] == left && got[1] == -1 && count == 1 && request == MPI_REQUEST_NULL);
        CHECK(status.MPI_SOURCE == left && status.MPI_TAG == tag);
    }
    void *detached;
    MPI_Count detached_size;
    MPI_Buffer_detach_c(&detached, &detached_size);
    CHECK(detached == room && detached_size == sizeof room);
}

static void probes(void) {
    int got, flag, value = rank;
    MPI_Request request;
    MPI_Message message;
    MPI_Status status;
    MPI_Isend(&rank, 1, MPI_INT, right, 7, WORLD, &request);
    MPI_Mprobe(left, MPI_ANY_TAG, WORLD, &message, &status);
    MPI_Iprobe(left, 7, WORLD, &flag, MPI_STATUS_IGNORE);
    CHECK(!flag && status.MPI_TAG == 7);
    MPI_Mrecv(&got, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(got == left && message == MPI_MESSAGE_NULL);

    MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, &status);
    CHECK(message == MPI_MESSAGE_NO_PROC && status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG);
    MPI_Sendrecv_replace(&value, 1, MPI_INT, right, 8, left, 8, WORLD, MPI_STATUS_IGNORE);
    CHECK(value == left);

    MPI_Irecv(&got, 1, MPI_INT, left, 9, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &flag);
    CHECK(flag);
}

static void persistent(void) {
    int out, in, index, count, indices[3];
    MPI_Request requests[3] = {MPI_REQUEST_NULL};
    MPI_Send_init(&out, 1, MPI_INT, right, 0, WORLD, &requests[1]);
    MPI_Recv_init(&in, 1, MPI_INT, left, 0, WORLD, &requests[2]);
    for (int round = 0; round < 3; round++) {
        out = 10 * round + rank;
        MPI_Startall(2, requests + 1);
        MPI_Waitany(3, requests, &index, MPI_STATUS_IGNORE);
        MPI_Waitsome(3, requests, &count, indices, MPI_STATUSES_IGNORE);
        CHECK(count == 1 && index + indices[0] == 3 && in == 10 * round + left);
    }
    MPI_Waitany(3, requests, &index, MPI_STATUS_IGNORE);
    CHECK(index == MPI_UNDEFINED && requests[1] != MPI_REQUEST_NULL);
    MPI_Request_free(&requests[1]);
    MPI_Request_free(&requests[2]);
}

static void partitioned(void) {
    int out[4], in[4], arrived = 0;
    MPI_Request requests[2];
    MPI_Psend_init(out, 4, 1, MPI_INT, right, 0, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Precv_init(in, 2, 2, MPI_INT, left, 0, WORLD, MPI_INFO_NULL, &requests[1]);
    for (int round = 0; round < 2; round++) {
        MPI_Startall(2, requests);
        for (int i = 3; i >= 0; i--) {
            out[i] = round + i + left;
            MPI_Pready(i, requests[0]);
        }
        for (arrived = 0; !arrived;) MPI_Parrived(requests[1], 1, &arrived);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        CHECK(in[3] == round + 3 + right);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static int query(void *frees, MPI_Status *status) {
    status->MPI_TAG = 40 + *(int *)frees;
    return MPI_SUCCESS;
}

static int release(void *frees) {
    ++*(int *)frees;
    return MPI_SUCCESS;
}

static int cancel(void *frees, int complete) { return MPI_SUCCESS; }

static void generalized(void) {
    int frees = 0, flag;
    MPI_Request request;
    MPI_Status status;
    MPI_Grequest_start(query, release, cancel, &frees, &request);
    MPI_Test(&request, &flag, &status);
    CHECK(!flag);
    MPI_Grequest_complete(request);
    MPI_Wait(&request, &status);
    CHECK(frees == 1 && status.MPI_TAG == 40);
}

int main(void) {
    start();
    modes();
    probes();
    persistent();
    partitioned();
    generalized();
    return finish();
}
