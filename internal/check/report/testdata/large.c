// A thousand calls on each rank, with traffic between all, and a deadlock at the end.
#include <mpi.h>

int main(int argc, char **argv) {
    static int out[1024], in[1024];
    int rank, size, *cells;
    MPI_Win window;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Win_allocate(size * sizeof *cells, sizeof *cells, MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &window);
    MPI_Alltoall(out, 1, MPI_INT, in, 1, MPI_INT, MPI_COMM_WORLD);
    for (int step = 0; step < 4; step++) {
        MPI_Request requests[128];
        MPI_Win_fence(0, window);
        for (int i = 0; i < 128; i++) MPI_Put(out, 1, MPI_INT, (rank + 8 * i) % size, rank, 1, MPI_INT, window);
        MPI_Win_fence(0, window);
        for (int i = 0; i < 64; i++) {
            MPI_Irecv(&in[i], 1, MPI_INT, (rank + 16 * i) % size, i, MPI_COMM_WORLD, &requests[i]);
            MPI_Isend(out, 1, MPI_INT, (rank + size - 16 * i % size) % size, i, MPI_COMM_WORLD, &requests[64 + i]);
        }
        MPI_Waitall(128, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Recv(in, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Finalize();
}
