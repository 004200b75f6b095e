// Faults that one machine hides, each named after the kind of its finding. For 3 ranks.
#include <mpi.h>
#include <pthread.h>
#include <shmem.h>
#include "../../../testkit/testdata/scenario.h"

#define WORLD MPI_COMM_WORLD
enum { CELLS = 16 };
static MPI_Win win;
static int *cells, one = 1;
static long data[4], gathered[12], flag, locks[2];
static const long values[4] = {1, 2, 3, 4};

static void race_sync_without_flush(void) {
    MPI_Win_lock_all(0, win);
    if (rank == 0) MPI_Put(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, win); // <- race_sync_without_flush
    if (fixed) MPI_Win_flush_all(win);
    MPI_Barrier(WORLD);
    MPI_Win_sync(win);
    sink = cells[0]; // <- race_sync_without_flush
    MPI_Win_unlock_all(win);
}

static void race_sync_without_barrier(void) {
    MPI_Win_lock_all(0, win);
    if (rank == 0) MPI_Put(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, win); // <- race_sync_without_barrier
    MPI_Win_flush_all(win);
    if (fixed) MPI_Barrier(WORLD);
    MPI_Win_sync(win);
    sink = cells[0]; // <- race_sync_without_barrier
    MPI_Win_unlock_all(win);
}

static void race_polled_flag_overtakes(void) {
    MPI_Win_lock_all(0, win);
    if (rank == 0) {
        MPI_Put(&one, 1, MPI_INT, 1, 4, 1, MPI_INT, win); // <- race_polled_flag_overtakes
        if (fixed) MPI_Win_flush(1, win);
        MPI_Put(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
    } else if (rank == 1) {
        while (!cells[0]) MPI_Win_sync(win);
        MPI_Win_sync(win);
        sink = cells[4]; // <- race_polled_flag_overtakes
    }
    MPI_Win_unlock_all(win);
}

static void race_mixed_operations(void) {
    MPI_Win_fence(0, win);
    MPI_Accumulate(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, rank || fixed ? MPI_SUM : MPI_MAX, win); // <- race_mixed_operations
    MPI_Win_fence(0, win);
}

static void misuse_origin_freed(void) {
    int *origin = calloc(1, sizeof *origin);
    MPI_Win_fence(0, win);
    MPI_Put(origin, 1, MPI_INT, 0, rank, 1, MPI_INT, win); // <- misuse_origin_freed
    if (fixed) MPI_Win_fence(0, win);
    free(origin); // <- misuse_origin_freed
    MPI_Win_fence(0, win);
}

static void misuse_target_freed(void) {
    MPI_Win own;
    int *memory = calloc(CELLS, sizeof *memory);
    MPI_Win_create(memory, CELLS * sizeof *memory, sizeof *memory, MPI_INFO_NULL, WORLD, &own);
    if (!fixed) free(memory); // <- misuse_target_freed
    MPI_Barrier(WORLD);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, own);
    MPI_Put(&one, 1, MPI_INT, 0, 8, 1, MPI_INT, own); // <- misuse_target_freed
    MPI_Win_unlock(0, own);
    MPI_Win_free(&own);
}

static void deadlock_window_locks(void) {
    int first = fixed ? 0 : rank % 2;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, first, 0, win);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, !first, 0, win); // <- deadlock_window_locks
    MPI_Win_unlock(0, win);
    MPI_Win_unlock(1, win);
}

static void misuse_no_closing_fence(void) {
    MPI_Win_fence(0, win);
    MPI_Put(&one, 1, MPI_INT, 0, rank, 1, MPI_INT, win); // <- misuse_no_closing_fence
    if (fixed) MPI_Win_fence(0, win);
}

static void misuse_never_unlocked(void) {
    MPI_Win own;
    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &own);
    MPI_Win_lock_all(0, own); // <- misuse_never_unlocked
    if (fixed) MPI_Win_unlock_all(own), MPI_Win_free(&own);
}

static void misuse_contended_nocheck(void) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, fixed ? rank : 0, MPI_MODE_NOCHECK, win); // <- misuse_contended_nocheck
    MPI_Win_unlock(fixed ? rank : 0, win);
}

static void *enter_barrier(void *unused) {
    MPI_Barrier(WORLD); // <- misuse_thread_level
    return unused;
}

static void misuse_thread_level(void) {
    pthread_t thread;
    if (fixed) enter_barrier(NULL);
    else pthread_create(&thread, NULL, enter_barrier, NULL), pthread_join(thread, NULL);
}

