// The share of one core that all other ranks use while they wait a second for rank 0.
#include <mpi.h>
#include <unistd.h>
#include "timing.h"

int main(int argc, char **argv) {
    int rank;
    double all;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);

    double start = now();
    clock_t before = clock();
    if (rank == 0) sleep(1);
    MPI_Barrier(MPI_COMM_WORLD);
    double used = rank == 0 ? 0 : (double)(clock() - before) / CLOCKS_PER_SEC * 1e9, waited = now() - start;

    MPI_Reduce(&used, &all, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) printf("percent_of_a_core %.3f\n", 100 * all / waited);
    MPI_Finalize();
    return 0;
}
