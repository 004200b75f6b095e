// What a kernel's threads cost, beside a plain loop in the same run, and the memory of resident blocks.
//
//     simrun -pes 8 bench/gpu/kernels.hip
//
// PE 0 takes the times, each the best of several runs, while the others sleep. Then all PEs run at once.
#include <hip/hip_runtime.h>
#include <mpi.h>

#include <chrono>
#include <fstream>
#include <string>
#include <unistd.h>
#include <vector>

constexpr int kElements = 1 << 22, kRuns = 7, kBarriers = 16, kResidentBlocks = 64, kLargestBlock = 1024;

static void require(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "wrong result: %s\n", what);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

[[gnu::noinline]] static void add_loop(float *y, const float *x, float a) {
    for (int i = 0; i < kElements; i++) y[i] += a * x[i];
}

__global__ void add_kernel(float *y, const float *x, float a) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] += a * x[i];
}

// Passes values round the block, one place for each barrier.
__global__ void rotate(int *out) {
    __shared__ int ring[2][kLargestBlock];
    int value = threadIdx.x, next = (threadIdx.x + 1) % blockDim.x;
    for (int round = 0; round < kBarriers; round++) {
        ring[round % 2][threadIdx.x] = value;
        __syncthreads();
        value = ring[round % 2][next];
    }
    out[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

// No block can end before all have started, so every thread is resident at once.
__global__ void meet(int *arrived, int *passed) {
    __syncthreads();
    if (threadIdx.x == 0) {
        atomicAdd(arrived, 1);
        while (atomicAdd(arrived, 0) < int(gridDim.x)) {}
    }
    __syncthreads();
    atomicAdd(passed, 1);
}

template <class Work> static double best_nanoseconds(Work work) {
    double best = INFINITY;
    for (int run = 0; run < kRuns; run++) {
        auto start = std::chrono::steady_clock::now();
        work();
        require(hipDeviceSynchronize() == hipSuccess && hipGetLastError() == hipSuccess, "launch");
        best = min(best, std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
    }
    return best;
}

template <class T> static T *filled(size_t count, T value) {
    T *memory;
    require(hipMallocManaged(&memory, count * sizeof(T)) == hipSuccess, "allocation");
    std::fill_n(memory, count, value);
    return memory;
}

static void time_threads() {
    float *x = filled(kElements, 1.f), *y = filled(kElements, 0.f);
    int *out = filled(kElements / 16, 0), runs = kRuns;
    double loop = best_nanoseconds([&] { add_loop(y, x, 1); }) / kElements;
    printf("plain loop                          %6.2f ns an element\n", loop);
    for (int block : {64, 256, 1024}) {
        double thread = best_nanoseconds([&] { add_kernel<<<kElements / block, block>>>(y, x, 1); }) / kElements;
        runs += kRuns;
        require(std::count(y, y + kElements, float(runs)) == kElements, "sums");
        printf("no barrier, blocks of %4d          %6.2f ns a thread (%.1f times the loop; target 10 ns)\n", block, thread, thread / loop);
    }
    for (int block : {64, 256, 1024}) {
        int threads = kElements / 16;
        double barrier = best_nanoseconds([&] { rotate<<<threads / block, block>>>(out); }) / threads / kBarriers;
        for (int i = 0; i < threads; i++) require(out[i] == (i + kBarriers) % block, "rotation");
        printf("%d barriers, blocks of %4d         %6.2f ns a thread and barrier (%.1f times the loop; target 50 ns)\n",
               kBarriers, block, barrier, barrier / loop);
    }
    constexpr int kLaunches = 200;
    double launch = best_nanoseconds([&] {
        for (int i = 0; i < kLaunches; i++) {
            add_kernel<<<1, 1>>>(y, x, 1);
            require(hipDeviceSynchronize() == hipSuccess, "launch");
        }
    });
    printf("launch and synchronize              %6.2f us\n", launch / kLaunches / 1000);
    for (void *memory : {(void *)x, (void *)y, (void *)out}) require(hipFree(memory) == hipSuccess, "free");
}

// Peak resident memory and page tables.
static long peak_kibibytes(pid_t process) {
    std::ifstream status("/proc/" + std::to_string(process) + "/status");
    long total = 0, value;
    for (std::string word; status >> word;)
        if ((word == "VmHWM:" || word == "VmPTE:") && status >> value) total += value;
    return total;
}

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0) time_threads();
    MPI_Barrier(MPI_COMM_WORLD);

    int *counts = filled(2, 0);
    meet<<<kResidentBlocks, kLargestBlock>>>(&counts[0], &counts[1]);
    require(hipDeviceSynchronize() == hipSuccess && counts[1] == kResidentBlocks * kLargestBlock, "resident blocks");
    long own = peak_kibibytes(getpid()) + (rank == 0 ? peak_kibibytes(getppid()) : 0), all;
    MPI_Reduce(&own, &all, 1, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%d PEs, %d resident blocks of %d   %6ld MiB in all, the launcher included (target 2048 MiB for 8 PEs)\n",
               size, kResidentBlocks, kLargestBlock, all / 1024);
    MPI_Finalize();
}
