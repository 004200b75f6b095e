// Correct programs in the usual styles, none of which may raise an alarm.
// pes: 4
// flags: -race -explore 5
// stderr: the memory of a window is freed before the window
// expect: ok
#include <mpi.h>
#include <shmem.h>
#include "../../../testkit/testdata/scenario.h"

#define WORLD MPI_COMM_WORLD
enum { PES = 4, ROUNDS = 3, CELLS = 16 };
static int left, right, *cells;
static MPI_Win win;

static void open_window(int value) {
    MPI_Win_allocate(CELLS * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &cells, &win);
    for (int i = 0; i < CELLS; i++) cells[i] = value;
    MPI_Win_lock_all(0, win);
    MPI_Win_sync(win);
    MPI_Barrier(WORLD);
}

static void close_window(void) {
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

static void set(int value, int target, int cell) {
    MPI_Accumulate(&value, 1, MPI_INT, target, cell, 1, MPI_INT, MPI_REPLACE, win);
    MPI_Win_flush(target, win);
}

static void queue_lock(void) {
    enum { NEXT, BLOCKED, TAIL, COUNT };
    const int none = -1;
    open_window(none);
    for (int round = 0; round < ROUNDS; round++) {
        int ahead, last, count;
        cells[NEXT] = none, cells[BLOCKED] = 1;
        MPI_Win_sync(win);
        MPI_Fetch_and_op(&rank, &ahead, MPI_INT, 0, TAIL, MPI_REPLACE, win);
        MPI_Win_flush(0, win);
        if (ahead != none) {
            set(rank, ahead, NEXT);
            do MPI_Win_sync(win);
            while (cells[BLOCKED]);
        }
        MPI_Get(&count, 1, MPI_INT, 0, COUNT, 1, MPI_INT, win);
        MPI_Win_flush(0, win);
        count++;
        MPI_Put(&count, 1, MPI_INT, 0, COUNT, 1, MPI_INT, win);
        MPI_Win_flush(0, win);
        MPI_Compare_and_swap(&none, &rank, &last, MPI_INT, 0, TAIL, win);
        MPI_Win_flush(0, win);
        if (last != rank) {
            do MPI_Win_sync(win);
            while (cells[NEXT] == none);
            set(0, cells[NEXT], BLOCKED);
        }
    }
    MPI_Barrier(WORLD);
    MPI_Win_sync(win);
    REQUIRE(rank != 0 || cells[COUNT] == PES * ROUNDS - 1);
    close_window();
}

static void polled_flags(void) {
    enum { FULL, TAKEN, DATA };
    open_window(0);
    volatile int *flags = cells;
    for (int round = 1; round <= ROUNDS; round++) {
        int data[4] = {round, round, round, round};
        MPI_Put(data, 4, MPI_INT, right, DATA, 4, MPI_INT, win);
        MPI_Win_flush(right, win);
        MPI_Put(&round, 1, MPI_INT, right, FULL, 1, MPI_INT, win);
        MPI_Win_flush(right, win);
        while (flags[FULL] != round) MPI_Win_sync(win);
        MPI_Win_sync(win);
        for (int i = 0; i < 4; i++) REQUIRE(cells[DATA + i] == round);
        set(round, left, TAKEN);
        while (flags[TAKEN] != round) MPI_Win_sync(win);
        MPI_Win_sync(win);
    }
    close_window();
}

static void work_stealing(void) {
    const int one = 1;
    int done = 0, ticket, task;
    open_window(0);
    for (int step = 0; step < PES; step++) {
        for (int victim = (rank + step) % PES;; done++) {
            MPI_Request request;
            MPI_Fetch_and_op(&one, &ticket, MPI_INT, victim, 0, MPI_SUM, win);
            MPI_Win_flush_local(victim, win);
            if (ticket >= ROUNDS) break;
            MPI_Rget(&task, 1, MPI_INT, victim, 1 + ticket, 1, MPI_INT, win, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
            task++;
            MPI_Rput(&task, 1, MPI_INT, victim, 1 + ticket, 1, MPI_INT, win, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, &done, 1, MPI_INT, MPI_SUM, WORLD);
    REQUIRE(done == PES * ROUNDS);
    close_window();
}

static void partitions_read_on_arrival(void) {
    int out[2], in[2];
    MPI_Request requests[2];
    MPI_Psend_init(out, 2, 1, MPI_INT, right, 0, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Precv_init(in, 2, 1, MPI_INT, left, 0, WORLD, MPI_INFO_NULL, &requests[1]);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Startall(2, requests);
        for (int i = 0; i < 2; i++) out[i] = round + i, MPI_Pready(i, requests[0]);
        for (int i = 0; i < 2; i++) {
            for (int arrived = 0; !arrived;) MPI_Parrived(requests[1], i, &arrived);
            REQUIRE(in[i] == round + i);
        }
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    for (int i = 0; i < 2; i++) MPI_Request_free(&requests[i]);
}

static void buffer_for_one_message(void) {
    static char room[sizeof(int[200]) + MPI_BSEND_OVERHEAD];
    int out[200] = {0}, in[200], size;
    void *detached;
    MPI_Buffer_attach(room, sizeof room);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Bsend(out, 200, MPI_INT, right, 0, WORLD);
        MPI_Recv(in, 200, MPI_INT, left, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Barrier(WORLD);
    }
    MPI_Buffer_detach(&detached, &size);
}

static void memory_freed_just_before_its_window(void) {
    for (int round = 0; round < ROUNDS; round++) {
        cells = calloc(CELLS, sizeof *cells);
        MPI_Win_create(cells, CELLS * sizeof *cells, sizeof *cells, MPI_INFO_NULL, WORLD, &win);
        MPI_Win_fence(0, win);
        MPI_Put(&rank, 1, MPI_INT, right, 0, 1, MPI_INT, win);
        MPI_Win_fence(0, win);
        free(cells);
        MPI_Win_free(&win);
    }
}

static void wait_for_a_longer_put(void) {
    static long data[2], flags[4];
    const long ones[4] = {1, 1, 1, 1};
    shmem_long_put(data, ones, 2, right);
    shmem_fence();
    shmem_long_put(flags, ones, 4, right);
    shmem_long_wait_until_all(flags, 4, NULL, SHMEM_CMP_EQ, 1);
    REQUIRE(data[1] == 1);
}

static void one_fence_for_all_targets(void) {
    static long data[PES][2], arrivals, acknowledged;
    for (long round = 1; round <= ROUNDS; round++) {
        const long values[2] = {round, round};
        for (int pe = 0; pe < PES; pe++) shmem_long_put(data[rank], values, 2, pe);
        shmem_fence();
        for (int pe = 0; pe < PES; pe++) shmem_long_atomic_inc(&arrivals, pe);
        shmem_long_wait_until(&arrivals, SHMEM_CMP_GE, PES * round);
        for (int pe = 0; pe < PES; pe++) REQUIRE(data[pe][1] == round);
        for (int pe = 0; pe < PES; pe++) shmem_long_atomic_inc(&acknowledged, pe);
        shmem_long_wait_until(&acknowledged, SHMEM_CMP_GE, PES * round);
    }
}

static void double_buffering(void) {
    static long slots[2][4], credits;
    static uint64_t filled[2];
    for (long round = 0; round < 2 * ROUNDS; round++) {
        const long values[4] = {round, round, round, round};
        shmem_long_wait_until(&credits, SHMEM_CMP_GE, round - 1);
        shmem_long_put_signal(slots[round % 2], values, 4, &filled[round % 2], round + 1, SHMEM_SIGNAL_SET, right);
        shmem_signal_wait_until(&filled[round % 2], SHMEM_CMP_EQ, round + 1);
        REQUIRE(slots[round % 2][3] == round);
        shmem_long_atomic_inc(&credits, left);
    }
}

static void own_spin_lock(void) {
    static long lock, count;
    for (int round = 0; round < ROUNDS; round++) {
        while (shmem_long_atomic_compare_swap(&lock, 0, 1, 0) != 0) {}
        shmem_long_p(&count, shmem_long_g(&count, 1) + 1, 1);
        shmem_quiet();
        shmem_long_atomic_set(&lock, 0, 0);
    }
    shmem_barrier_all();
    REQUIRE(rank != 1 || count == PES * ROUNDS);
}

// As ARMCI-MPI puts, and then accumulates.
static void bytes_then_a_sum(void) {
    int five = 5, one = 1;
    open_window(0);
    MPI_Accumulate(&five, sizeof five, MPI_BYTE, right, 0, sizeof five, MPI_BYTE, MPI_REPLACE, win);
    MPI_Accumulate(&one, 1, MPI_INT, right, 0, 1, MPI_INT, MPI_SUM, win);
    MPI_Win_flush(right, win);
    MPI_Barrier(WORLD);
    MPI_Win_sync(win);
    REQUIRE(cells[0] == 6);
    close_window();
}

int main(void) {
    MPI_Init(NULL, NULL);
    shmem_init();
    rank = shmem_my_pe(), left = (rank + PES - 1) % PES, right = (rank + 1) % PES;
    queue_lock();
    polled_flags();
    work_stealing();
    bytes_then_a_sum();
    partitions_read_on_arrival();
    buffer_for_one_message();
    memory_freed_just_before_its_window();
    wait_for_a_longer_put();
    one_fence_for_all_targets();
    double_buffering();
    own_spin_lock();
    shmem_finalize();
    MPI_Finalize();
    if (rank == 0) puts("ok");
}
