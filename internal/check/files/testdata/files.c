// Each scenario is a race on the file, unless "fixed" follows its name.
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static int rank, fixed, data[8];
static const char *scenario;
static MPI_File file;

static int is(const char *name) { return !strcmp(scenario, name); }
static void open_on(MPI_Comm comm) { MPI_File_open(comm, getenv("FILE"), MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file); }

// Each rank sees pairs of integers, and those of 3 ranks interleave if they begin 2 apart.
static void view_every_third_pair(int first) {
    MPI_Datatype pair, tile;
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_create_resized(pair, 0, 6 * sizeof(int), &tile);
    MPI_Type_commit(&tile);
    MPI_File_set_view(file, first * sizeof(int), MPI_INT, tile, "native", MPI_INFO_NULL);
    MPI_Type_free(&pair);
    MPI_Type_free(&tile);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    scenario = argv[1], fixed = argc > 2;
    for (int i = 0; i < 8; i++) data[i] = rank;
    open_on(MPI_COMM_WORLD);
    if (is("blocks")) {
        MPI_File_write_at(file, rank * (fixed ? 32 : 28), data, 8, MPI_INT, MPI_STATUS_IGNORE); // <- blocks
    } else if (is("views")) {
        view_every_third_pair(fixed ? 2 * rank : rank);
        MPI_File_write_all(file, data, 8, MPI_INT, MPI_STATUS_IGNORE); // <- views
    } else if (is("shared_pointer")) {
        MPI_File_write_ordered(file, data, 8, MPI_INT, MPI_STATUS_IGNORE);
        MPI_File_write_shared(file, data, 8, MPI_INT, MPI_STATUS_IGNORE); // <- shared_pointer
        if (rank == 0) MPI_File_write_at(file, fixed ? 192 : 124, data, 2, MPI_INT, MPI_STATUS_IGNORE); // <- shared_pointer
    } else if (is("atomic")) {
        MPI_File_set_atomicity(file, fixed);
        MPI_File_write_at(file, 0, data, 8, MPI_INT, MPI_STATUS_IGNORE); // <- atomic
    } else if (is("one_sync") || is("barrier_alone")) {
        if (rank == 0) MPI_File_write_at(file, 0, data, 8, MPI_INT, MPI_STATUS_IGNORE); // <- one_sync barrier_alone
        if (is("one_sync")) MPI_File_sync(file);
        MPI_Barrier(MPI_COMM_WORLD);
        if (fixed && is("one_sync")) MPI_File_sync(file);
        else if (fixed) MPI_File_close(&file), open_on(MPI_COMM_WORLD);
        MPI_File_read_at_all(file, 0, data, 8, MPI_INT, MPI_STATUS_IGNORE); // <- one_sync barrier_alone
    } else if (is("read_then_write")) {
        MPI_File_set_size(file, 32);
        MPI_File_read_at(file, 0, data, 8, MPI_INT, MPI_STATUS_IGNORE); // <- read_then_write
        if (fixed) MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 2) MPI_File_write_at(file, 0, data, 8, MPI_INT, MPI_STATUS_IGNORE); // <- read_then_write
    } else if (is("own_handles")) {
        MPI_File together = file;
        if (fixed && rank > 0) MPI_Recv(NULL, 0, MPI_INT, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        open_on(MPI_COMM_SELF);
        MPI_File_write_at(file, 0, data, 8, MPI_INT, MPI_STATUS_IGNORE); // <- own_handles
        MPI_File_close(&file);
        if (fixed && rank < 2) MPI_Send(NULL, 0, MPI_INT, rank + 1, 0, MPI_COMM_WORLD);
        file = together;
    }
    MPI_File_close(&file);
    MPI_Finalize();
}
