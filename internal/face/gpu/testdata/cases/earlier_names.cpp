// The roc_shmem_ names, on a part of a job whose MPI the program starts.
// pes: 3
// expect: ok
#include <roc_shmem.hpp>

#include "../check.h"

using namespace rocshmem;

__global__ void pass(float *data, long *sync) {
    int other = 1 - roc_shmem_my_pe();
    roc_shmemx_float_put_wave(&data[1], &data[0], 1, other);
    roc_shmem_wg_barrier_all();
    roc_shmem_ctx_float_sum_wg_to_all(ROC_SHMEM_CTX_DEFAULT, &data[2], &data[1], 1, 0, 0, 2, &data[3], sync);
}

int main(int argc, char **argv) {
    int rank, level;
    MPI_Comm pair;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank ? 0 : MPI_UNDEFINED, 0, &pair);
    if (rank) {
        roc_shmem_init_thread(ROC_SHMEM_THREAD_FUNNELED, &level, pair);
        CHECK(level >= ROC_SHMEM_THREAD_FUNNELED && roc_shmem_my_pe() == rank - 1 && roc_shmem_n_pes() == 2);
        auto *data = static_cast<float *>(roc_shmem_malloc(4 * sizeof(float)));
        auto *sync = static_cast<long *>(roc_shmem_malloc(ROC_SHMEM_REDUCE_SYNC_SIZE * sizeof(long)));
        data[0] = rank;
        pass<<<1, 32>>>(data, sync);
        OK(hipDeviceSynchronize());
        CHECK(data[1] == 3 - rank && data[2] == 3);
        roc_shmem_ctx_float_max_to_all(ROC_SHMEM_CTX_DEFAULT, &data[2], &data[0], 1, 0, 0, 2, &data[3], sync);
        CHECK(data[2] == 2);
        roc_shmem_finalize();
        MPI_Comm_free(&pair);
    }
    MPI_Finalize();
    std::puts("ok");
}
