#include <mpi.h>

int size_in_c_(MPI_Fint *comm) {
    int size = 0;
    MPI_Comm_size(MPI_Comm_f2c(*comm), &size);
    return size;
}
