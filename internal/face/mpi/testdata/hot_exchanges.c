// Makes random messages and collectives, of which the C face may handle some, and prints every outcome that
// the standard fixes. The argument is a seed. With a second one, Go handles them all.
#include <math.h>
#include <stdint.h>
#include <unistd.h>

#include "check.h"

enum { MOST = 200, LONGEST = 300 };

static unsigned shared_state, own_state;
static MPI_Comm comms[2];
static uint64_t digest;

// All ranks draw the same numbers, except from own_pick.
static int pick(int choices) { return rand_r(&shared_state) % choices; }
static int own_pick(int choices) { return rand_r(&own_state) % choices; }

static void note(const void *data, size_t size) {
    for (size_t i = 0; i < size; i++) digest = (digest ^ ((const unsigned char *)data)[i]) * 0x100000001b3;
}

// Long enough, now and then, for the others to give up waiting in C.
static void dawdle(void) {
    if (own_pick(150) == 0) usleep(2000);
}

struct message {
    int from, to, tag, count, comm;
};

static void send_message(const struct message *m, int number) {
    int data[LONGEST] = {number};
    MPI_Request request;
    for (int i = 1; i < m->count; i++) data[i] = number * i;
    if (own_pick(8)) {
        MPI_Send(data, m->count, MPI_INT, m->to, m->tag, comms[m->comm]);
    } else {
        MPI_Isend(data, m->count, MPI_INT, m->to, m->tag, comms[m->comm], &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

// Whatever the wildcards match must be the earliest that its sender has left to match.
static void receive_one(const struct message *plan, int count, char *received, const struct message *wanted) {
    int data[LONGEST] = {0}, got, number = 0;
    int source = own_pick(4) ? wanted->from : MPI_ANY_SOURCE, tag = own_pick(3) ? wanted->tag : MPI_ANY_TAG;
    MPI_Status status;
    MPI_Request request;
    if (own_pick(30)) {
        MPI_Recv(data, LONGEST, MPI_INT, source, tag, comms[wanted->comm], &status);
    } else {
        MPI_Irecv(data, LONGEST, MPI_INT, source, tag, comms[wanted->comm], &request);
        MPI_Wait(&request, &status);
    }
    CHECK(source == MPI_ANY_SOURCE || source == status.MPI_SOURCE);
    while (number < count && (received[number] || plan[number].to != rank || plan[number].from != status.MPI_SOURCE ||
                              plan[number].comm != wanted->comm || (tag != MPI_ANY_TAG && plan[number].tag != tag)))
        number++;
    MPI_Get_count(&status, MPI_INT, &got);
    CHECK(number < count && got == plan[number].count && status.MPI_TAG == plan[number].tag);
    for (int i = 0; i < LONGEST; i++) CHECK(data[i] == (i >= got ? 0 : i ? number * i : number));
    received[number] = 1;
}

static void messages(void) {
    struct message plan[MOST];
    char received[MOST] = {0};
    int count = 1 + pick(pick(4) ? 8 : MOST), funnel = pick(2), lockstep = pick(2);
    for (int i = 0; i < count; i++) {
        plan[i] = (struct message){.from = pick(size), .to = funnel ? 0 : pick(size), .tag = pick(2), .comm = pick(8) == 0};
        plan[i].count = pick(10) ? pick(8) : 50 + pick(pick(2) ? 8 : LONGEST - 50);
    }
    for (int i = 0; i < count; i++) {
        dawdle();
        if (plan[i].from == rank) send_message(&plan[i], i);
        while (lockstep && plan[i].to == rank && !received[i]) receive_one(plan, count, received, &plan[i]);
    }
    for (int left_over = 0; left_over < count; left_over++) {
        int i = own_pick(10) ? left_over : own_pick(count);
        while (plan[i].to == rank && !received[i]) receive_one(plan, count, received, &plan[i]);
        while (plan[left_over].to == rank && !received[left_over]) receive_one(plan, count, received, &plan[left_over]);
    }
    MPI_Barrier(WORLD); // so that no wildcard matches a message of the next plan
}

static void reduction(MPI_Comm comm) {
    MPI_Datatype types[] = {MPI_DOUBLE, MPI_FLOAT, MPI_INT, MPI_LONG, MPI_UNSIGNED, MPI_UINT64_T, MPI_SHORT};
    MPI_Op ops[] = {MPI_SUM, MPI_MIN, MPI_MAX, MPI_PROD};
    int type = pick(7), op = pick(4), count = pick(2) ? 1 : pick(18), in_place = pick(2);
    union { double doubles[18]; float floats[36]; int ints[36]; } in, out = {0};
    for (int i = 0; i < 36; i++) {
        double odd[] = {0.0, -0.0, ops[op] == MPI_MIN || ops[op] == MPI_MAX ? NAN : 1e30};
        double value = own_pick(4) ? ldexp(own_pick(2001) - 1000.1, own_pick(40) - 20) : odd[own_pick(3)];
        if (type == 0) in.doubles[i / 2] = value;
        else if (type == 1) in.floats[i] = ops[op] == MPI_PROD ? 1.5f : (float)value;
        else in.ints[i] = (int)((unsigned)own_pick(RAND_MAX) * 4099u);
    }
    if (in_place) out = in;
    if (own_pick(40)) MPI_Allreduce(in_place ? MPI_IN_PLACE : &in, &out, count, types[type], ops[op], comm);
    else MPI_Allreduce_c(in_place ? MPI_IN_PLACE : &in, &out, count, types[type], ops[op], comm); // never in C
    note(&out, sizeof out);
}

// No rank may leave a barrier or a fence before all have stored.
static void barrier(MPI_Win win, volatile int *rounds) {
    int round = ++rounds[rank];
    if (pick(2)) MPI_Barrier(WORLD);
    else MPI_Win_fence(pick(2) ? 0 : MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED, win);
    for (int other = 0; other < size; other++) CHECK(rounds[other] >= round);
}

int main(int argc, char **argv) {
    int provided, unit, *rounds;
    MPI_Aint bytes;
    MPI_Win win;
    MPI_Comm half;
    MPI_Init_thread(NULL, NULL, argc > 2 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    shared_state = (unsigned)atoi(argv[1]);
    comms[0] = WORLD;
    MPI_Win_allocate_shared(sizeof(int), 1, MPI_INFO_NULL, WORLD, &rounds, &win);
    MPI_Win_shared_query(win, 0, &bytes, &unit, &rounds);
    for (int round = 0; round < 20; round++) {
        MPI_Request ahead[2];
        MPI_Comm_dup(WORLD, &comms[1]);
        MPI_Comm_split(WORLD, rank % 2, -rank, &half);
        for (int step = 0; step < 100; step++) {
            own_state = (unsigned)(pick(RAND_MAX) + 7919 * rank); // wildcards make a rank's draws differ from run to run
            dawdle();
            switch (pick(8)) {
            case 0: messages(); break;
            case 1: barrier(win, rounds); break;
            case 2: reduction(half); break;
            case 3:
                MPI_Ibarrier(WORLD, &ahead[0]);
                MPI_Ibarrier(WORLD, &ahead[1]);
                reduction(WORLD);
                MPI_Waitall(2, ahead, MPI_STATUSES_IGNORE);
                break;
            default: reduction(comms[pick(2)]);
            }
        }
        uint64_t digests[size];
        MPI_Gather(&digest, 1, MPI_UINT64_T, digests, 1, MPI_UINT64_T, 0, WORLD);
        for (int other = 0; other < size && rank == 0; other++) printf("%d: rank %d has %lx\n", round, other, (long)digests[other]);
        MPI_Comm_free(&half);
        MPI_Comm_free(&comms[1]);
    }
    MPI_Win_free(&win);
    return finish();
}
