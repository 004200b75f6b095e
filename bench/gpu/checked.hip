// Prints the nanoseconds of a thread of one kernel, the best of three runs, and the peak memory in KiB. BenchmarkCheckedKernels
// compares them with and without -race.
//
//     simrun -race bench/gpu/checked.hip stencil 1000000
#include <hip/hip_runtime.h>

#include <chrono>
#include <string>
#include <sys/resource.h>
#include <vector>

constexpr int kTile = 16, kBlock = kTile * kTile, kDepth = 64, kBins = 64, kRuns = 3;

__device__ int place() { return blockIdx.x * kBlock + threadIdx.x; }

__global__ void saxpy(float *out, const float *in) {
    int i = place();
    out[i] += 2 * in[i];
}

__global__ void stencil(float *out, const float *in) {
    int i = place();
    out[i] = in[i] + in[i + kBlock - 1] + in[i + kBlock + 1] + in[i + 2 * kBlock];
}

__global__ void reduce(float *out, const float *in) {
    __shared__ float sums[kBlock];
    int t = threadIdx.x;
    sums[t] = in[place()];
    for (int half = kBlock / 2; half > 0; half /= 2) {
        __syncthreads();
        if (t < half) sums[t] += sums[t + half];
    }
    if (t == 0) out[blockIdx.x] = sums[0];
}

__global__ void multiply(float *out, const float *in) {
    __shared__ float left[kTile][kTile], right[kTile][kTile];
    int row = threadIdx.x / kTile, column = threadIdx.x % kTile;
    float sum = 0;
    for (int step = 0; step < kDepth; step += kTile) {
        left[row][column] = in[place() + step], right[row][column] = in[threadIdx.x + step];
        __syncthreads();
        for (int k = 0; k < kTile; k++) sum += left[row][k] * right[k][column];
        __syncthreads();
    }
    out[place()] = sum;
}

__global__ void histogram(float *out, const float *in) { atomicAdd(&out[place() * 7 % kBins], in[place()]); }

int main(int, char **argv) {
    const struct {
        std::string name;
        void (*kernel)(float *, const float *);
        float first; // what a run adds to the first result, or sets it to
    } kernels[] = {{"saxpy", saxpy, 2}, {"stencil", stencil, 4}, {"reduce", reduce, kBlock}, {"multiply", multiply, kDepth}, {"histogram", histogram, 0}};
    const int blocks = atoi(argv[2]) / kBlock, threads = blocks * kBlock;
    const std::vector<float> ones(kBlock, 1);
    float *in, *out, first;
    hipMalloc(&in, (threads + 2 * kBlock) * sizeof *in);
    hipMalloc(&out, threads * sizeof *out);
    for (int i = 0; i < blocks + 2; i++) hipMemcpy(in + i * kBlock, ones.data(), kBlock * sizeof *in, hipMemcpyHostToDevice);
    double best = INFINITY;
    for (auto &k : kernels) {
        for (int run = 0; k.name == argv[1] && run < kRuns; run++) {
            hipMemset(out, 0, threads * sizeof *out);
            hipDeviceSynchronize();
            auto start = std::chrono::steady_clock::now();
            k.kernel<<<blocks, kBlock>>>(out, in);
            hipDeviceSynchronize();
            best = min(best, std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
            hipMemcpy(&first, out, sizeof first, hipMemcpyDeviceToHost);
            if (first != (k.first ? k.first : threads / kBins)) return fprintf(stderr, "wrong result: %g\n", first);
        }
    }
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%.2f %ld\n", best / threads, usage.ru_maxrss);
}
