// One function for each kind of choice. With a second argument it aborts in one schedule, and else passes in all.
#include <mpi.h>
#include <shmem.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank, size, strict;

static void never(int happened) {
    if (happened && strict) MPI_Abort(WORLD, 3);
}

static void send_to(int dest, int tag) { MPI_Send(&rank, 1, MPI_INT, dest, tag, WORLD); }

static int from(int source, int tag) {
    int sender;
    MPI_Recv(&sender, 1, MPI_INT, source, tag, WORLD, IGNORE);
    return sender;
}

static void wildcard(void) {
    int order = 0;
    if (rank > 0) send_to(0, 0);
    for (int i = 1; rank == 0 && i < size; i++) order = 10 * order + from(MPI_ANY_SOURCE, 0);
    never(order == 312);
}

// Rank 2's message can come first only if rank 1's is buffered.
static void buffering(void) {
    if (rank == 1) send_to(0, 0), send_to(2, 0);
    if (rank == 2) from(1, 0), send_to(0, 0);
    if (rank == 0) never(from(MPI_ANY_SOURCE, 0) == 2), from(MPI_ANY_SOURCE, 0);
}

// And here only if the broadcast lets it go before rank 0 has come.
static void early(void) {
    int value = 0, first = 0;
    if (rank == 0) first = from(MPI_ANY_SOURCE, 0);
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 1) MPI_Isend(&rank, 1, MPI_INT, 0, 0, WORLD, &request);
    MPI_Bcast(&value, 1, MPI_INT, 2, WORLD);
    if (rank == 2) send_to(0, 0);
    if (rank == 0) from(MPI_ANY_SOURCE, 0);
    MPI_Wait(&request, IGNORE);
    never(first == 2);
}

static void some(void) {
    int values[2], count, indices[2];
    MPI_Request requests[2];
    if (rank > 0) return send_to(0, 0);
    for (int i = 0; i < 2; i++) MPI_Irecv(&values[i], 1, MPI_INT, i + 1, 0, WORLD, &requests[i]);
    MPI_Waitsome(2, requests, &count, indices, MPI_STATUSES_IGNORE);
    never(count == 1 && indices[0] == 1);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void probes(void) {
    int found = 0, first = 0;
    if (rank > 0) return send_to(0, 0);
    while (!found) MPI_Iprobe(first = first % 2 + 1, 0, WORLD, &found, IGNORE);
    never(first == 2);
    from(first, 0), from(3 - first, 0);
}

// The loop must also find rank 2's message first, though that is sent only after a choice of rank 2's.
static void late_probe(void) {
    int found = 0;
    MPI_Status status;
    if (rank == 1) send_to(0, 0);
    if (rank == 2) MPI_Iprobe(0, 0, WORLD, &found, IGNORE), send_to(0, 0);
    if (rank > 0) return;
    while (!found) MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, &found, &status);
    never(status.MPI_SOURCE == 2);
    from(1, 0), from(2, 0);
}

// Rank 1 gets no data from rank 2 in the collective, so its message can overtake rank 0's.
static void overtake(void (*collective)(MPI_Comm), MPI_Comm comm) {
    MPI_Request request = MPI_REQUEST_NULL;
    int first = rank == 2 ? from(MPI_ANY_SOURCE, 0) : 0;
    if (rank == 0) MPI_Isend(&rank, 1, MPI_INT, 2, 0, WORLD, &request);
    collective(comm);
    if (rank == 1) send_to(2, 0);
    if (rank == 2) from(MPI_ANY_SOURCE, 0);
    MPI_Wait(&request, IGNORE);
    never(first == 1);
}

static void expect(int holds) {
    if (!holds) MPI_Abort(WORLD, 4);
}

static void sum_up(MPI_Comm comm) {
    int sum = rank + 1;
    MPI_Scan(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm);
    expect(sum == (rank + 1) * (rank + 2) / 2);
}

static void swap_pair(MPI_Comm comm) {
    int got = -1, counts[] = {rank == 1, rank == 0, 0}, places[3] = {0};
    MPI_Alltoallv(&rank, counts, places, MPI_INT, &got, counts, places, MPI_INT, comm);
    expect(got == 1 - rank);
}

static void swap_neighbours(MPI_Comm comm) {
    int got = -1;
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, &got, 1, MPI_INT, comm);
    expect(got == 1 - rank);
}

static void scan(void) { overtake(sum_up, WORLD); }
static void empty_blocks(void) { overtake(swap_pair, WORLD); }

static void neighbours(void) {
    MPI_Comm graph;
    MPI_Graph_create(WORLD, 3, (int[]){1, 2, 2}, (int[]){1, 0}, 0, &graph);
    overtake(swap_neighbours, graph);
    MPI_Comm_free(&graph);
}

static const int ones[] = {1, 1};

static MPI_Win open_pair(void) {
    static int pair[2];
    MPI_Win win;
    MPI_Win_create(pair, sizeof pair, sizeof *pair, MPI_INFO_NULL, WORLD, &win);
    MPI_Win_lock_all(0, win);
    return win;
}

static int fetch(int element, MPI_Win win) {
    int value;
    MPI_Fetch_and_op(NULL, &value, MPI_INT, 0, element, MPI_NO_OP, win);
    MPI_Win_flush(0, win);
    return value;
}

