// A missing file is no mistake of the program's, but a view out of order is.
// pes: 1
// stderr: warning: the filetype has a displacement (0) that is negative or less than the one before
// expect: ok
#include <mpi.h>
#include <stdio.h>

int main(void) {
    MPI_File file;
    MPI_Datatype falling;
    MPI_Init(NULL, NULL);
    MPI_Type_create_hindexed_block(2, 4, (MPI_Aint[]){8, 0}, MPI_BYTE, &falling);
    MPI_Type_commit(&falling);
    int absent = MPI_File_open(MPI_COMM_WORLD, "/absent/file", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    MPI_File_open(MPI_COMM_WORLD, "/proc/self/exe", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    int disordered = MPI_File_set_view(file, 0, MPI_BYTE, falling, "native", MPI_INFO_NULL);
    MPI_File_close(&file);
    MPI_Type_free(&falling);
    if (absent && disordered) puts("ok");
    return MPI_Finalize();
}
