// Teams, pretend nodes and both kinds of collective, through the overloads of C++, beside MPI.
// pes: 4
// flags: -nodes 2
// expect: ok
#include <mpi.h>

#include "../check.h"

static long source[8], dest[16], sync_array[SHMEM_SYNC_SIZE], work[SHMEM_REDUCE_MIN_WRKDATA_SIZE];

static void on_teams() {
    shmem_team_t odd, row, column, none;
    shmem_team_config_t config = {3}, read = {0};
    CHECK(shmem_team_split_strided(SHMEM_TEAM_WORLD, 3, -2, 2, &config, SHMEM_TEAM_NUM_CONTEXTS, &odd) == 0);
    CHECK(shmem_team_split_strided(SHMEM_TEAM_WORLD, 1, 2, 3, NULL, 0, &none) != 0 && none == SHMEM_TEAM_INVALID);
    CHECK(shmem_team_my_pe(odd) == (me % 2 ? (3 - me) / 2 : -1));
    if (odd != SHMEM_TEAM_INVALID) {
        shmem_ctx_t ctx;
        shmem_team_t owner;
        CHECK(shmem_team_get_config(odd, SHMEM_TEAM_NUM_CONTEXTS, &read) == 0 && read.num_contexts == 3);
        CHECK(shmem_team_create_ctx(odd, 0, &ctx) == 0 && shmem_ctx_get_team(ctx, &owner) == 0 && owner == odd);
        CHECK(shmem_g(ctx, &source[0], 0) == 30 && shmem_team_translate_pe(odd, 1, SHMEM_TEAM_WORLD) == 1);
        shmem_broadcast(odd, dest, source, 2, 0);
        CHECK(dest[1] == 31);
    }
    shmem_team_destroy(odd);

    CHECK(shmem_team_split_2d(SHMEM_TEAM_WORLD, 3, NULL, 0, &row, NULL, 0, &column) == 0);
    CHECK(shmem_team_n_pes(row) == (me < 3 ? 3 : 1) && shmem_team_n_pes(column) == (me % 3 ? 1 : 2));
    shmem_sync(row);
    shmem_collect(SHMEM_TEAM_WORLD, dest, source, me);
    CHECK(dest[0] == 10 && dest[2] == 21 && dest[5] == 32);
    shmem_alltoalls(SHMEM_TEAM_WORLD, dest, source, 3, 2, 1);
    CHECK(dest[0] == 2 * me && dest[9] == 30 + 2 * me);

    static double _Complex turn;
    static char letter;
    __imag__ turn = 1;
    letter = 'a' + me;
    shmem_prod_reduce(SHMEM_TEAM_WORLD, &turn, &turn, 1);
    shmem_max_reduce(SHMEM_TEAM_WORLD, &letter, &letter, 1);
    CHECK(__real__ turn == 1 && letter == 'd');
}

static void on_active_sets() {
    int first = me % 2;
    dest[0] = -1;
    shmem_barrier(first, 1, 2, sync_array);
    shmem_broadcast64(dest, source, 1, 1, first, 1, 2, sync_array);
    CHECK(dest[0] == (me < 2 ? 10 * (first + 2) : -1));
    shmem_sync(0, 0, pes, sync_array);
    shmem_long_sum_to_all(dest, source, 1, first, 1, 2, work, sync_array);
    CHECK(dest[0] == 20 + 20 * first);
    shmem_barrier_all();
    shmem_fcollect64(dest, source, 2, 0, 0, pes, sync_array);
    CHECK(dest[7] == 31 && sync_array[0] == SHMEM_SYNC_VALUE);
}

static void on_nodes() {
    long local;
    CHECK(shmem_team_n_pes(SHMEM_TEAM_SHARED) == 2 && shmem_ptr(source, me) == source);
    CHECK(*(long *)shmem_ptr(source, me ^ 1) == 10 * (me ^ 1) && !shmem_ptr(source, me ^ 2) && !shmem_ptr(&local, me ^ 1));
    CHECK(shmem_addr_accessible(source, me ^ 2) && !shmem_addr_accessible(&local, 0) && !shmem_pe_accessible(pes));
}

int main() {
    MPI_Init(NULL, NULL);
    start();
    for (int i = 0; i < 8; i++) source[i] = 10 * me + i;
    shmem_barrier_all();
    on_teams();
    on_active_sets();
    on_nodes();
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(source, dest, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    CHECK(rank == me && dest[0] == 60);
    finish();
    MPI_Finalize();
}
