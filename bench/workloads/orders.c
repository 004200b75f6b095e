// Rank 0 takes one message from each other rank, and deadlocks for one order alone: 2, 4, ..., then 1, 3, ...
// With 6 ranks that is one order in 120.
#include <mpi.h>

int main(int argc, char **argv) {
    int rank, size, as_feared = 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank > 0) MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    for (int left = size - 1, feared = 2, sender; rank == 0 && left > 0; left--) {
        MPI_Recv(&sender, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        as_feared &= sender == feared;
        feared = feared + 2 < size ? feared + 2 : 1;
    }
    if (rank == 0 && as_feared) MPI_Recv(&size, 1, MPI_INT, 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
