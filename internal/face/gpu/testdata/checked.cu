// Each kernel is an idiom that -race must let pass. The argument names a mistake to make in one, whose lines are marked.
#include <cooperative_groups.h>
#include <cuda_runtime.h>
#include <cub/cub.cuh>
#ifdef __NVCC__
#include <cuda/atomic>
#endif
#include <mpi.h>

#include "cuda_check.h"
#include <string>
#include <vector>

namespace cg = cooperative_groups;

constexpr int kBlocks = 6, kThreads = 128, kAll = kBlocks * kThreads;

static std::string chosen = "none";
static bool wrong(const char *mistake) { return chosen == mistake; }

template <class T> static T *cleared(size_t count) {
    T *memory;
    OK(cudaMalloc(&memory, count * sizeof(T)));
    OK(cudaMemset(memory, 0, count * sizeof(T)));
    return memory;
}

template <class T> static T fetch(const T *from) {
    T value;
    OK(cudaMemcpy(&value, from, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

__device__ int neighbour(const int *cells, int t) { return cells[(t + 1) % kThreads]; } // <- barrier

__global__ void rotate(int *out, bool first, bool second) {
    __shared__ int ring[kThreads];
    int value = threadIdx.x;
    for (int round = 0; round < 3; round++) {
        ring[threadIdx.x] = value; // <- barrier // <- second-barrier
        if (first) __syncthreads();
        value = neighbour(ring, threadIdx.x); // <- barrier
        if (second) __syncthreads();
    }
    out[blockIdx.x * kThreads + threadIdx.x] = value;
}

__global__ void fold_warp(int *out, bool synchronized) {
    __shared__ int sums[32];
    int t = threadIdx.x;
    sums[t] = t;
    __syncwarp();
    for (int half = 16; half > 0; half /= 2) {
        if (t < half) sums[t] += sums[t + half]; // <- syncwarp
        if (synchronized) __syncwarp();
    }
    if (t == 0) *out = sums[0];
}

// Right on an AMD wave, and on no warp.
__global__ void fold_in_lockstep(int *out) {
    __shared__ int storage[64];
    volatile int *sums = storage;
    int t = threadIdx.x;
    sums[t] = 1, sums[t + 32] = 0;
    for (int half = 16; half > 0; half /= 2) sums[t] = sums[t] + sums[t + half]; // <- lockstep
    if (t == 0) *out = sums[0];
}

__global__ void count(int *total, int how) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < 3 * kAll; i += gridDim.x * blockDim.x) {
        if (how == 0) atomicAdd(total, 1);
        if (how == 1) *total += 1;               // <- update
        if (how == 2) atomicAdd_block(total, 1); // <- scope
    }
}

__device__ unsigned finished;

template <class Word> __global__ void add_up(Word *partial, int *total, int fence) {
    __shared__ bool last;
    if (threadIdx.x == 0) {
        partial[blockIdx.x] = blockIdx.x + 1; // <- fence // <- narrow-fence // <- volatile-fence
        if (fence == 2) __threadfence();
        if (fence == 1) __threadfence_block();
        last = atomicInc(&finished, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (last && threadIdx.x < gridDim.x) atomicAdd(total, partial[threadIdx.x]); // <- fence
    if (last && threadIdx.x == 0) finished = 0;
}

// All threads store, and one fences for them.
__global__ void pass_along(int *cells, volatile int *turn, bool barrier) {
    if (threadIdx.x == 0) while (*turn != int(blockIdx.x)) {}
    __syncthreads();
    cells[kThreads * (blockIdx.x + 1) + threadIdx.x] = cells[kThreads * blockIdx.x + kThreads - 1 - threadIdx.x] + 1; // <- early-flag
    if (barrier) __syncthreads();
    if (threadIdx.x == 0) __threadfence(), *turn = blockIdx.x + 1;
}

__global__ void locked(int *lock, int *total, bool fenced) {
    for (bool done = threadIdx.x % 16; !done;) {
        if (atomicCAS(lock, 0, 1) != 0) continue;
        *total += 1; // <- lock
        if (fenced) __threadfence();
        atomicExch(lock, 0);
        done = true;
    }
}

__global__ void raise_flags(int *found, volatile int *also, bool same) {
    __shared__ bool any;
    if (threadIdx.x == 0) any = false;
    __syncthreads();
    if (threadIdx.x % 3 == 0) any = true, *also = 1;
    __syncthreads();
    if (any) *found = same ? 1 : threadIdx.x; // <- flags
}

__global__ void peek_first(unsigned *largest, unsigned long long *sum) {
    unsigned value = blockIdx.x * kThreads + threadIdx.x;
    if (value > *largest) atomicMax(largest, value);
    for (unsigned long long seen = *sum, old; (old = atomicCAS(sum, seen, seen + 2)) != seen;) seen = old;
}

__global__ void relay_between_warps(int *out) {
    __shared__ int mail[4];
    __shared__ volatile int ready[4];
    int warp = threadIdx.x / warpSize, other = warp ^ 1;
    if (threadIdx.x < 4) ready[threadIdx.x] = 0;
    __syncthreads();
    if (threadIdx.x % warpSize == 0) {
        mail[warp] = warp + 1;
        __threadfence_block();
        ready[warp] = 1;
        while (!ready[other]) {}
        atomicAdd(out, mail[other]);
    }
}

__global__ void in_two_phases(int *cells, int *out, bool synchronized) {
    int i = blockIdx.x * kThreads + threadIdx.x;
    cells[i] = i; // <- grid
    if (synchronized) cg::this_grid().sync();
    out[i] = cells[kAll - 1 - i];
}

struct Padded {
    char set;
    double never;
};

// Copies of unset bytes, by words, by structs, by way of the stack and by a shuffle.
__global__ void only_copy(const float *unset, float *out, const Padded *in, Padded *copies) {
    __shared__ float tile[kThreads];
    int t = threadIdx.x;
    tile[t] = unset[t];
    __syncthreads();
    out[t] = __shfl_xor_sync(__activemask(), tile[kThreads - 1 - t], 1);
    Padded own = in[t];
    own.set = 1;
    copies[t] = own;
}

__global__ void scale(float *cells) { cells[threadIdx.x] *= 2; } // <- unset // <- copied-unset // <- moved-unset // <- null

__global__ void histogram(int *out, int clear) {
    extern __shared__ int bins[];
    if (int(threadIdx.x) < clear) bins[threadIdx.x] = 0; // <- dynamic
    __syncthreads();
    atomicAdd(&bins[threadIdx.x % 8], 1); // <- shared-unset
    __syncthreads();
    if (threadIdx.x == 0) *out = bins[7];
}

__global__ void store_at(char *bytes, long index) {
    __shared__ short small[3];
    if (!bytes) small[index] = 1; // <- shared-past
    else bytes[index] = 1;        // <- past // <- before // <- far // <- freed // <- host // <- stack // <- variable-past // <- host-variable
    __syncthreads();
    if (!bytes) printf("%d\n", small[0]);
}

__global__ void use_own_heap(int *out, int index) {
    int *own = static_cast<int *>(malloc(4 * sizeof(int)));
    own[index] = 5; // <- own-heap
    __syncthreads();
    out[threadIdx.x] = own[index];
    free(own);
}

__global__ void produce(int *cells) { cells[threadIdx.x] = 1; } // <- event // <- mpi // <- host-reads // <- fill // <- copy // <- free

__global__ void consume(const int *cells, int *out) { out[threadIdx.x] = cells[threadIdx.x]; } // <- event // <- host-writes // <- irecv

// Two streams and the host hand data round while they all run.
__global__ void serve(volatile int *flags, int *data, int me, bool fenced) {
    while (flags[me] == 0) {}
    data[me + 1] = data[me] + 1; // <- system-fence
    fenced ? __threadfence_system() : __threadfence();
    flags[me + 1] = 1;
}

__global__ void count_everywhere(int *total) { atomicAdd_system(total, 1); }

__global__ void read_tally(int *out, bool synchronized) {
    __shared__ int tally;
    if (threadIdx.x == 0) tally = 0;
    __syncthreads();
    atomicAdd(&tally, 1); // <- early-tally
    if (synchronized) __syncthreads();
    if (threadIdx.x == kThreads - 1) *out = tally; // <- early-tally
}

// Long enough for the checker to forget its history, both before the store and after it.
__global__ void agree_for_long(int *flag, const int *same, int *out) {
    int sum = 0;
    for (int round = 0; round < 270000; round++) {
        __syncthreads();
        *flag = 1;
        sum += *same;
    }
    out[threadIdx.x] = sum;
}

struct Row {
    double cells[5];
};

__global__ void store_row(Row *to, const Row *rows, bool same) { *to = rows[same ? 0 : threadIdx.x]; } // <- rows

__global__ void number_rows(Row *rows) { rows[threadIdx.x].cells[2] = threadIdx.x; }

struct Point {
    float x, y, z;
};

__device__ Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }

__global__ void add_points(Point *points) { points[threadIdx.x + 2] = points[0] + points[1]; } // <- by-value

namespace tables {
__device__ char first[13], second[13] = {1};
__managed__ char managed[13];
} // namespace tables

__device__ int limits[kThreads];

__global__ void use_limits(int *out) { out[threadIdx.x] = limits[threadIdx.x]; } // <- symbol

#ifdef __NVCC__
template <cuda::thread_scope Scope> __global__ void tick(cuda::atomic<int, Scope> *ticks) { ++*ticks; } // <- typed-scope
#endif

static void check_libraries() {
    int *cells = cleared<int>(kThreads), *out = cleared<int>(1);
#ifdef __NVCC__
    if (wrong("typed-scope")) tick<<<2, 32>>>((cuda::atomic<int, cuda::thread_scope_block> *)out);
    tick<<<1, kThreads>>>((cuda::atomic<int, cuda::thread_scope_block> *)out);
    tick<<<2, kThreads>>>((cuda::atomic<int, cuda::thread_scope_device> *)out);
    CHECK(!wrong("none") || fetch(out) == 3 * kThreads);
#endif
    cudaStream_t other;
    OK(cudaStreamCreate(&other));
    OK(cudaDeviceSynchronize());
    produce<<<1, kThreads, 0, other>>>(cells);
    size_t bytes = 1;
    OK(cub::DeviceReduce::Sum(cleared<char>(bytes), bytes, cells, out, kThreads, other));
    OK(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    if (!wrong("library")) OK(cudaDeviceSynchronize());
    OK(cub::DeviceReduce::Sum(out, bytes, cells, cells, kThreads, other)); // <- library
    OK(cudaDeviceSynchronize());
}

static void check_structs_and_variables() {
    int *out = cleared<int>(kThreads);
    read_tally<<<1, kThreads>>>(out, !wrong("early-tally"));
    if (wrong("none")) agree_for_long<<<1, 2>>>(out + 2, out + 2, out);
    Row *rows = cleared<Row>(5);
    number_rows<<<1, 4>>>(rows);
    store_row<<<2, 3>>>(rows + 4, rows + 1, !wrong("rows"));
    add_points<<<1, wrong("by-value") ? 5 : 4>>>(cleared<Point>(6));

    static char of_host[13];
    char *first, *second;
    OK(cudaGetSymbolAddress((void **)&first, tables::first));
    OK(cudaGetSymbolAddress((void **)&second, tables::second));
    store_at<<<1, 1>>>(first, wrong("variable-past") ? 13 : 12);
    store_at<<<1, 1>>>(second, wrong("set-variable-past") ? 40 : 12);
    store_at<<<1, 1>>>(wrong("host-variable") ? of_host : tables::managed, 12);
    if (wrong("null")) scale<<<1, 1>>>(nullptr);

    cudaStream_t first_stream, second_stream;
    OK(cudaStreamCreate(&first_stream));
    OK(cudaStreamCreate(&second_stream));
    OK(cudaMemcpyToSymbolAsync(limits, cleared<int>(kThreads), sizeof limits, 0, cudaMemcpyDeviceToDevice, first_stream)); // <- symbol
    use_limits<<<1, kThreads, 0, wrong("symbol") ? second_stream : first_stream>>>(out);
    OK(cudaDeviceSynchronize());
}

static void check_threads() {
    int *out = cleared<int>(kAll), *cells = cleared<int>(kAll + kThreads), *words = cleared<int>(16);
    rotate<<<kBlocks, kThreads>>>(out, !wrong("barrier"), !wrong("second-barrier"));
    fold_warp<<<1, 32>>>(out, !wrong("syncwarp"));
    if (wrong("lockstep")) fold_in_lockstep<<<1, 32>>>(out);
    count<<<kBlocks, kThreads>>>(&words[0], wrong("update") ? 1 : wrong("scope") ? 2 : 0);
    count<<<1, kThreads>>>(&words[0], 2);
    add_up<<<kBlocks, kThreads>>>(out, &words[1], wrong("fence") ? 0 : wrong("narrow-fence") ? 1 : 2);
    add_up<volatile int><<<kBlocks, kThreads>>>(out, &words[1], wrong("volatile-fence") ? 0 : 2);
    pass_along<<<kBlocks, kThreads>>>(cells, &words[2], !wrong("early-flag"));
    locked<<<kBlocks, kThreads>>>(&words[3], &words[4], !wrong("lock"));
    raise_flags<<<kBlocks, kThreads>>>(&words[5], &words[6], !wrong("flags"));
    peek_first<<<kBlocks, kThreads>>>((unsigned *)&words[7], (unsigned long long *)&words[8]);
    relay_between_warps<<<1, kThreads>>>(&words[10]);
    CHECK(!wrong("none") || (fetch(&words[0]) == 6 * kAll && fetch(&words[1]) == 42 && fetch(&cells[kAll]) == kBlocks && fetch(&words[4]) == kAll / 16));
    bool synchronized = !wrong("grid");
    void *arguments[] = {&cells, &out, &synchronized};
    OK(cudaLaunchCooperativeKernel((void *)in_two_phases, kBlocks, kThreads, arguments, 0, nullptr));
    OK(cudaDeviceSynchronize());
}

static void check_memory() {
    float *unset, *copied, *set = cleared<float>(kThreads);
    Padded *padded;
    OK(cudaMalloc(&unset, kThreads * sizeof *unset));
    OK(cudaMalloc(&copied, kThreads * sizeof *copied));
    OK(cudaMalloc(&padded, 2 * kThreads * sizeof *padded));
    only_copy<<<1, kThreads>>>(unset, copied, padded, padded + kThreads);
    if (wrong("moved-unset")) OK(cudaMemcpy(set, unset, kThreads * sizeof *set, cudaMemcpyDeviceToDevice));
    scale<<<1, kThreads>>>(wrong("unset") ? unset : wrong("copied-unset") ? copied : set);
    int *out = cleared<int>(kThreads);
    histogram<<<1, kThreads, (wrong("dynamic") ? 7 : 8) * sizeof(int)>>>(out, wrong("shared-unset") ? 7 : 8);

    char *bytes = cleared<char>(13), *gone = cleared<char>(13), on_stack[13];
    std::vector<char> on_host(13);
    OK(cudaFree(gone));
    cleared<char>(13);
    long index = wrong("past") ? 13 : wrong("before") ? -1 : wrong("far") ? 5000 : wrong("shared-past") ? 3 : 12;
    store_at<<<1, 1>>>(wrong("freed") ? gone : wrong("host") ? on_host.data() : wrong("stack") ? on_stack : wrong("shared-past") ? nullptr : bytes, index);
    use_own_heap<<<1, 4>>>(out, wrong("own-heap") ? 4 : 3);
    OK(cudaDeviceSynchronize());
}

static void check_streams() {
    int *cells = cleared<int>(kThreads), *out = cleared<int>(kThreads), *pinned, *pooled, received[kThreads];
    const size_t bytes = kThreads * sizeof(int);
    cudaStream_t first, second;
    cudaEvent_t event;
    OK(cudaMallocHost((void **)&pinned, bytes));
    OK(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking));
    OK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
    OK(cudaEventCreate(&event));
    OK(cudaDeviceSynchronize());
    auto join = [&](cudaStream_t from, cudaStream_t to, const char *mistake) {
        OK(cudaEventRecord(event, from));
        if (!wrong(mistake)) OK(cudaStreamWaitEvent(to, event, 0));
    };
    auto await = [&](cudaStream_t stream, const char *mistake) {
        if (!wrong(mistake)) OK(cudaStreamSynchronize(stream));
    };

    OK(cudaMemset(cells, 0, bytes)); // <- fill
    await(nullptr, "fill");
    for (int round = 0; round < 3; round++) {
        produce<<<1, kThreads, 0, first>>>(cells);
        join(first, second, "event");
        consume<<<1, kThreads, 0, second>>>(cells, out);
        join(second, first, "");
    }
    produce<<<1, kThreads, 0, first>>>(cells);
    join(first, second, "copy");
    OK(cudaMemcpyAsync(pinned, cells, bytes, cudaMemcpyDeviceToHost, second)); // <- copy // <- async
    await(second, "async");
    received[0] = pinned[5]; // <- async
    OK(cudaDeviceSynchronize());

    produce<<<1, kThreads, 0, first>>>(pinned);
    await(first, "host-reads");
    received[1] = pinned[7]; // <- host-reads
    consume<<<1, kThreads, 0, first>>>(pinned, out);
    await(first, "host-writes");
    pinned[9] = received[0] + received[1]; // <- host-writes
    OK(cudaDeviceSynchronize());

    produce<<<1, kThreads, 0, first>>>(cells);
    await(first, "mpi");
    MPI_Request request;
    MPI_Irecv(out, kThreads, MPI_INT, 0, 0, MPI_COMM_SELF, &request); // <- irecv
    MPI_Send(cells, kThreads, MPI_INT, 0, 0, MPI_COMM_SELF);          // <- mpi
    if (!wrong("irecv")) MPI_Wait(&request, MPI_STATUS_IGNORE);
    consume<<<1, kThreads, 0, second>>>(out, pinned);
    OK(cudaDeviceSynchronize());
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    OK(cudaMallocAsync((void **)&pooled, bytes, first));
    produce<<<1, kThreads, 0, first>>>(pooled);
    join(first, second, "free");
    OK(cudaFreeAsync(pooled, second)); // <- free
    OK(cudaDeviceSynchronize());

    volatile int *flags = pinned;
    int *data = pinned + 8;
    std::fill_n(pinned, 16, 0);
    serve<<<1, 1, 0, second>>>(flags, data, 1, !wrong("system-fence"));
    serve<<<1, 1, 0, first>>>(flags, data, 0, true);
    data[0] = 40;
    flags[0] = 1;
    while (flags[2] == 0) cudaStreamQuery(first);
    CHECK(data[2] == 42); // <- system-fence
    OK(cudaDeviceSynchronize());

    count_everywhere<<<1, kThreads, 0, first>>>(data);
    __sync_fetch_and_add(data, 1);
    for (int seen = *data; !__sync_bool_compare_and_swap(data, seen, seen + 1);) seen = *data;
    OK(cudaDeviceSynchronize());
    CHECK(*data == 42 + kThreads);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    if (argc > 1) chosen = argv[1];
    check_threads();
    check_memory();
    check_streams();
    check_structs_and_variables();
    check_libraries();
    MPI_Finalize();
    puts("ok");
}
