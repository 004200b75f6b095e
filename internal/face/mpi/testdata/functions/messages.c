// Each way to send and to receive passes data round a ring, and each kind of buffer holds a send.
// pes: 3
// expect: ok
#include "forms.h"

enum { TAG = 7 };

#define OUT sent, 4, MPI_INT, right, TAG
#define IN got, 3, pair, left, TAG

static MPI_Request sending, receiving;
static MPI_Status status;

#define RECEIVED()                                                                                        \
    do {                                                                                                  \
        CHECK(status.MPI_SOURCE == left && status.MPI_TAG == TAG && count_of(&status, MPI_INT) == 4); \
        ARRIVED();                                                                                        \
        memset(&status, 0, sizeof status);                                                                \
    } while (0)

// The barrier makes a ready send legal.
#define INTO_POSTED_RECEIVE(send)              \
    do {                                       \
        SIZED(Irecv)(IN, WORLD, &receiving);   \
        MPI_Barrier(WORLD);                    \
        send;                                  \
        MPI_Wait(&receiving, &status);         \
        MPI_Wait(&sending, MPI_STATUS_IGNORE); \
        RECEIVED();                            \
    } while (0)

#define EACH_WAY(blocking, nonblocking)                                \
    do {                                                               \
        INTO_POSTED_RECEIVE(SIZED(blocking)(OUT, WORLD));              \
        INTO_POSTED_RECEIVE(SIZED(nonblocking)(OUT, WORLD, &sending)); \
        SIZED(blocking##_init)(OUT, WORLD, &sending);                  \
        INTO_POSTED_RECEIVE(MPI_Start(&sending));                      \
        INTO_POSTED_RECEIVE(MPI_Start(&sending));                      \
        MPI_Request_free(&sending);                                    \
    } while (0)

static void modes(void) {
    static char buffer[8 * (sizeof sent + MPI_BSEND_OVERHEAD)];
    sending = MPI_REQUEST_NULL;
    EACH_WAY(Send, Isend);
    EACH_WAY(Ssend, Issend);
    EACH_WAY(Rsend, Irsend);
    MPI_Buffer_attach(buffer, sizeof buffer);
    EACH_WAY(Bsend, Ibsend);
    MPI_Buffer_detach(&(void *){0}, &(int){0});
}

static void synchronous_sends_wait(void) {
    for (int persistent = 0, done; persistent < 2; persistent++) {
        if (persistent) SIZED(Ssend_init)(OUT, WORLD, &sending), MPI_Start(&sending);
        else SIZED(Issend)(OUT, WORLD, &sending);
        MPI_Probe(left, TAG, WORLD, MPI_STATUS_IGNORE);
        MPI_Barrier(WORLD);
        MPI_Test(&sending, &done, MPI_STATUS_IGNORE);
        CHECK(!done);
        MPI_Barrier(WORLD);
        SIZED(Recv)(IN, WORLD, &status);
        RECEIVED();
        MPI_Wait(&sending, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&sending);
}

#define FROM_OPEN_SEND(...)                    \
    do {                                       \
        MPI_Isend(OUT, WORLD, &sending);       \
        __VA_ARGS__;                           \
        MPI_Wait(&sending, MPI_STATUS_IGNORE); \
        RECEIVED();                            \
    } while (0)

static void receives(void) {
    MPI_Message message;
    int found = 0;
    FROM_OPEN_SEND(MPI_Mprobe(left, TAG, WORLD, &message, MPI_STATUS_IGNORE), SIZED(Mrecv)(got, 3, pair, &message, &status));
    CHECK(message == MPI_MESSAGE_NULL);
    MPI_Improbe(left, TAG + 1, WORLD, &found, &message, &status);
    CHECK(!found);
    FROM_OPEN_SEND({
        while (!found) MPI_Improbe(left, MPI_ANY_TAG, WORLD, &found, &message, &status);
        CHECK(status.MPI_TAG == TAG && count_of(&status, pair) == 2);
        SIZED(Imrecv)(got, 3, pair, &message, &receiving);
        CHECK(message == MPI_MESSAGE_NULL);
        MPI_Wait(&receiving, &status);
    });
    SIZED(Recv_init)(IN, WORLD, &receiving);
    for (int round = 0; round < 2; round++) FROM_OPEN_SEND(MPI_Start(&receiving), MPI_Wait(&receiving, &status));
    MPI_Request_free(&receiving);
}

static void exchanges(void) {
    SIZED(Sendrecv)(OUT, IN, WORLD, &status);
    RECEIVED();
    memcpy(got, sent, 4 * sizeof(int));
    SIZED(Sendrecv_replace)(got, 2, pair, right, TAG, left, MPI_ANY_TAG, WORLD, &status);
    RECEIVED();
    SIZED(Isendrecv)(OUT, IN, WORLD, &receiving);
    MPI_Wait(&receiving, &status);
    RECEIVED();
    memcpy(got, sent, 4 * sizeof(int));
    SIZED(Isendrecv_replace)(got, 2, pair, right, TAG, left, MPI_ANY_TAG, WORLD, &receiving);
    MPI_Wait(&receiving, &status);
    RECEIVED();
}

// The message is too long to be sent eagerly, and its receive comes after the send has returned.
static void pass_through_buffer(MPI_Comm comm, char *data, int bytes) {
    memset(data, 'a' + rank, bytes);
    SIZED(Bsend)(data, bytes, MPI_CHAR, right, TAG, comm);
    memset(data, 0, bytes);
    MPI_Barrier(comm);
    MPI_Recv(data, bytes, MPI_CHAR, left, TAG, comm, MPI_STATUS_IGNORE);
    CHECK(data[0] == 'a' + left && data[bytes - 1] == 'a' + left);
}

// There is room for one message, so the next fits only after a flush.
#define BUFFERED(comm, attach, flush, iflush, detach)           \
    do {                                                        \
        attach;                                                 \
        pass_through_buffer(comm, data, sizeof data);           \
        flush;                                                  \
        pass_through_buffer(comm, data, sizeof data);           \
        iflush, MPI_Wait(&sending, MPI_STATUS_IGNORE);          \
        pass_through_buffer(comm, data, sizeof data);           \
        detached = NULL, bytes = 0, detach;                     \
        CHECK(detached == buffer && bytes == sizeof buffer);    \
    } while (0)

static void buffers(void) {
    static char data[100000], buffer[sizeof data + MPI_BSEND_OVERHEAD];
    void *detached;
    Count bytes;
    BUFFERED(WORLD, SIZED(Buffer_attach)(buffer, sizeof buffer), MPI_Buffer_flush(), MPI_Buffer_iflush(&sending),
             SIZED(Buffer_detach)(&detached, &bytes));
    BUFFERED(WORLD, SIZED(Comm_attach_buffer)(WORLD, buffer, sizeof buffer), MPI_Comm_flush_buffer(WORLD),
             MPI_Comm_iflush_buffer(WORLD, &sending), SIZED(Comm_detach_buffer)(WORLD, &detached, &bytes));

    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "buffered", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    BUFFERED(comm, SIZED(Session_attach_buffer)(session, buffer, sizeof buffer), MPI_Session_flush_buffer(session),
             MPI_Session_iflush_buffer(session, &sending), SIZED(Session_detach_buffer)(session, &detached, &bytes));
    MPI_Comm_free(&comm), MPI_Group_free(&group), MPI_Session_finalize(&session);
}

int main(void) {
    start_with_data();
    expect(0, left, 0, 4);
    modes();
    synchronous_sends_wait();
    receives();
    exchanges();
    buffers();
    return finish_with_data();
}
