// Sums the PEs' numbers by passing them round a ring, from inside one kernel.
//
//     simrun -pes 4 examples/gpu-nvshmem/ring.cu
#include <cstdio>
#include <nvshmem.h>
#include <nvshmemx.h>

// Each step has its own slot, so that no PE overwrites what the next has yet to read.
__global__ void ring_sum(int *slots, uint64_t *steps, int *sum) {
    int me = nvshmem_my_pe(), pes = nvshmem_n_pes();
    *sum = slots[0] = me;
    for (int step = 1; step < pes; step++) {
        nvshmem_int_put_signal(slots + step, slots + step - 1, 1, steps + step, 1, NVSHMEM_SIGNAL_SET, (me + 1) % pes);
        nvshmem_signal_wait_until(steps + step, NVSHMEM_CMP_EQ, 1);
        *sum += slots[step];
    }
}

int main() {
    nvshmem_init();
    cudaSetDevice(nvshmem_team_my_pe(NVSHMEMX_TEAM_NODE));
    int pes = nvshmem_n_pes(), result, *sum;
    int *slots = (int *)nvshmem_calloc(pes, sizeof *slots);
    uint64_t *steps = (uint64_t *)nvshmem_calloc(pes, sizeof *steps);
    cudaMalloc(&sum, sizeof *sum);

    void *arguments[] = {&slots, &steps, &sum};
    nvshmemx_collective_launch((const void *)ring_sum, 1, 1, arguments, 0, nullptr);
    cudaMemcpy(&result, sum, sizeof result, cudaMemcpyDeviceToHost);
    if (result != pes * (pes - 1) / 2) nvshmem_global_exit(1);
    if (nvshmem_my_pe() == 0) std::printf("each of %d PEs has the sum %d\n", pes, result);

    cudaFree(sum);
    nvshmem_free(steps);
    nvshmem_free(slots);
    nvshmem_finalize();
}
