// Each PE's block sends its neighbour a row and a flag. The argument names a mistake to make, whose lines are marked.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "cuda_check.h"
#include <string>

constexpr int kThreads = 128, kRounds = 3;

struct Steps {
    bool pack, gather, fence, spread;
};

__global__ void exchange(int *outbox, int *inbox, uint64_t *arrived, int *total, int next, bool by_thread, Steps steps) {
    int t = threadIdx.x;
    for (int round = 0; round < kRounds; round++) {
        int *out = outbox + round * kThreads, *in = inbox + round * kThreads;
        if (by_thread) {
            nvshmem_int_p(in + t, 1, next); // <- gather // <- fence // <- spread
        } else {
            out[t] = 1; // <- pack
            if (steps.pack) __syncthreads();
            if (t == kThreads - 1) nvshmem_int_put_nbi(in, out, kThreads, next); // <- pack
        }
        if (steps.gather) __syncthreads();
        if (t == kThreads - 1) { // which runs last, so that no mistake shows in the result
            if (steps.fence) nvshmem_fence();
            nvshmemx_signal_op(arrived + round, 1, NVSHMEM_SIGNAL_SET, next);
        }
        __syncthreads();
        if (t == 0) nvshmem_signal_wait_until(arrived + round, NVSHMEM_CMP_GE, 1); // <- uncleared
        if (steps.spread) __syncthreads();
        atomicAdd(total, in[t]); // <- gather // <- fence // <- spread
    }
}

// The same through a pointer to the neighbour's memory.
__global__ void store_directly(int *inbox, int *flag, int *total, int next, bool gather) {
    static_cast<int *>(nvshmem_ptr(inbox, next))[threadIdx.x] = 0; // <- direct
    __threadfence_system();
    if (gather) __syncthreads();
    if (threadIdx.x == 0) {
        *static_cast<volatile int *>(nvshmem_ptr(flag, next)) = 1;
        while (!*static_cast<volatile int *>(flag)) {}
    }
    __syncthreads();
    atomicAdd(total, inbox[threadIdx.x]); // <- direct
}

int main(int argc, char **argv) {
    const std::string mistake = argc > 1 ? argv[1] : "";
    nvshmem_init();
    const size_t bytes = kRounds * kThreads * sizeof(int);
    int *outbox = (int *)nvshmem_malloc(bytes), *inbox = (int *)nvshmem_calloc(1, bytes), *total = (int *)nvshmem_calloc(1, sizeof(int)), sum;
    uint64_t *arrived = (uint64_t *)nvshmem_malloc(kRounds * sizeof(uint64_t));
    for (bool by_thread : {true, false}) {
        if (mistake != "uncleared") OK(cudaMemset(arrived, 0, kRounds * sizeof(uint64_t)));
        OK(cudaDeviceSynchronize());
        nvshmem_barrier_all();
        const Steps steps{mistake != "pack", mistake != "gather", mistake != "fence", mistake != "spread"};
        if (mistake != "uncleared" || nvshmem_my_pe() == 0)
            exchange<<<1, kThreads>>>(outbox, inbox, arrived, total, (nvshmem_my_pe() + 1) % nvshmem_n_pes(), by_thread, steps);
        OK(cudaDeviceSynchronize());
        nvshmem_barrier_all();
    }
    store_directly<<<1, kThreads>>>(inbox, (int *)nvshmem_calloc(1, sizeof(int)), total, (nvshmem_my_pe() + 1) % nvshmem_n_pes(), mistake != "direct");
    OK(cudaMemcpy(&sum, total, sizeof sum, cudaMemcpyDeviceToHost));
    if (nvshmem_my_pe() == 0 && sum == 2 * kRounds * kThreads) puts("ok");
    nvshmem_finalize();
}
