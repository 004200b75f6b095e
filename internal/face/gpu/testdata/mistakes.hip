// Wrong kernels. The argument chooses one, and the line that a finding must name is marked with it.
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_runtime.h>

#include "check.h"
#include <string>

__global__ void two_barriers(int *to) {
    if (threadIdx.x < 8) {
        __syncthreads(); // <- two-barriers
    } else {
        __syncthreads();
    }
}

__global__ void store(int *to) {
    if (blockIdx.x == 2 && threadIdx.x == 5) *to = 1; // <- null
}

__global__ void add(int *to) {
    atomicAdd(to, 1); // <- null-atomic
}

__device__ int recurse(int depth, int *to) {
    char frame[1000];
    snprintf(frame, sizeof frame, "%d", depth);
    return depth == *to ? 0 : recurse(depth + 1, to) + frame[depth % 2];
}

__global__ void deep(int *to) {
    __syncthreads();
    if (threadIdx.x == 3) *to = recurse(1, to);
}

__global__ void asserts() {
    assert(threadIdx.x != 9); // <- assert
}

__global__ void too_much_shared(int *to) {
    __shared__ int fixed[10000];
    fixed[threadIdx.x] = *to;
}

__global__ void allocates(int *to) {
    (void)hipMalloc((void **)to, 8); // <- host-call
}

__global__ void grid_barrier(int *arrived) {
    if (threadIdx.x == 0) {
        atomicAdd(arrived, 1);
        while (atomicAdd(arrived, 0) < int(gridDim.x)) {} // <- grid
    }
    __syncthreads();
}

__global__ void await(volatile int *flag) {
    while (!*flag) {} // <- volatile
}

__global__ void meet() {
    cooperative_groups::this_grid().sync(); // <- uncooperative
}

int main(int, char **argv) {
    std::string mistake = argv[1];
    int *word = managed<int>(2);
    if (mistake == "uncooperative") meet<<<2, 8>>>();
    if (mistake == "two-barriers") two_barriers<<<1, 64>>>(word);
    if (mistake == "null") store<<<4, 8>>>(nullptr);
    if (mistake == "null-atomic") add<<<1, 1>>>(nullptr);
    if (mistake == "overflow") deep<<<1, 8>>>(word); // <- overflow
    if (mistake == "assert") asserts<<<1, 16>>>();
    if (mistake == "shared") too_much_shared<<<1, 1, 40000>>>(word); // <- shared
    if (mistake == "host-call") allocates<<<1, 1>>>(word);
    if (mistake == "grid") grid_barrier<<<8, 64>>>(word);
    if (mistake == "volatile") await<<<2, 256>>>(word);
    if (mistake == "unlaunched") asserts();
    if (mistake == "unsynchronized") {
        add<<<1, 1>>>(word);
        std::printf("before %d\n", *(volatile int *)word);
    }
    OK(hipDeviceSynchronize());
    if (mistake == "host-fault") *(volatile int *)nullptr = 1;
    std::printf("after %d\n", *word);
}
