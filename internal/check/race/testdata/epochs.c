// Programs that take a synchronization for more than it promises, each named after the kind of its finding. For 3 ranks.
#include <mpi.h>
#include "../../../testkit/testdata/scenario.h"

#define WORLD MPI_COMM_WORLD
enum { CELLS = 8 };
static MPI_Win win, other;
static MPI_Group first, second;
static int *cells, *more, one = 1;

static void put_under_lock(MPI_Win into) {
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, into);
    MPI_Put(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, into); // <- race_fence_for_barrier race_free_for_barrier
    MPI_Win_unlock(1, into);
}

static void race_load_before_wait(void) {
    if (rank == 0) {
        MPI_Win_start(second, 0, win);
        MPI_Put(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, win); // <- race_load_before_wait
        MPI_Win_complete(win);
    }
    if (rank == 1) MPI_Win_post(first, 0, win);
    MPI_Barrier(WORLD);
    if (rank == 1 && fixed) MPI_Win_wait(win);
    if (rank == 1) sink = cells[0]; // <- race_load_before_wait
    if (rank == 1 && !fixed) MPI_Win_wait(win);
    MPI_Barrier(WORLD);
}

static void race_fence_for_barrier(void) {
    if (rank == 0) put_under_lock(other);
    MPI_Win_fence(fixed ? 0 : MPI_MODE_NOPRECEDE, win);
    if (rank == 1) sink = more[0]; // <- race_fence_for_barrier
}

static void race_free_for_barrier(void) {
    MPI_Info hints;
    MPI_Win unlocked;
    MPI_Info_create(&hints);
    MPI_Info_set(hints, "no_locks", fixed ? "false" : "true");
    MPI_Win_create(NULL, 0, 1, hints, WORLD, &unlocked);
    MPI_Info_free(&hints);
    if (rank == 0) put_under_lock(win);
    MPI_Win_free(&unlocked);
    if (rank == 1) sink = cells[0]; // <- race_free_for_barrier
}

static void race_lock_for_mutex(void) {
    int ignored;
    if (rank == 2) return;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 2, 0, other);
    if (fixed) MPI_Get(&ignored, 1, MPI_INT, 2, 0, 1, MPI_INT, other), MPI_Win_flush(2, other);
    MPI_Win_lock(MPI_LOCK_SHARED, 2, 0, win);
    MPI_Put(&one, 1, MPI_INT, 2, 0, 1, MPI_INT, win); // <- race_lock_for_mutex
    MPI_Win_unlock(2, win);
    MPI_Win_unlock(2, other);
}

static void misuse_post_while_locked(void) {
    if (rank == 0) MPI_Win_lock_all(0, win); // <- misuse_post_while_locked
    if (rank == 0 && fixed) MPI_Win_unlock_all(win);
    MPI_Barrier(WORLD);
    if (rank == 1) MPI_Win_post(MPI_GROUP_EMPTY, 0, win), MPI_Win_wait(win); // <- misuse_post_while_locked
    MPI_Barrier(WORLD);
    if (rank == 0 && !fixed) MPI_Win_unlock_all(win);
}

static void misuse_sync_without_lock(void) {
    if (fixed) MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
    MPI_Win_sync(win); // <- misuse_sync_without_lock
    if (fixed) MPI_Win_unlock_all(win);
}

// Rank 0 holds the lock for certain only if it is its own.
static void lock_then_barrier(void) {
    int target = fixed ? 0 : 2, seen;
    if (rank == 0) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, win), MPI_Put(&one, 1, MPI_INT, target, 0, 1, MPI_INT, win);
    MPI_Barrier(WORLD);
    if (rank == 0) MPI_Win_unlock(target, win);
    if (rank != 1) return;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, win);
    MPI_Get(&seen, 1, MPI_INT, target, 0, 1, MPI_INT, win);
    MPI_Win_unlock(target, win);
    sink = seen;
}

static void idioms(void) {
    int left = (rank + 2) % 3, right = (rank + 1) % 3, seen;
    for (int round = 1; round <= 3; round++) {
        cells[0] = -1, cells[1] = round;
        MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
        MPI_Put(&rank, 1, MPI_INT, right, 0, 1, MPI_INT, win);
        MPI_Get(&seen, 1, MPI_INT, left, 1, 1, MPI_INT, win);
        MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
        REQUIRE(cells[0] == left && seen == round);
    }
    for (int round = 1; round <= 3 && rank < 2; round++) {
        int done = 0;
        MPI_Win_post(rank ? first : second, 0, win);
        MPI_Win_start(rank ? first : second, 0, win);
        MPI_Put(&round, 1, MPI_INT, !rank, 2, 1, MPI_INT, win);
        MPI_Win_complete(win);
        while (!done) MPI_Win_test(win, &done);
        REQUIRE(cells[2] == round);
    }
    MPI_Barrier(WORLD);
    for (int round = 0; round < 3; round++) { // locks that are taken in one order, and used in another
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 2, 0, win);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, other);
        MPI_Put(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, other);
        MPI_Get(&seen, 1, MPI_INT, 2, 3, 1, MPI_INT, win);
        MPI_Win_flush_local(2, win);
        seen++;
        MPI_Put(&seen, 1, MPI_INT, 2, 3, 1, MPI_INT, win);
        MPI_Win_unlock(2, win);
        MPI_Win_unlock(0, other);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
        for (int i = 0; i < 40 * round; i++) MPI_Accumulate(&one, 1, MPI_INT, 0, 4, 1, MPI_INT, MPI_SUM, win);
        MPI_Put(&rank, 1, MPI_INT, 0, 5, 1, MPI_INT, win);
        MPI_Win_unlock(0, win);
    }
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    REQUIRE(cells[3] == (rank == 2 ? 9 : 0) && cells[4] == (rank == 0 ? 360 : 0));
}

static MPI_Win zeroed(int **memory) {
    MPI_Win made;
    MPI_Win_allocate(CELLS * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, memory, &made);
    memset(*memory, 0, CELLS * sizeof(int));
    MPI_Win_fence(MPI_MODE_NOSUCCEED, made);
    return made;
}

int main(int argc, char **argv) {
    MPI_Group all;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 1, (int[]){0}, &first);
    MPI_Group_incl(all, 1, (int[]){1}, &second);
    win = zeroed(&cells), other = zeroed(&more);
    SCENARIO(race_load_before_wait);
    SCENARIO(race_fence_for_barrier);
    SCENARIO(race_free_for_barrier);
    SCENARIO(race_lock_for_mutex);
    SCENARIO(misuse_post_while_locked);
    SCENARIO(misuse_sync_without_lock);
    SCENARIO(lock_then_barrier);
    SCENARIO(idioms);
    if (rank == 1 && getenv("EXPECT_ONE")) REQUIRE(sink == 1);
    MPI_Win_free(&win), MPI_Win_free(&other);
    MPI_Group_free(&all), MPI_Group_free(&first), MPI_Group_free(&second);
    MPI_Finalize();
}
