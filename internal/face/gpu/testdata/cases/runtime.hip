// Memory, streams, events and errors, and kernels that wait for blocks, streams and the host.
// pes: 2
// expect: ok
#include <hip/hip_runtime.h>
#include <mpi.h>

#include "../check.h"
#include <unistd.h>
#include <vector>

__global__ void append(int *number, int digit) { *number = 10 * *number + digit; }

__global__ void await(volatile int *flag) {
    while (!*flag) {}
}

// Every block keeps its shared memory and its locals while the others run.
__global__ void grid_barrier(int *arrived, int *good) {
    __shared__ int mine[64];
    extern __shared__ int dynamic[];
    int local = 1000 * blockIdx.x + threadIdx.x;
    mine[threadIdx.x] = local;
    dynamic[threadIdx.x] = -local;
    for (int round = 1; round <= 3; round++) {
        __syncthreads();
        if (threadIdx.x == 0) {
            atomicAdd(arrived, 1);
            while (atomicAdd(arrived, 0) < round * int(gridDim.x)) {}
        }
    }
    __syncthreads();
    if (mine[threadIdx.x] == local && dynamic[threadIdx.x] == -local) atomicAdd(good, 1);
}

__global__ void locked_count(int *lock, int *count) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    int before = *count;
    __threadfence();
    *count = before + 1;
    atomicExch(lock, 0);
}

// Neither loop is a deadlock, though both read a flag that never changes.
__global__ void bounded_spins(int *never, int *counter) {
    for (int tries = 0; tries < 300000 && !atomicAdd(never, 0); tries++) {}
    while (!atomicAdd(never, 0) && ++*counter < 300000) {}
}

// Some of what these loops read is plain memory, which the host changes only after they have gone to sleep.
__global__ void partly_plain(int *never, int *plain) {
    while (!atomicAdd(never, 0) && !*plain) {}
}

__global__ void plain_and_atomic(int *plain, int *passed_on) {
    if (blockIdx.x == 0) {
        while (!*plain) __threadfence_system();
        atomicExch(passed_on, 1);
    }
    while (!atomicAdd(passed_on, 0)) {}
}

static void plain_flags() {
    int *words = managed<int>(4);
    partly_plain<<<1, 1>>>(&words[0], &words[1]);
    usleep(200000);
    words[1] = 1;
    OK(hipDeviceSynchronize());
    plain_and_atomic<<<2, 1>>>(&words[2], &words[3]);
    usleep(200000);
    words[2] = 1;
    while (hipStreamQuery(0) == hipErrorNotReady) {}
}

static void errors() {
    int *memory = managed<int>(1), count;
    auto launched = [&](dim3 grid, dim3 block, size_t shared) {
        append<<<grid, block, shared>>>(memory, 0);
        return hipGetLastError();
    };
    CHECK(launched(1, 1025, 0) == hipErrorInvalidConfiguration && hipGetLastError() == hipSuccess);
    CHECK(launched(1, dim3(32, 32, 2), 0) == hipErrorInvalidConfiguration);
    CHECK(launched(0, 1, 0) == hipErrorInvalidConfiguration);
    CHECK(launched(1 << 30, 1024, 0) == hipErrorInvalidConfiguration);
    CHECK(launched(1, 1, 65537) == hipErrorInvalidValue && launched(1, 1024, 65536) == hipSuccess);

    size_t before, after, total;
    void *large;
    OK(hipMemGetInfo(&before, &total));
    CHECK(hipMalloc(&large, before + 1) == hipErrorOutOfMemory && !large && hipMalloc(&large, SIZE_MAX) == hipErrorOutOfMemory);
    OK(hipMalloc(&large, 1 << 30));
    OK(hipMemGetInfo(&after, &total));
    CHECK(before - after == 1 << 30);
    OK(hipFree(large));
    CHECK(hipFree(large) == hipErrorInvalidValue && hipMemcpy(memory, &total, 8, hipMemcpyHostToDevice) == hipErrorInvalidValue);
    CHECK(hipGetDeviceCount(&count) == hipSuccess && count == 2 && hipSetDevice(2) == hipErrorInvalidDevice);
    CHECK(hipPeekAtLastError() == hipErrorInvalidDevice && !strcmp(hipGetErrorName(hipGetLastError()), "hipErrorInvalidDevice"));
    CHECK(hipStreamSynchronize((hipStream_t)&count) == hipErrorInvalidHandle && hipEventCreate(nullptr) == hipErrorInvalidValue);
}