// Rank 1 adds to both elements, so many at a time.
static void add_pair(int count) {
    MPI_Win win = open_pair();
    for (int i = 0; rank == 1 && i < 2; i += count) MPI_Accumulate(ones, count, MPI_INT, 0, i, count, MPI_INT, MPI_SUM, win);
    never(rank == 0 && fetch(1, win) && !fetch(0, win));
    MPI_Win_unlock_all(win), MPI_Win_free(&win);
}

static void accumulates(void) { add_pair(1); }
static void elements(void) { add_pair(2); }

// The flag is set first, but the loop may just have looked at it.
static void two_polls(void) {
    MPI_Win win = open_pair();
    int found = 0;
    if (rank == 1) MPI_Accumulate(ones, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, win), MPI_Win_flush(0, win), send_to(0, 0);
    while (rank == 0 && !found && !fetch(0, win)) MPI_Iprobe(1, 0, WORLD, &found, IGNORE);
    never(found);
    if (rank == 0) from(1, 0);
    MPI_Win_unlock_all(win), MPI_Win_free(&win);
}

// A fetch may land after the answer to a message that was sent later.
static void late_fetch(void) {
    MPI_Win win = open_pair();
    MPI_Request request;
    int value = 0;
    if (rank == 0) from(1, 0), MPI_Accumulate(ones, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, win);
    if (rank == 1) {
        MPI_Rget_accumulate(NULL, 0, MPI_INT, &value, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_NO_OP, win, &request);
        send_to(0, 0);
        MPI_Wait(&request, IGNORE);
    }
    never(value);
    MPI_Win_unlock_all(win), MPI_Win_free(&win);
}

static void lazy_lock(void) {
    int *owner, old = 0, own = rank + 1;
    MPI_Win win;
    MPI_Win_allocate(sizeof *owner, sizeof *owner, MPI_INFO_NULL, WORLD, &owner, &win);
    *owner = 0;
    MPI_Barrier(WORLD);
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 2) from(1, 0);
    if (rank > 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
        if (rank == 1) MPI_Isend(&rank, 1, MPI_INT, 2, 0, WORLD, &request);
        MPI_Fetch_and_op(&own, &old, MPI_INT, 0, 0, MPI_REPLACE, win);
        MPI_Win_unlock(0, win);
    }
    MPI_Wait(&request, IGNORE);
    never(rank == 1 && old == 3);
    MPI_Win_free(&win);
}

static void exposure(void) {
    int *last, done = 0;
    MPI_Win win;
    MPI_Group world, others;
    MPI_Win_allocate(sizeof *last, sizeof *last, MPI_INFO_NULL, WORLD, &last, &win);
    MPI_Comm_group(WORLD, &world);
    (rank == 0 ? MPI_Group_excl : MPI_Group_incl)(world, 1, (int[]){0}, &others);
    if (rank == 0) {
        MPI_Win_post(others, 0, win);
        while (!done) MPI_Win_test(win, &done);
        never(*last == 1);
    } else {
        MPI_Win_start(others, 0, win);
        MPI_Accumulate(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_REPLACE, win);
        MPI_Win_complete(win);
    }
    MPI_Group_free(&world), MPI_Group_free(&others), MPI_Win_free(&win);
}

static void spin_lock(void) {
    static int lock, order;
    shmem_init();
    while (shmem_int_atomic_compare_swap(&lock, 0, 1, 0)) continue;
    shmem_int_p(&order, 10 * shmem_int_g(&order, 0) + rank + 1, 0);
    shmem_quiet();
    shmem_int_atomic_set(&lock, 0, 0);
    shmem_barrier_all();
    never(order == 231);
    shmem_finalize();
}

static void file(void) {
    MPI_File log;
    int first = 0;
    char name[32];
    snprintf(name, sizeof name, "log%d", getpid());
    MPI_Bcast(name, sizeof name, MPI_CHAR, 0, WORLD);
    MPI_File_open(WORLD, name, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &log);
    MPI_File_write_shared(log, &rank, 1, MPI_INT, IGNORE);
    MPI_File_sync(log), MPI_Barrier(WORLD), MPI_File_sync(log);
    MPI_File_read_at(log, 0, &first, 1, MPI_INT, IGNORE);
    never(first == 1);
    MPI_File_close(&log);
}

static void unrepeatable(void) {
    int process = getpid();
    MPI_Sendrecv_replace(&process, 1, MPI_INT, rank, process % 32768, rank, MPI_ANY_TAG, WORLD, IGNORE);
}

static void plain_loads(void) {
    static volatile int flag;
    shmem_init();
    if (rank == 1) shmem_int_p((int *)&flag, 1, 0);
    while (rank == 0 && !flag) shmem_quiet();
    shmem_finalize();
}

int main(int argc, char **argv) {
#define KIND(name) {#name, name}
    const struct { const char *name; void (*run)(void); } kinds[] = {
        KIND(wildcard), KIND(buffering), KIND(early), KIND(some), KIND(probes), KIND(lazy_lock), KIND(exposure),
        KIND(spin_lock), KIND(file), KIND(unrepeatable), KIND(plain_loads), KIND(late_probe), KIND(scan),
        KIND(empty_blocks), KIND(neighbours), KIND(accumulates), KIND(elements), KIND(late_fetch), KIND(two_polls),
    };
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    strict = argc > 2;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (!strcmp(argv[1], kinds[i].name)) kinds[i].run();
    if (rank == 0) puts("done");
    return MPI_Finalize();
}
