// Arguments that only the root reads, MPI_IN_PLACE, the three forms of a collective, and intercommunicators.
// pes: 4
// expect: ok
#include "../check.h"

static void rooted(void) {
    int all[8] = {0}, counts[] = {1, 1, 1, 1}, displs[] = {6, 4, 2, 0}, mine = rank + 1;
    if (rank == 2) {
        all[2] = mine;
        MPI_Gatherv(MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, all, counts, displs, MPI_INT, 2, WORLD);
        CHECK(all[6] == 1 && all[4] == 2 && all[2] == 3 && all[0] == 4);
        MPI_Scatter(all, 1, MPI_INT, MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, 2, WORLD);
    } else {
        MPI_Gatherv(&mine, 1, MPI_INT, NULL, NULL, NULL, MPI_DATATYPE_NULL, 2, WORLD);
        MPI_Scatter(NULL, -1, MPI_DATATYPE_NULL, &mine, 1, MPI_INT, 2, WORLD);
        CHECK(mine == (rank == 0 ? 4 : 0));
    }
    MPI_Reduce(rank == 0 ? MPI_IN_PLACE : &rank, rank == 0 ? memset(all, 0, sizeof all) : NULL, 1, MPI_INT, MPI_SUM, 0, WORLD);
    CHECK(rank != 0 || all[0] == 6);
}

static void everybody(void) {
    int data[4], sum, ones[] = {1, 1, 1, 1};
    MPI_Count counts[] = {1, 1, 1, 1};
    MPI_Aint bytes[] = {0, 4, 8, 12};
    MPI_Datatype types[] = {MPI_INT, MPI_INT, MPI_INT, MPI_INT};
    for (int i = 0; i < 4; i++) data[i] = 10 * rank + i;
    MPI_Alltoallw_c(MPI_IN_PLACE, NULL, NULL, NULL, data, counts, bytes, types, WORLD);
    for (int i = 0; i < 4; i++) CHECK(data[i] == 10 * i + rank);
    MPI_Reduce_scatter(data, &sum, ones, MPI_INT, MPI_SUM, WORLD);
    CHECK(sum == 40 * rank + 6);
    data[rank] = -rank;
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, data, 1, MPI_INT, WORLD);
    CHECK(data[1] == -1 && data[3] == -3);
    MPI_Exscan(ones, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    CHECK(rank == 0 || sum == rank);
}

static void forms(void) {
    int in, out;
    MPI_Request request;
    MPI_Iscan(&rank, &out, 1, MPI_INT, MPI_SUM, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(out == rank * (rank + 1) / 2);
    MPI_Allreduce_init(&in, &out, 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &request);
    for (in = 0; in < 3; in++) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK(out == 4 * in);
    }
    MPI_Request_free(&request);
}

static void two_groups(void) {
    MPI_Comm half, both, merged;
    int odd = rank % 2, value = rank, sum, merged_rank;
    MPI_Comm_split(WORLD, odd, 0, &half);
    MPI_Intercomm_create(half, 0, WORLD, !odd, 5, &both);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, both);
    CHECK(sum == (odd ? 2 : 4));
    MPI_Bcast(&value, 1, MPI_INT, !odd ? 1 : rank == 3 ? MPI_ROOT : MPI_PROC_NULL, both);
    CHECK(value == (rank == 1 ? 1 : 3));
    MPI_Intercomm_merge(both, !odd, &merged);
    MPI_Comm_rank(merged, &merged_rank);
    CHECK(merged_rank == rank / 2 + (odd ? 0 : 2));
    MPI_Comm_free(&merged);
    MPI_Comm_free(&both);
    MPI_Comm_free(&half);
}

int main(void) {
    start();
    rooted();
    everybody();
    forms();
    two_groups();
    return finish();
}
