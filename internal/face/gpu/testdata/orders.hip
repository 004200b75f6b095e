// Prints the order in which two streams, their blocks and the waves of those have run.
#include <hip/hip_runtime.h>

#include "check.h"

__global__ void sign(int *book, int stream) {
    if (threadIdx.x % warpSize == 0) book[1 + atomicAdd(book, 1)] = 100 * stream + 10 * blockIdx.x + threadIdx.x / warpSize;
}

int main() {
    int *book = managed<int>(64);
    hipStream_t streams[2];
    for (int i = 0; i < 2; i++) {
        OK(hipStreamCreate(&streams[i]));
        sign<<<3, 192, 0, streams[i]>>>(book, i + 1);
    }
    OK(hipDeviceSynchronize());
    for (int i = 1; i <= book[0]; i++) std::printf("%d ", book[i]);
}
