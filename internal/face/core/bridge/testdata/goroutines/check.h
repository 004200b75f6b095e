#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), exit(3)))

// Every other rank gets to change what it can between two steps.
static inline void meet(void) { MPI_Barrier(MPI_COMM_WORLD); }
