// At -O0 a loop's atomic is in a function of its own, and its variables are on the stack.
#include <cstdio>
#include <cuda/atomic>

__global__ void await(int *word, int raiser) {
    cuda::atomic_ref<int, cuda::thread_scope_device> flag(*word);
    if (blockIdx.x == raiser) flag.store(1, cuda::memory_order_release);
    while (!flag.load(cuda::memory_order_acquire)) {} // <- spin
}

int main() {
    int *word;
    cudaMalloc(&word, sizeof *word);
    for (int raiser = 1; raiser <= 2; raiser++) {
        cudaMemset(word, 0, sizeof *word);
        await<<<2, 64>>>(word, raiser);
        cudaDeviceSynchronize();
        std::puts("raised");
        std::fflush(stdout);
    }
}
