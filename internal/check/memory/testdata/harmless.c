// pes: 2
// flags: -race -seed 1
// stderr: the datatype is MPI_LONG, but the type of "total" is
// stderr: the datatype is MPI_UNSIGNED, but the type of "cells" is int
// stderr: the longest text, of 256 bytes, would not fit "host"
// stderr: the memory of a window is freed before the window
// stderr: MPI_Put's buffer "origin" is a variable of a block that has been left
// expect: ok
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    char host[128];
    size_t total = 1;
    int *cells = calloc(4, sizeof *cells);
    MPI_Init(NULL, NULL);
    MPI_Bcast(&total, 1, MPI_LONG, 0, MPI_COMM_WORLD);
    MPI_Bcast(cells, 4, MPI_UNSIGNED, 0, MPI_COMM_WORLD);
    MPI_Get_processor_name(host, cells);
    MPI_Win win;
    {
        int exposed[4];
        MPI_Win_create(exposed, sizeof exposed, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    }
    MPI_Win_free(&win);
    MPI_Win_create(cells, sizeof *cells, 1, MPI_INFO_NULL, MPI_COMM_SELF, &win);
    MPI_Win_fence(0, win);
    {
        int origin = 1;
        MPI_Put(&origin, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    }
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
    puts("ok");
    free(cells);
    return MPI_Finalize();
}
