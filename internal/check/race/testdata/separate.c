// What only the unified memory model allows. For 3 ranks.
#include <mpi.h>
#include "../../../testkit/testdata/scenario.h"

#define WORLD MPI_COMM_WORLD
enum { CELLS = 8 };
static MPI_Win win;
static int cells[CELLS], one = 1;

static void load_without_lock(void) {
    if (rank == 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
        MPI_Put(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, win); // <- load_without_lock
        MPI_Win_unlock(1, win);
    }
    MPI_Barrier(WORLD);
    if (fixed) MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, win);
    if (rank == 1) printf("%d\n", cells[0]); // <- load_without_lock
    if (fixed) MPI_Win_unlock(rank, win);
}

static void store_without_sync(void) {
    int seen;
    MPI_Win_lock_all(0, win);
    cells[0] = 1; // <- store_without_sync
    if (fixed) MPI_Win_sync(win);
    MPI_Barrier(WORLD);
    if (rank == 0) {
        MPI_Get(&seen, 1, MPI_INT, 1, 0, 1, MPI_INT, win); // <- store_without_sync
        MPI_Win_flush(1, win);
        printf("%d\n", seen);
    }
    MPI_Barrier(WORLD);
    MPI_Win_unlock_all(win);
}

static void store_beside_put(void) {
    MPI_Win_fence(0, win);
    cells[1] = 1; // <- store_beside_put
    if (fixed) MPI_Win_fence(0, win);
    MPI_Put(&one, 1, MPI_INT, (rank + 1) % 3, 0, 1, MPI_INT, win); // <- store_beside_put
    MPI_Win_fence(0, win);
    if (rank == 0) printf("%d\n", cells[0] * cells[1]);
}

static int model_of(MPI_Win window) {
    int *model, found;
    MPI_Win_get_attr(window, MPI_WIN_MODEL, &model, &found);
    return *model;
}

static void polled_flag(void) {
    const int data[4] = {1, 2, 3, 4};
    MPI_Win_lock_all(0, win);
    MPI_Put(data, 4, MPI_INT, (rank + 1) % 3, 1, 4, MPI_INT, win);
    MPI_Win_flush_all(win);
    MPI_Accumulate(&one, 1, MPI_INT, (rank + 1) % 3, 0, 1, MPI_INT, MPI_REPLACE, win);
    MPI_Win_flush_all(win);
    do MPI_Win_sync(win);
    while (!cells[0]);
    REQUIRE(cells[4] == 4);
    MPI_Win_unlock_all(win);
}

static void across_two_regions(void) {
    int *blocks[2] = {calloc(1, sizeof(int)), calloc(1, sizeof(int))}, values[2] = {5, 6}, seen;
    MPI_Aint at[2];
    MPI_Datatype both;
    MPI_Win dynamic;
    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &dynamic);
    for (int i = 0; i < 2; i++) MPI_Win_attach(dynamic, blocks[i], sizeof(int)), MPI_Get_address(blocks[i], &at[i]);
    MPI_Bcast(at, 2, MPI_AINT, 1, WORLD);
    MPI_Type_create_hindexed_block(2, 1, at, MPI_INT, &both);
    MPI_Type_commit(&both);
    if (rank == 0) {
        MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, dynamic);
        MPI_Put(values, 2, MPI_INT, 1, 0, 1, both, dynamic);
        MPI_Win_flush(1, dynamic);
        MPI_Get(&seen, 1, MPI_INT, 1, at[1], 1, MPI_INT, dynamic);
        MPI_Win_unlock(1, dynamic);
        REQUIRE(seen == 6);
    }
    MPI_Type_free(&both);
    MPI_Win_free(&dynamic);
    REQUIRE(rank != 1 || *blocks[0] + *blocks[1] == 11);
}

static void idioms(void) {
    int *base;
    MPI_Win shared;
    MPI_Win_allocate_shared(4, 4, MPI_INFO_NULL, WORLD, &base, &shared);
    REQUIRE(model_of(win) == MPI_WIN_SEPARATE && model_of(shared) == MPI_WIN_UNIFIED);
    MPI_Win_free(&shared);
    polled_flag();
    across_two_regions();
    for (int round = 0; round < 3; round++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
        cells[5]++;
        MPI_Win_unlock(rank, win);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, (rank + 1) % 3, 0, win);
        MPI_Accumulate(&one, 1, MPI_INT, (rank + 1) % 3, 5, 1, MPI_INT, MPI_SUM, win);
        MPI_Win_unlock((rank + 1) % 3, win);
    }
    MPI_Win_fence(0, win);
    REQUIRE(cells[5] == 6);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Win_create(cells, sizeof cells, sizeof *cells, MPI_INFO_NULL, WORLD, &win);
    SCENARIO(load_without_lock);
    SCENARIO(store_without_sync);
    SCENARIO(store_beside_put);
    SCENARIO(idioms);
    MPI_Win_free(&win);
    MPI_Finalize();
}
