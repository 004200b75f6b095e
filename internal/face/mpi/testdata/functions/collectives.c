// Each collective gives the same data when it is blocking, nonblocking and persistent.
// pes: 3
// expect: ok
#include "forms.h"

enum { ROOT = 1 };

#define EACH_WAY(blocking, nonblocking, ...)                          \
    do {                                                              \
        MPI_Request request;                                          \
        SIZED(blocking)(__VA_ARGS__);                                 \
        ARRIVED();                                                    \
        SIZED(nonblocking)(__VA_ARGS__, &request);                    \
        MPI_Wait(&request, MPI_STATUS_IGNORE);                        \
        ARRIVED();                                                    \
        SIZED(blocking##_init)(__VA_ARGS__, MPI_INFO_NULL, &request); \
        for (int round = 0; round < 2; round++) {                     \
            MPI_Start(&request);                                      \
            MPI_Wait(&request, MPI_STATUS_IGNORE);                    \
            ARRIVED();                                                \
        }                                                             \
        MPI_Request_free(&request);                                   \
        clear(want);                                                  \
    } while (0)

// Rank p's block is p + 1 pairs. The blocks lie in reverse order, with gaps.
static Count pairs[MOST];
static Displ places[MOST];

static void expect_even_blocks(int from) {
    for (int p = 0; p < size; p++) expect(2 * p, p, from, 2);
}

static void expect_uneven_blocks(void) {
    for (int p = 0; p < size; p++) expect(2 * places[p], p, 0, 2 * pairs[p]);
}

static void rooted(void) {
    if (rank != ROOT) expect(0, ROOT, 0, 6);
    EACH_WAY(Bcast, Ibcast, rank == ROOT ? sent : got, 3, pair, ROOT, WORLD);
    if (rank == ROOT) expect_even_blocks(0);
    EACH_WAY(Gather, Igather, sent, 2, MPI_INT, got, 1, pair, ROOT, WORLD);
    if (rank == ROOT) expect_uneven_blocks();
    EACH_WAY(Gatherv, Igatherv, sent, 2 * pairs[rank], MPI_INT, got, pairs, places, pair, ROOT, WORLD);
    expect(0, ROOT, 2 * rank, 2);
    EACH_WAY(Scatter, Iscatter, sent, 1, pair, got, 2, MPI_INT, ROOT, WORLD);
    expect(0, ROOT, 2 * places[rank], 2 * pairs[rank]);
    EACH_WAY(Scatterv, Iscatterv, sent, pairs, places, pair, got, 2 * pairs[rank], MPI_INT, ROOT, WORLD);
}

static void among_all(void) {
    expect_even_blocks(0);
    EACH_WAY(Allgather, Iallgather, sent, 2, MPI_INT, got, 1, pair, WORLD);
    expect_uneven_blocks();
    EACH_WAY(Allgatherv, Iallgatherv, sent, 2 * pairs[rank], MPI_INT, got, pairs, places, pair, WORLD);
    expect_even_blocks(2 * rank);
    EACH_WAY(Alltoall, Ialltoall, sent, 2, MPI_INT, got, 1, pair, WORLD);

    Count counts[MOST];
    Displ from[MOST], from_bytes[MOST], to_bytes[MOST];
    MPI_Datatype int_types[MOST], pair_types[MOST];
    for (int p = 0; p < size; p++) {
        counts[p] = 2 * pairs[rank], from[p] = 9 * p;
        from_bytes[p] = from[p] * sizeof(int), to_bytes[p] = 2 * places[p] * sizeof(int);
        int_types[p] = MPI_INT, pair_types[p] = pair;
    }
    for (int p = 0; p < size; p++) expect(2 * places[p], p, 9 * rank, 2 * pairs[p]);
    EACH_WAY(Alltoallv, Ialltoallv, sent, counts, from, MPI_INT, got, pairs, places, pair, WORLD);
    for (int p = 0; p < size; p++) expect(2 * places[p], p, 9 * rank, 2 * pairs[p]);
    EACH_WAY(Alltoallw, Ialltoallw, sent, counts, from_bytes, int_types, got, pairs, to_bytes, pair_types, WORLD);
}

static void expect_sums(int ranks, int from, int count) {
    for (int i = 0; i < count; i++) want[i] = 50 * ranks * (ranks + 1) + ranks * (from + i);
}

static void reductions(void) {
    if (rank == ROOT) expect_sums(size, 0, 3);
    EACH_WAY(Reduce, Ireduce, sent, got, 3, MPI_INT, MPI_SUM, ROOT, WORLD);
    expect_sums(size, 0, 3);
    EACH_WAY(Allreduce, Iallreduce, sent, got, 3, MPI_INT, MPI_SUM, WORLD);
    expect_sums(rank + 1, 0, 3);
    EACH_WAY(Scan, Iscan, sent, got, 3, MPI_INT, MPI_SUM, WORLD);
    int undefined[3];
    if (rank > 0) expect_sums(rank, 0, 3);
    EACH_WAY(Exscan, Iexscan, sent, rank > 0 ? got : undefined, 3, MPI_INT, MPI_SUM, WORLD);
    expect_sums(size, 3 * rank, 3);
    EACH_WAY(Reduce_scatter_block, Ireduce_scatter_block, sent, got, 3, MPI_INT, MPI_SUM, WORLD);
    expect_sums(size, rank * (rank + 1) / 2, rank + 1);
    EACH_WAY(Reduce_scatter, Ireduce_scatter, sent, got, pairs, MPI_INT, MPI_SUM, WORLD);
}

static void keep_first(void *in, void *inout, Count *count, MPI_Datatype *type) {
    CHECK(*type == MPI_INT);
    memcpy(inout, in, *count * sizeof(int));
}

static void own_operation(void) {
    MPI_Op op;
    SIZED(Op_create)(keep_first, 0, &op);
    expect(0, 0, 0, 3);
    EACH_WAY(Allreduce, Iallreduce, sent, got, 3, MPI_INT, op, WORLD);
    expect(0, rank, 0, 3);
    SIZED(Reduce_local)(sent, got, 3, MPI_INT, op);
    ARRIVED();
    clear(want);
    MPI_Op_free(&op);
}

// A rank hears from itself and then the left, and sends to the right and then itself.
static void neighbours(void) {
    MPI_Comm ring;
    MPI_Dist_graph_create_adjacent(WORLD, 2, (int[]){rank, left}, (int[]){1, 1}, 2, (int[]){right, rank}, (int[]){1, 1}, MPI_INFO_NULL, 0, &ring);
    expect(0, rank, 0, 2), expect(2, left, 0, 2);
    EACH_WAY(Neighbor_allgather, Ineighbor_allgather, sent, 2, MPI_INT, got, 1, pair, ring);
    expect(0, rank, 2, 2), expect(2, left, 0, 2);
    EACH_WAY(Neighbor_alltoall, Ineighbor_alltoall, sent, 2, MPI_INT, got, 1, pair, ring);

    Count gathered[] = {pairs[rank], pairs[left]}, out[] = {2, 4}, in[] = {2, 1};
    Displ from[] = {7, 1}, to[] = {5, 0};
    MPI_Aint from_bytes[] = {28, 4}, to_bytes[] = {40, 0};
    MPI_Datatype int_types[] = {MPI_INT, MPI_INT}, pair_types[] = {pair, pair};
    expect(10, rank, 0, 2 * pairs[rank]), expect(0, left, 0, 2 * pairs[left]);
    EACH_WAY(Neighbor_allgatherv, Ineighbor_allgatherv, sent, 2 * pairs[rank], MPI_INT, got, gathered, to, pair, ring);
    expect(10, rank, 1, 4), expect(0, left, 7, 2);
    EACH_WAY(Neighbor_alltoallv, Ineighbor_alltoallv, sent, out, from, MPI_INT, got, in, to, pair, ring);
    expect(10, rank, 1, 4), expect(0, left, 7, 2);
    EACH_WAY(Neighbor_alltoallw, Ineighbor_alltoallw, sent, out, from_bytes, int_types, got, in, to_bytes, pair_types, ring);
    MPI_Comm_free(&ring);
}

// Rank 1 starts only once rank 0 has seen that the barrier holds.
static void barriers(void) {
    MPI_Request request;
    for (int round = 0, done; round < 3; round++) {
        if (round == 1) MPI_Barrier_init(WORLD, MPI_INFO_NULL, &request);
        if (rank == 1) MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        if (round == 0) MPI_Ibarrier(WORLD, &request);
        else MPI_Start(&request);
        if (rank == 0) {
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
            CHECK(!done);
            MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
        }
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
}

int main(void) {
    start_with_data();
    for (int p = 0; p < size; p++) pairs[p] = p + 1, places[p] = 5 * (size - 1 - p);
    rooted();
    among_all();
    reductions();
    own_operation();
    neighbours();
    barriers();
    return finish_with_data();
}
