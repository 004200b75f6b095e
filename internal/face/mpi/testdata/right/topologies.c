// Grids, graphs and distributed graphs answer queries about themselves.
// pes: 4
// expect: ok
#include "../check.h"

static void grid(void) {
    int dims[2] = {0, 0}, periods[2], coords[2], source, destination, n;
    MPI_Comm cart, row;
    MPI_Dims_create(4, 2, dims);
    MPI_Cart_create(WORLD, 2, dims, (int[]){1, 0}, 0, &cart);
    MPI_Cart_get(cart, 2, dims, periods, coords);
    CHECK(dims[0] == 2 && periods[0] && !periods[1] && coords[0] == rank / 2 && coords[1] == rank % 2);
    MPI_Cart_rank(cart, (int[]){-1, 1}, &n);
    CHECK(n == 3);
    MPI_Cart_shift(cart, 1, 1, &source, &destination);
    CHECK(source == (rank % 2 ? rank - 1 : MPI_PROC_NULL) && destination == (rank % 2 ? MPI_PROC_NULL : rank + 1));
    MPI_Cart_sub(cart, (int[]){0, 1}, &row);
    MPI_Allreduce(&rank, &n, 1, MPI_INT, MPI_SUM, row);
    CHECK(n == (rank < 2 ? 1 : 5));
    MPI_Cartdim_get(row, &n);
    CHECK(n == 1);
    CHECK(MPI_Graphdims_get(cart, &n, &n) == MPI_ERR_TOPOLOGY);
    CHECK(MPI_Cart_coords(cart, 4, 2, coords) == MPI_ERR_RANK);
    MPI_Comm_free(&row);
    MPI_Comm_free(&cart);
}

static void graph_of_three(void) {
    int index[3] = {2, 3, 4}, edges[4] = {1, 2, 0, 0}, neighbors[2], n;
    MPI_Comm graph;
    MPI_Graph_map(WORLD, 3, index, edges, &n);
    MPI_Graph_create(WORLD, 3, index, edges, 0, &graph);
    if (rank == 3) {
        CHECK(graph == MPI_COMM_NULL && n == MPI_UNDEFINED);
        return;
    }
    MPI_Graph_neighbors_count(graph, 0, &n);
    MPI_Graph_neighbors(graph, 0, 2, neighbors);
    CHECK(n == 2 && neighbors[0] == 1 && neighbors[1] == 2);
    MPI_Topo_test(graph, &n);
    CHECK(n == MPI_GRAPH);
    MPI_Comm_free(&graph);
}

static void expect_ring(MPI_Comm ring, int has_weights) {
    int in, out, weighted, source, destination, in_weight = -1, out_weight = -1;
    MPI_Dist_graph_neighbors_count(ring, &in, &out, &weighted);
    MPI_Dist_graph_neighbors(ring, 1, &source, &in_weight, 1, &destination, &out_weight);
    CHECK(in == 1 && out == 1 && weighted == has_weights && source == (rank + 3) % 4 && destination == (rank + 1) % 4);
    CHECK(!weighted || (in_weight == 10 + source && out_weight == 10 + rank));
    MPI_Comm_free(&ring);
}

static void rings(void) {
    MPI_Comm ring;
    int *weights = rank == 2 ? (int[]){10, 11, 12, 13} : MPI_WEIGHTS_EMPTY;
    MPI_Dist_graph_create(WORLD, rank == 2 ? 4 : 0, (int[]){0, 1, 2, 3}, (int[]){1, 1, 1, 1},
                          (int[]){1, 2, 3, 0}, weights, MPI_INFO_NULL, 0, &ring);
    expect_ring(ring, 1);
    int *volatile unweighted = MPI_UNWEIGHTED;
    MPI_Dist_graph_create_adjacent(WORLD, 1, (int[]){(rank + 3) % 4}, unweighted, 1, (int[]){(rank + 1) % 4},
                                   unweighted, MPI_INFO_NULL, 0, &ring);
    expect_ring(ring, 0);
}

int main(void) {
    start();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    grid();
    graph_of_three();
    rings();
    return finish();
}
