// Races of MPI programs, and their mended forms. For 3 ranks.
#include <mpi.h>
#include <omp.h>
#include <pthread.h>
#include "../../../testkit/testdata/scenario.h"

enum { CELLS = 16 };
static MPI_Win win;
static int *cells, one = 1, got;

static void fence(void) { MPI_Win_fence(0, win); }
static void barrier(void) { MPI_Barrier(MPI_COMM_WORLD); }

static void two_puts(void) {
    fence();
    if (rank != 2) MPI_Put(&one, 1, MPI_INT, 2, fixed ? rank : 0, 1, MPI_INT, win); // <- two_puts
    fence();
}

static void load_in_epoch(void) {
    fence();
    if (rank == 0) MPI_Put(&one, 1, MPI_INT, 1, 3, 1, MPI_INT, win); // <- load_in_epoch
    if (fixed) fence();
    sink = cells[3]; // <- load_in_epoch
    fence();
}

static void barrier_completes_nothing(void) {
    MPI_Win_lock_all(0, win);
    if (rank == 0) MPI_Put(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, win); // <- barrier_completes_nothing
    if (fixed) MPI_Win_flush(1, win);
    else MPI_Win_flush_local(1, win);
    barrier();
    if (rank == 2) MPI_Get(&got, 1, MPI_INT, 1, 0, 1, MPI_INT, win); // <- barrier_completes_nothing
    MPI_Win_unlock_all(win);
}

static void result_read_early(void) {
    MPI_Request request;
    MPI_Win_lock_all(0, win);
    MPI_Rget(&got, 1, MPI_INT, 0, 0, 1, MPI_INT, win, &request); // <- result_read_early
    if (fixed) MPI_Wait(&request, MPI_STATUS_IGNORE);
    sink = got; // <- result_read_early
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_unlock_all(win);
}

