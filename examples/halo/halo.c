// Heat spreads along a ring that is split among the ranks. Before each step, every rank puts its two edge
// cells into its neighbours' halos.
//
//     simrun -pes 8 examples/halo/halo.c
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { CELLS = 16, STEPS = 200, LEFT_HALO = 0, RIGHT_HALO = CELLS + 1 };

static void exchange_halos(double *heat, int left, int right, MPI_Win win) {
    MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    MPI_Put(&heat[1], 1, MPI_DOUBLE, left, RIGHT_HALO, 1, MPI_DOUBLE, win);
    MPI_Put(&heat[CELLS], 1, MPI_DOUBLE, right, LEFT_HALO, 1, MPI_DOUBLE, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
}

static void diffuse(double *heat) {
    double next[CELLS];
    for (int i = 1; i <= CELLS; i++) next[i - 1] = (heat[i - 1] + 2 * heat[i] + heat[i + 1]) / 4;
    memcpy(&heat[1], next, sizeof next);
}

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    double *heat;
    MPI_Win win;
    MPI_Win_allocate((CELLS + 2) * sizeof *heat, sizeof *heat, MPI_INFO_NULL, MPI_COMM_WORLD, &heat, &win);
    memset(heat, 0, (CELLS + 2) * sizeof *heat);
    if (rank == 0) heat[1] = 1;

    for (int step = 0; step < STEPS; step++) {
        exchange_halos(heat, (rank + size - 1) % size, (rank + 1) % size, win);
        diffuse(heat);
    }

    // Heat that leaves one rank must arrive at the next.
    double total = 0;
    for (int i = 1; i <= CELLS; i++) total += heat[i];
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    int conserved = fabs(total - 1) < 1e-12;
    if (rank == 0) printf("total heat after %d steps: %.6f\n%s\n", STEPS, total, conserved ? "ok" : "heat was lost");

    MPI_Win_free(&win);
    MPI_Finalize();
    return !conserved;
}
