// In each scenario two threads get in each other's way, unless "fixed" follows its name. The second is always late.
#include <mpi.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>
#include <unistd.h>

static int rank, fixed, value;
static const char *scenario;
static mtx_t mutex;

static int is(const char *name) { return !strcmp(scenario, name); }
static void lag(void) { usleep(20000 * omp_get_thread_num()); }

static int probe(void *late) {
    int found;
    if (late) usleep(20000);
    if (fixed) mtx_lock(&mutex);
    MPI_Iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE); // <- serialized
    return fixed && mtx_unlock(&mutex);
}

int main(int argc, char **argv) {
    int provided;
    MPI_Comm comms[2];
    MPI_Request request;
    scenario = argv[1], fixed = argc > 2;
    MPI_Init_thread(&argc, &argv, is("serialized") ? MPI_THREAD_SERIALIZED : MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 2; i++) MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    if (is("communicator")) {
#pragma omp parallel num_threads(2)
        {
            lag();
            MPI_Barrier(comms[fixed * omp_get_thread_num()]); // <- communicator
        }
    } else if (is("window")) {
        MPI_Win win;
        MPI_Win_create(&value, sizeof value, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
#pragma omp parallel num_threads(2)
        for (int turn = 0; turn < 2; turn++) {
            if (lag(), turn == omp_get_thread_num()) MPI_Win_fence(0, win); // <- window
            if (fixed) {
#pragma omp barrier
            }
        }
        MPI_Win_free(&win);
    } else if (is("file")) {
        MPI_File file;
        MPI_File_open(MPI_COMM_WORLD, "/dev/null", MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
#pragma omp parallel num_threads(2)
        {
            if (lag(), fixed) MPI_File_write_at(file, 0, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
            else MPI_File_write_at_all(file, 0, &rank, 1, MPI_INT, MPI_STATUS_IGNORE); // <- file
        }
        MPI_File_close(&file);
    } else if (is("request")) {
        MPI_Irecv(&value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);
        MPI_Send(&rank, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
#pragma omp parallel num_threads(2)
        if (lag(), fixed) {
#pragma omp critical
            MPI_Wait(&request, MPI_STATUS_IGNORE);
#pragma omp barrier
            MPI_Wait(&request, MPI_STATUS_IGNORE); // on the null request, which any number of threads may do
        } else {
            MPI_Wait(&request, MPI_STATUS_IGNORE); // <- request
        }
    } else if (is("serialized")) {
        thrd_t threads[2];
        mtx_init(&mutex, mtx_plain);
        for (int i = 0; i < 2; i++) thrd_create(&threads[i], probe, i ? &value : NULL);
        for (int i = 0; i < 2; i++) thrd_join(threads[i], NULL);
    }
    for (int i = 0; i < 2; i++) MPI_Comm_free(&comms[i]);
    MPI_Finalize();
}
