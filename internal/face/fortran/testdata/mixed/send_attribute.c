#include <mpi.h>

// Sends the attribute that Fortran has set, completes Fortran's receive, and sets the attribute to a pointer.
void send_attribute(MPI_Fint *fortran_comm, int keyval, MPI_Fint *fortran_request, MPI_F08_status *fortran_status) {
    MPI_Comm comm = MPI_Comm_f2c(*fortran_comm);
    MPI_Request request = MPI_Request_f2c(*fortran_request);
    MPI_Status status;
    MPI_Aint *value;
    int found;
    MPI_Comm_get_attr(comm, keyval, &value, &found);
    MPI_Send(&(int){(int)*value}, 1, MPI_INT, 0, 9, comm);
    MPI_Wait(&request, &status);
    *fortran_request = MPI_Request_c2f(request);
    MPI_Status_c2f08(&status, fortran_status);
    MPI_Comm_set_attr(comm, keyval, (void *)77);
}