static void send_buffer_reused(void) {
    int out[4] = {rank}, in[4];
    MPI_Request request;
    MPI_Isend(out, 4, MPI_INT, (rank + 1) % 3, 0, MPI_COMM_WORLD, &request); // <- send_buffer_reused
    MPI_Recv(in, 4, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (fixed) MPI_Wait(&request, MPI_STATUS_IGNORE);
    memcpy(out, in, sizeof in); // <- send_buffer_reused
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void gaps(void) {
    int data[4] = {0};
    MPI_Datatype every_other;
    MPI_Type_vector(4, 1, 2, MPI_INT, &every_other);
    MPI_Type_commit(&every_other);
    fence();
    if (rank != 2) MPI_Put(data, 4, MPI_INT, 2, rank * (fixed ? 1 : 6), 1, every_other, win); // <- gaps
    fence();
    MPI_Type_free(&every_other);
}

static void atomics_of_two_types(void) {
    float half = 0.5f;
    fence();
    if (rank == 0 || fixed) MPI_Accumulate(&one, 1, MPI_INT, 2, 0, 1, MPI_INT, MPI_SUM, win); // <- atomics_of_two_types
    else MPI_Accumulate(&half, 1, MPI_FLOAT, 2, 0, 1, MPI_FLOAT, MPI_SUM, win); // <- atomics_of_two_types
    fence();
}

static void one_origin_sums_two_types(void) {
    float half = 0.5f;
    fence();
    if (rank == 0) MPI_Accumulate(&half, 1, MPI_FLOAT, 2, 0, 1, MPI_FLOAT, MPI_SUM, win); // <- one_origin_sums_two_types
    if (rank == 0) MPI_Accumulate(&one, 1, MPI_INT, 2, 0, 1, MPI_INT, fixed ? MPI_REPLACE : MPI_SUM, win); // <- one_origin_sums_two_types
    fence();
}

static void ordering_waived(void) {
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "accumulate_ordering", fixed ? "raw" : "waw");
    MPI_Win_set_info(win, info);
    MPI_Info_free(&info);
    MPI_Win_lock_all(0, win);
    MPI_Accumulate(&one, 1, MPI_INT, 0, rank, 1, MPI_INT, MPI_REPLACE, win); // <- ordering_waived
    MPI_Fetch_and_op(NULL, &got, MPI_INT, 0, rank, MPI_NO_OP, win); // <- ordering_waived
    MPI_Win_unlock_all(win);
    REQUIRE(got == 1);
}

static void shared_lock(void) {
    MPI_Win_lock(fixed ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, 0, 0, win);
    if (rank == 0) cells[0] = 7; // <- shared_lock
    else MPI_Get(&got, 1, MPI_INT, 0, 0, 1, MPI_INT, win); // <- shared_lock
    MPI_Win_unlock(0, win);
}

// A broadcast orders the others after its root, and nobody else after anybody.
static void flow_of_a_broadcast(void) {
    MPI_Win_lock_all(0, win);
    if (rank == 1) MPI_Put(&one, 1, MPI_INT, 2, 0, 1, MPI_INT, win); // <- flow_of_a_broadcast
    MPI_Win_unlock_all(win);
    MPI_Bcast(&got, 1, MPI_INT, fixed ? 1 : 0, MPI_COMM_WORLD);
    sink = cells[0]; // <- flow_of_a_broadcast
}

static void atomic_flag(void) {
    MPI_Win_lock_all(0, win);
    if (rank == 0) {
        MPI_Put(&one, 1, MPI_INT, 1, 8, 1, MPI_INT, win); // <- atomic_flag
        if (fixed) MPI_Win_flush(1, win);
        MPI_Accumulate(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, MPI_REPLACE, win);
        MPI_Win_flush_local(1, win);
    } else if (rank == 1) {
        while (!got) MPI_Fetch_and_op(NULL, &got, MPI_INT, 1, 0, MPI_NO_OP, win), MPI_Win_flush(1, win);
        cells[0] = cells[8]; // <- atomic_flag
    }
    barrier();
    MPI_Win_unlock_all(win);
}

static void store_before_wait(void) {
    MPI_Group world, other;
    int partner = 1 - rank;
    if (rank == 2) return;
    MPI_Win_get_group(win, &world);
    MPI_Group_incl(world, 1, &partner, &other);
    if (rank == 0) {
        MPI_Win_start(other, 0, win);
        MPI_Put(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, win); // <- store_before_wait
        MPI_Win_complete(win);
    } else {
        cells[0] = 2;
        MPI_Win_post(other, 0, win);
        if (fixed) MPI_Win_wait(win);
        cells[0] = 3; // <- store_before_wait
        if (!fixed) MPI_Win_wait(win);
    }
    MPI_Group_free(&other);
    MPI_Group_free(&world);
}

static void put_then_barrier(void) {
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
    if (rank == 0) MPI_Put(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, win); // <- openmp_thread posix_thread
    MPI_Win_unlock(1, win);
    barrier();
}

static void openmp_thread(void) {
#pragma omp parallel num_threads(2)
    {
#pragma omp master
        put_then_barrier();
        if (fixed) {
#pragma omp barrier
        }
        sink = cells[0]; // <- openmp_thread
    }
}

static void store_from_second_thread(void) {
#pragma omp parallel num_threads(2)
    if (rank == 1 && omp_get_thread_num() == 1) cells[0] = 2; // <- openmp_region
}

// The second region's thread is the first one's again, and only the runtime wakes it.
static void openmp_region(void) {
#pragma omp parallel num_threads(2)
    sink = cells[1];
    fence();
    if (rank == 0) MPI_Put(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, win); // <- openmp_region
    if (fixed) fence();
    store_from_second_thread();
    fence();
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void *reader(void *unused) {
    if (fixed) pthread_mutex_lock(&mutex);
    sink = cells[0]; // <- posix_thread
    if (fixed) pthread_mutex_unlock(&mutex);
    return unused;
}

static void posix_thread(void) {
    pthread_t thread;
    pthread_mutex_lock(&mutex);
    pthread_create(&thread, NULL, reader, NULL);
    put_then_barrier();
    pthread_mutex_unlock(&mutex);
    pthread_join(thread, NULL);
}

// The first put is long past when the load comes, and thousands of others lie between.
static void long_history(void) {
    MPI_Win_lock_all(0, win);
    for (int i = 0; rank == 0 && i < 5000; i++) {
        MPI_Put(&one, 1, MPI_INT, 1, i ? 1 + i % (CELLS - 1) : 0, 1, MPI_INT, win); // <- long_history
        MPI_Win_flush(1, win);
    }
    MPI_Win_unlock_all(win);
    if (fixed) barrier();
    sink = cells[0]; // <- long_history
}

int main(int argc, char **argv) {
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_allocate(CELLS * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &win);
    memset(cells, 0, CELLS * sizeof(int));
    barrier();
    SCENARIO(two_puts);
    SCENARIO(load_in_epoch);
    SCENARIO(barrier_completes_nothing);
    SCENARIO(result_read_early);
    SCENARIO(send_buffer_reused);
    SCENARIO(gaps);
    SCENARIO(atomics_of_two_types);
    SCENARIO(one_origin_sums_two_types);
    SCENARIO(ordering_waived);
    SCENARIO(shared_lock);
    SCENARIO(flow_of_a_broadcast);
    SCENARIO(atomic_flag);
    SCENARIO(store_before_wait);
    SCENARIO(openmp_thread);
    SCENARIO(openmp_region);
    SCENARIO(posix_thread);
    SCENARIO(long_history);
    MPI_Win_free(&win);
    MPI_Finalize();
}