static void misuse_send_buffer_full(void) {
    enum { COUNT = 1000 };
    static char room[2 * (COUNT + MPI_BSEND_OVERHEAD)], out[COUNT], in[COUNT];
    MPI_Buffer_attach(room, sizeof room / (fixed ? 1 : 2));
    for (int i = 0; i < 2; i++) MPI_Bsend(out, COUNT, MPI_CHAR, (rank + 1) % 3, 0, WORLD); // <- misuse_send_buffer_full
    for (int i = 0; i < 2; i++) MPI_Recv(in, COUNT, MPI_CHAR, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
}

static void misuse_blocks_overlap(void) {
    int counts[3] = {2, 2, 2}, starts[3] = {4, 0, fixed ? 2 : 1};
    MPI_Gatherv(values, 2, MPI_LONG, gathered, counts, starts, MPI_LONG, 0, WORLD); // <- misuse_blocks_overlap
}

static void misuse_entries_overlap(void) {
    MPI_Datatype type;
    MPI_Type_vector(2, 2, fixed ? 2 : 1, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Win_fence(0, win);
    MPI_Put((int[4]){0}, 4, MPI_INT, rank, 0, 1, type, win); // <- misuse_entries_overlap
    MPI_Win_fence(0, win);
    MPI_Type_free(&type);
}

static void misuse_type_of_a_middle_rank(void) {
    int sum;
    MPI_Reduce(&one, &sum, 1, rank == 1 && !fixed ? MPI_FLOAT : MPI_INT, MPI_SUM, 0, WORLD); // <- misuse_type_of_a_middle_rank
}

static void race_fence_across_targets(void) {
    if (rank == 0) {
        shmem_long_put(data, values, 4, 1); // <- race_fence_across_targets
        if (fixed) shmem_quiet();
        else shmem_fence();
        shmem_long_atomic_set(&flag, 1, 2);
    } else if (rank == 2) {
        shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1);
        sink = shmem_long_g(data, 1); // <- race_fence_across_targets
    }
}

static void race_fence_across_contexts(void) {
    shmem_ctx_t context;
    shmem_ctx_create(0, &context);
    if (rank == 0) {
        shmem_ctx_long_put(context, data, values, 4, 1); // <- race_fence_across_contexts
        shmem_ctx_fence(context);
        shmem_ctx_long_atomic_set(fixed ? context : SHMEM_CTX_DEFAULT, &flag, 1, 1);
    } else if (rank == 1) {
        shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1);
        sink = data[0]; // <- race_fence_across_contexts
    }
}

static void race_barrier_and_context(void) {
    shmem_ctx_t context;
    shmem_ctx_create(0, &context);
    if (rank == 0) shmem_ctx_long_put(context, data, values, 4, 1); // <- race_barrier_and_context
    if (fixed) shmem_ctx_quiet(context);
    shmem_barrier_all();
    sink = data[0]; // <- race_barrier_and_context
}

static void race_collect_before_quiet(void) {
    if (rank == 0) shmem_long_put(data, values, 4, 1); // <- race_collect_before_quiet
    if (fixed) shmem_barrier_all();
    shmem_long_fcollect(SHMEM_TEAM_WORLD, gathered, data, 4); // <- race_collect_before_quiet
}

static void deadlock_symmetric_locks(void) {
    int first = fixed ? 0 : rank % 2;
    shmem_set_lock(&locks[first]);
    shmem_set_lock(&locks[!first]); // <- deadlock_symmetric_locks
    shmem_clear_lock(&locks[0]);
    shmem_clear_lock(&locks[1]);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    shmem_init();
    rank = shmem_my_pe();
    MPI_Win_allocate(CELLS * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &cells, &win);
    memset(cells, 0, CELLS * sizeof(int));
    MPI_Barrier(WORLD);
    SCENARIO(race_sync_without_flush);
    SCENARIO(race_sync_without_barrier);
    SCENARIO(race_polled_flag_overtakes);
    SCENARIO(race_mixed_operations);
    SCENARIO(misuse_origin_freed);
    SCENARIO(misuse_target_freed);
    SCENARIO(deadlock_window_locks);
    SCENARIO(misuse_no_closing_fence);
    SCENARIO(misuse_never_unlocked);
    SCENARIO(misuse_contended_nocheck);
    SCENARIO(misuse_thread_level);
    SCENARIO(misuse_send_buffer_full);
    SCENARIO(misuse_blocks_overlap);
    SCENARIO(misuse_entries_overlap);
    SCENARIO(misuse_type_of_a_middle_rank);
    SCENARIO(race_fence_across_targets);
    SCENARIO(race_fence_across_contexts);
    SCENARIO(race_barrier_and_context);
    SCENARIO(race_collect_before_quiet);
    SCENARIO(deadlock_symmetric_locks);
    MPI_Win_free(&win);
    shmem_finalize();
    MPI_Finalize();
}
