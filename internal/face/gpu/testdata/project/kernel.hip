#include <rocshmem/rocshmem.hpp>

using namespace rocshmem;

static_assert(__cplusplus >= 202002L, "CMake passes the standard on");

__global__ void total(int *values) {
    const size_t me = rocshmem_my_pe(), counts[] = {me, 1 - me}, offsets[] = {0, 0};
    rocshmem_ctx_int_sum_reduce_wg(ROCSHMEM_CTX_DEFAULT, ROCSHMEM_TEAM_SHARED, values + 1, values, 1);
    rocshmem_int_alltoallv_wg(ROCSHMEM_TEAM_WORLD, values + 3, counts, offsets, values + 1, counts, offsets);
}

template <class Count> __host__ __device__ int in_both_arms(Count count) {
    if (threadIdx.x % 2) return count();
    return count();
}

__global__ void arms() {
    if (in_both_arms([] { return __popcll(__ballot(1)); }) != warpSize / 2) abort();
}

int main() {
    arms<<<1, 64>>>();
    rocshmem_init();
    int *values = (int *)rocshmem_calloc(4, sizeof(int));
    values[0] = 1;
    total<<<1, 64>>>(values);
    rocshmem_putmem_on_stream(values + 2, values + 3, sizeof(int), rocshmem_my_pe() ^ 1, nullptr);
    rocshmem_barrier_all_on_stream(nullptr);
    puts(hipDeviceSynchronize() == hipError_t(HIP_SUCCESS) && values[2] == 2 ? "ok" : "wrong");
    rocshmem_finalize();
}
