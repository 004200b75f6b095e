// Linked beside a workload, this prints the job's proportional memory just before a window is freed.
#include <mpi.h>
#include <unistd.h>
#include "timing.h"

static long proportional_kibibytes(pid_t process) {
    char text[256];
    long kibibytes = -1;
    snprintf(text, sizeof text, "/proc/%d/smaps_rollup", (int)process);
    FILE *file = fopen(text, "r");
    REQUIRE(file);
    while (fgets(text, sizeof text, file) && sscanf(text, "Pss: %ld", &kibibytes) != 1) {}
    fclose(file);
    REQUIRE(kibibytes > 0);
    return kibibytes;
}

int MPI_Win_free(MPI_Win *win) {
    int rank, size;
    long all;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier(MPI_COMM_WORLD);
    long own = proportional_kibibytes(getpid());
    if (rank == 0) own += proportional_kibibytes(getppid()); // the launcher
    MPI_Allreduce(&own, &all, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) printf("bytes_a_rank %.0f\n", 1024.0 * all / size);
    return PMPI_Win_free(win);
}
