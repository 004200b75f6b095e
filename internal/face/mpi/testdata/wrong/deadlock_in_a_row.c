// pes: 4
// expect: deadlock
// stderr: MPI_Recv from rank 3 (1 in the communicator), tag 7
// stderr: MPI_Recv from rank 2 (0 in the communicator), tag 7
// stderr: MPI_Recv from rank 1, tag 7
#include <mpi.h>

int main(int argc, char **argv) {
    int rank;
    MPI_Comm row;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &row);
    MPI_Recv(NULL, 0, MPI_INT, 1 - rank % 2, 7, row, MPI_STATUS_IGNORE); // <- here
    MPI_Finalize();
}