static void streams_and_events() {
    int *number = managed<int>(1), *flag = managed<int>(1);
    hipStream_t blocking, free_running;
    hipEvent_t start, stop;
    float milliseconds;
    OK(hipStreamCreate(&blocking));
    OK(hipStreamCreateWithFlags(&free_running, hipStreamNonBlocking));
    OK(hipEventCreate(&start));
    OK(hipEventCreate(&stop));

    OK(hipEventRecord(start, blocking));
    await<<<1, 1, 0, blocking>>>(flag);
    append<<<1, 1, 0, blocking>>>(number, 2);
    append<<<1, 1>>>(number, 3);
    OK(hipEventRecord(stop));
    append<<<1, 1, 0, free_running>>>(number, 1);
    OK(hipStreamSynchronize(free_running));
    CHECK(*number == 1 && hipStreamQuery(blocking) == hipErrorNotReady && hipEventQuery(stop) == hipErrorNotReady);
    CHECK(hipEventElapsedTime(&milliseconds, start, stop) == hipErrorNotReady);
    OK(hipStreamWaitEvent(free_running, stop, 0));
    OK(hipLaunchHostFunc(free_running, [](void *number) { *(int *)number += 1000; }, number));
    usleep(200000); // a sleeping host is no deadlock
    __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
    OK(hipStreamSynchronize(free_running));
    OK(hipEventElapsedTime(&milliseconds, start, stop));
    CHECK(*number == 1123 && milliseconds >= 200);
    OK(hipStreamDestroy(blocking));
    CHECK(hipStreamDestroy(blocking) == hipErrorInvalidHandle);
}

static void copies() {
    int rank, *sent, *received, *pinned;
    std::vector<int> pageable(6, 5);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    OK(hipMalloc(&sent, 6 * sizeof(int)));
    OK(hipMalloc(&received, 6 * sizeof(int)));
    OK(hipHostMalloc(&pinned, 6 * sizeof(int)));
    OK(hipMemcpyAsync(sent, pageable.data(), 6 * sizeof(int), hipMemcpyHostToDevice));
    pageable.assign(6, 0);
    OK(hipMemsetD32Async(sent + 3, rank, 3));
    OK(hipStreamSynchronize(0));
    MPI_Sendrecv(sent, 6, MPI_INT, 1 - rank, 0, received, 6, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    OK(hipMemcpy2DAsync(pinned, sizeof(int), received, 3 * sizeof(int), sizeof(int), 2, hipMemcpyDeviceToHost));
    OK(hipMemcpyAsync(pageable.data(), received, 6 * sizeof(int), hipMemcpyDeviceToHost));
    CHECK(pageable[2] == 5 && pageable[5] == 1 - rank && pinned[0] == 5 && pinned[1] == 1 - rank);
    hipPointerAttribute_t attributes;
    CHECK(hipPointerGetAttributes(&attributes, sent + 5) == hipSuccess && attributes.type == hipMemoryTypeDevice);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    errors();
    streams_and_events();
    copies();
    plain_flags();

    int *words = managed<int>(6);
    grid_barrier<<<37, 64, 64 * sizeof(int)>>>(&words[0], &words[1]);
    locked_count<<<3, 70>>>(&words[2], &words[3]);
    bounded_spins<<<1, 1>>>(&words[4], &words[5]);
    OK(hipDeviceSynchronize());
    CHECK(words[1] == 37 * 64 && words[3] == 210 && words[5] == 300000);
    MPI_Finalize();
    std::puts("ok");
}
