#include <hip/hip_runtime.h>

__global__ void fill(int *out) { out[threadIdx.x] = 1; }

int main() {
    int *out;
    hipStream_t stream;
    bool failed = hipMalloc(&out, 128 * sizeof *out) || hipStreamCreate(&stream);
    fill<<<1, 64>>>(out);
    fill<<<1, 64, 0, stream>>>(out + 64);
    return failed || hipDeviceSynchronize() || hipStreamDestroy(stream) || hipFree(out);
}
