// A library that relies on buffering, of its sends and of its broadcast.
#include <mpi.h>

static int ours[1 << 16], theirs[1 << 16];

__attribute__((noinline)) void library_send(int count, int to) {
    MPI_Send(ours, count, MPI_INT, to, 0, MPI_COMM_WORLD); // library's send
}

void library_swap(int count) {
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    library_send(count, 1 - rank);
    MPI_Recv(theirs, count, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Recv(theirs, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Bcast(ours, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (rank == 0) MPI_Send(ours, 1, MPI_INT, 1, 1, MPI_COMM_WORLD);
}
