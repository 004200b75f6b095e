// Loads and stores through pointers to other ranks' memory. For 3 ranks.
#include <mpi.h>
#include <pthread.h>
#include <shmem.h>
#include <stdatomic.h>
#include "../../../testkit/testdata/scenario.h"

#define WORLD MPI_COMM_WORLD
enum { PES = 3, ROUNDS = 4, CELLS = 100 };
static struct part {
    int cells[CELLS];
    volatile int flag, taken;
    atomic_int turn;
    pthread_mutex_t mutex;
} *parts, *own, *left, *right;
static MPI_Win win;

static void meet(void) {
    MPI_Win_sync(win);
    MPI_Barrier(WORLD);
    MPI_Win_sync(win);
}

static void fill(struct part *part, int value) {
    for (int i = 0; i < CELLS; i++) part->cells[i] = value;
}

static void expect(const struct part *part, int value) {
    for (int i = 0; i < CELLS; i++) REQUIRE(part->cells[i] == value);
}

static void writer_does_not_sync(void) {
    own->cells[0] = 1; // <- writer_does_not_sync
    if (fixed) MPI_Win_sync(win);
    MPI_Barrier(WORLD);
    MPI_Win_sync(win);
    sink = left->cells[0]; // <- writer_does_not_sync
}

static void reader_does_not_sync(void) {
    int in[2];
    if (rank == 0) MPI_Send(in, 2, MPI_INT, 1, 0, WORLD);
    if (rank == 1) MPI_Recv(right->cells, 2, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE); // <- reader_does_not_sync
    MPI_Win_sync(win);
    MPI_Barrier(WORLD);
    if (fixed) MPI_Win_sync(win);
    sink = own->cells[1]; // <- reader_does_not_sync
}

static void sync_without_barrier(void) {
    own->cells[0] = 1; // <- sync_without_barrier
    MPI_Win_sync(win);
    if (fixed) meet();
    sink = left->cells[0]; // <- sync_without_barrier
}

static void overwritten_too_soon(void) {
    for (int round = 0; round < ROUNDS; round++) {
        own->cells[0] = round; // <- overwritten_too_soon
        meet();
        sink = left->cells[0]; // <- overwritten_too_soon
        if (fixed) MPI_Barrier(WORLD);
    }
}

static void two_stores(void) {
    parts->cells[fixed ? rank : 0] = rank; // <- two_stores
}

static void put_and_load(void) {
    if (rank == 0) MPI_Put(parts->cells, 4, MPI_INT, 1, 0, 4, MPI_INT, win); // <- put_and_load
    if (fixed) MPI_Win_flush(1, win);
    meet();
    if (rank == 2) sink = parts[1].cells[3]; // <- put_and_load
}

static void relaxed_flag(void) {
    if (rank == 0) {
        right->cells[0] = 1; // <- relaxed_flag
        if (fixed) atomic_thread_fence(memory_order_release);
        atomic_store_explicit(&right->turn, 1, memory_order_relaxed);
    } else if (rank == 1) {
        while (!atomic_load_explicit(&own->turn, memory_order_relaxed)) {}
        if (fixed) atomic_thread_fence(memory_order_acquire);
        sink = own->cells[0]; // <- relaxed_flag
    }
}

static void pointer_without_barrier(void) {
    static long variable;
    *(long *)shmem_ptr(&variable, (rank + 1) % PES) = rank; // <- pointer_without_barrier
    if (fixed) shmem_sync_all();
    sink = variable; // <- pointer_without_barrier
}

static void pointer_and_get(void) {
    long *block = shmem_calloc(4, sizeof *block);
    if (rank == 0) ((long *)shmem_ptr(block, 1))[2] = 1; // <- pointer_and_get
    if (fixed) shmem_barrier_all();
    if (rank == 2) sink = shmem_long_g(&block[2], 1); // <- pointer_and_get
    shmem_free(block);
}

static void polled_flags(void) {
    for (int round = 1; round <= ROUNDS; round++) {
        fill(right, round);
        MPI_Win_sync(win);
        right->flag = round;
        while (own->flag != round) MPI_Win_sync(win);
        MPI_Win_sync(win);
        expect(own, round);
        MPI_Win_sync(win);
        left->taken = round;
        do MPI_Win_sync(win);
        while (own->taken != round);
    }
}

static void barrier_of_flags(void) {
    for (int round = 1; round <= 2 * ROUNDS; round++) {
        if (round % 2) fill(own, round);
        else expect(left, round - 1);
        __sync_synchronize();
        own->flag = round;
        for (int other = 0; other < PES; other++)
            while (parts[other].flag < round) __sync_synchronize();
        __sync_synchronize();
    }
}

static void spin_lock(void) {
    for (int round = 0; round < ROUNDS; round++) {
        while (atomic_exchange_explicit(&parts->turn, 1, memory_order_acquire)) {}
        parts->cells[0]++;
        atomic_store_explicit(&parts->turn, 0, memory_order_release);
    }
    MPI_Barrier(WORLD);
    MPI_Win_sync(win);
    REQUIRE(parts->cells[0] == PES * ROUNDS);
}

static void shared_mutex(void) {
    pthread_mutexattr_t shared;
    pthread_mutexattr_init(&shared);
    pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(&own->mutex, &shared);
    meet();
    while (pthread_mutex_trylock(&parts->mutex)) {}
    parts->cells[0]++;
    pthread_mutex_unlock(&parts->mutex);
}

static void messages(void) {
    fill(own, rank);
    MPI_Win_sync(win);
    MPI_Sendrecv(NULL, 0, MPI_INT, right - parts, 0, NULL, 0, MPI_INT, left - parts, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Win_sync(win);
    expect(left, left - parts);
}

static void epochs(void) {
    MPI_Group all, before, after;
    MPI_Win_unlock_all(win);
    MPI_Win_fence(0, win);
    fill(right, 1);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    expect(own, 1);

    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 1, (int[]){left - parts}, &before);
    MPI_Group_incl(all, 1, (int[]){right - parts}, &after);
    MPI_Win_post(before, 0, win);
    MPI_Win_start(after, 0, win);
    fill(right, 2);
    MPI_Win_complete(win);
    MPI_Win_wait(win);
    expect(own, 2);
    MPI_Group_free(&all), MPI_Group_free(&before), MPI_Group_free(&after);

    MPI_Barrier(WORLD);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    parts->cells[0]++;
    MPI_Win_unlock(0, win);
    MPI_Barrier(WORLD);
    MPI_Win_lock_all(0, win);
}

// Only PE 0 takes a pointer.
static void symmetric_flags(void) {
    static long data, flag;
    static atomic_int answered;
    if (rank == 0) {
        *(long *)shmem_ptr(&data, 1) = 1;
        shmem_quiet();
        *(volatile long *)shmem_ptr(&flag, 1) = 1;
        while (!atomic_load((atomic_int *)shmem_ptr(&answered, 1))) {}
        REQUIRE(*(long *)shmem_ptr(&data, 1) == 2);
    } else if (rank == 1) {
        shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1);
        data++, flag = 0;
        atomic_store(&answered, 1);
    }
}

static void reset(void) {
    meet();
    memset(own, 0, sizeof *own);
    meet();
}

static void idioms(void) {
    void (*const each[])(void) = {polled_flags, barrier_of_flags, spin_lock, shared_mutex, messages, epochs, symmetric_flags};
    for (size_t i = 0; i < sizeof each / sizeof *each; i++) each[i](), reset();
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    shmem_init();
    rank = shmem_my_pe();
    MPI_Win_allocate_shared(sizeof *own, 1, MPI_INFO_NULL, WORLD, &own, &win);
    parts = own - rank, left = &parts[(rank + PES - 1) % PES], right = &parts[(rank + 1) % PES];
    MPI_Win_lock_all(0, win);
    reset();
    SCENARIO(writer_does_not_sync);
    SCENARIO(reader_does_not_sync);
    SCENARIO(sync_without_barrier);
    SCENARIO(overwritten_too_soon);
    SCENARIO(two_stores);
    SCENARIO(put_and_load);
    SCENARIO(relaxed_flag);
    SCENARIO(pointer_without_barrier);
    SCENARIO(pointer_and_get);
    SCENARIO(idioms);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    shmem_finalize();
    MPI_Finalize();
}
