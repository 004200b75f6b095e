// What real kernels use. The test also runs it respelled, as HIP. It needs two devices.
#include <cassert>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuComplex.h>
#include <cub/cub.cuh>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include "cuda_check.h"

namespace cg = cooperative_groups;

#if !(defined(__CUDA_RUNTIME_H__) && defined(__DRIVER_TYPES_H__)) && !defined(HIP_INCLUDE_HIP_HIP_RUNTIME_H)
#error programs test the include guards
#endif

template <class T> T *managed(size_t count) {
    T *memory;
    OK(cudaMallocManaged(&memory, count * sizeof(T)));
    OK(cudaMemset(memory, 0, count * sizeof(T)));
    return memory;
}

__global__ void add(int *to, int amount) { atomicAdd(to, amount); }

__global__ void narrow(__half *total, __nv_bfloat16 *brain) {
    atomicAdd(total, __float2half(0.5f));
    __half2 pair = __hfma2(__floats2half2_rn(1, 2), __float2half2_rn(3), __floats2half2_rn(0.25f, -7));
    assert(__low2float(pair) == 3.25f && __high2float(pair) == -1);
    assert(__half2float(__shfl_xor_sync(__activemask(), __int2half_rn(threadIdx.x), 1)) == (threadIdx.x ^ 1));
    *brain = __float2bfloat16(257) * __float2bfloat16(3);
}

__global__ void intrinsics(float one) {
    assert(sinpif(one) == 0 && cospif(one / 2) == 0 && cospi(3.0) == -1 && sinpi(-2.5) == -1);
    assert(__fadd_rd(one, 1e-9f) == 1 && __fadd_ru(one, 1e-9f) > 1 && __ddiv_rz(one, 10) < __ddiv_rn(one, 10) && one + 1e-9f == 1);
    assert(__int2float_ru(16777217) == 16777218 && __ull2float_rz(~0ull) < __ull2float_rn(~0ull));
#ifdef __CUDACC__
    assert(__ffs(0) - 1 < 0 && min(__popc(7), -1) == -1);
#endif
    long long before = clock64();
    clock_t between = clock();
    assert(before <= between && between <= clock64());
}

void numbers() {
    intrinsics<<<1, 1>>>(1);
    auto *total = managed<__half>(1);
    auto *brain = managed<__nv_bfloat16>(1);
    narrow<<<2, 64>>>(total, brain);
    OK(cudaDeviceSynchronize());
    CHECK(__half2float(*total) == 64 && __bfloat162float(*brain) == 768);
    for (unsigned short bits = 0; bits < 0x7c00; bits++) { // each value stays, and the middle between two goes to the even one
        float here = __half2float(__ushort_as_half(bits)), next = bits == 0x7bff ? 65536 : __half2float(__ushort_as_half(bits + 1));
        CHECK(here < next && __half_as_ushort(__float2half(-here)) == (bits | 0x8000));
        CHECK(__half_as_ushort(__float2half((here + next) / 2)) == bits + (bits & 1));
        CHECK(__half_as_ushort(__float2half_rz((here + next) / 2)) == bits && __half_as_ushort(__float2half_ru((here + next) / 2)) == bits + 1);
    }
    CHECK(__half2float(__ushort_as_half(1)) == 0x1p-24f && __half2float(__ushort_as_half(0x3c00)) == 1);
    cuDoubleComplex z = cuCdiv(cuCmul(make_cuDoubleComplex(1, 2), make_cuDoubleComplex(3, -1)), make_cuDoubleComplex(0, 5));
    CHECK(cuCreal(z) == 1 && cuCimag(z) == -1 && cuCabsf(make_cuFloatComplex(3, 4)) == 5);
}

__global__ void groups(int *slots, int rounds) {
    cg::grid_group grid = cg::this_grid();
    cg::thread_block block = cg::this_thread_block();
    auto tile = cg::tiled_partition<8>(block);
    int rank = block.thread_rank();
    assert(cg::reduce(tile, rank, cg::plus<int>()) == 64 * int(tile.meta_group_rank()) + 28);
    assert(cg::exclusive_scan(tile, 2) == 2 * (rank % 8) && tile.ballot(rank % 2) == 0xaa);
    if (rank % 4 == 1) {
        cg::coalesced_group active = cg::coalesced_threads();
        assert(active.shfl(rank, active.thread_rank()) == rank && active.shfl(rank % 4, 0) == 1);
    }
    auto odd = cg::binary_partition(tile, rank % 2), third = cg::labeled_partition(tile, rank % 8 / 3);
    assert(odd.meta_group_size() == 2 && odd.meta_group_rank() == rank % 2u && third.meta_group_size() == 3 && third.meta_group_rank() == rank % 8 / 3u);
    for (int round = 1; round <= rounds; round++) {
        slots[grid.thread_rank()] = round;
        grid.sync();
        assert(slots[(grid.thread_rank() + blockDim.x) % grid.size()] == round);
        cg::sync(grid);
    }
}

__global__ void wide_tiles() {
#ifdef __CUDACC__
    __shared__ cg::block_tile_memory<256> memory;
    auto half = cg::tiled_partition<128>(cg::this_thread_block(memory));
    auto quarter = cg::tiled_partition<64>(half);
    int rank = half.thread_rank();
    if (half.meta_group_rank() == 0) assert(cg::reduce(half, rank, cg::plus<int>()) == 127 * 64 && half.any(rank == 99) && !half.all(rank));
    assert(cg::inclusive_scan(half, 1) == rank + 1 && cg::exclusive_scan(quarter, 2) == 2 * (rank % 64));
    assert(quarter.shfl(threadIdx.x, 40) == threadIdx.x / 64 * 64 + 40);
#endif
}

struct Running {
    int sum;
    __device__ int operator()(int total) { return (sum += total) - total; }
};

template <int Threads> __global__ void __launch_bounds__(Threads) algorithms(int *data) {
    using Reduce = cub::BlockReduce<int, Threads>;
    using Scan = cub::BlockScan<int, Threads>;
    using Sort = cub::BlockRadixSort<float, Threads, 2, int>;
    using Load = cub::BlockLoad<int, Threads, 2>;
    __shared__ union {
        typename Reduce::TempStorage reduce;
        typename Scan::TempStorage scan;
        typename Sort::TempStorage sort;
        typename Load::TempStorage load;
    } shared;
    __shared__ typename cub::WarpReduce<int, 16>::TempStorage sums[Threads / 16];
    __shared__ typename cub::WarpScan<int, 16>::TempStorage scans[Threads / 16];
    int t = threadIdx.x, total = Reduce(shared.reduce).Sum(t, 10), before, items[2];
    assert(t != 0 || total == 45);
    __syncthreads();
    Scan(shared.scan).ExclusiveSum(t, before, total);
    assert(before == t * (t - 1) / 2 && total == Threads * (Threads - 1) / 2);
    __syncthreads();
    Load(shared.load).Load(data, items, 2 * Threads - 1, 1);
    __syncthreads();
    Running running{100};
    Scan(shared.scan).InclusiveSum(items, items, running);
    assert(items[0] == 101 + 2 * t && items[1] == 102 + 2 * t);
    __syncthreads();
    float keys[2] = {9.0f - 2 * t, 8.0f - 2 * t};
    Sort(shared.sort).Sort(keys, items);
    assert(keys[0] == 10 - 2 * (Threads - t) && items[0] == 100 + 2 * (Threads - t));
    total = cub::WarpReduce<int, 16>(sums[t / 16]).Sum(t % 16);
    cub::WarpScan<int, 16>(scans[t / 16]).ExclusiveSum(1, before);
    assert((t % 16 || total == 120) && before == t % 16);
}

void library() {
    int *data = managed<int>(256), *out = data + 128, rounds = 3, blocks, threads;
    void *arguments[] = {&data, &rounds};
    const void *address = (const void *)groups;
    OK(cudaLaunchCooperativeKernel(address, 4, 64, arguments, 0, 0));
    wide_tiles<<<3, 256>>>();
    OK(cudaDeviceSynchronize());
    for (int i = 0; i < 128; i++) data[i] = 1;
    OK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, algorithms<64>));
    CHECK(threads == 64);
    algorithms<64><<<1, threads>>>(data);
    OK(cudaDeviceSynchronize());

    size_t bytes = 0;
    void *scratch = managed<char>(1 << 16);
    OK(cub::DeviceScan::ExclusiveSum(nullptr, bytes, data, out, 128));
    CHECK(bytes > 0 && bytes <= 1 << 16);
    OK(cub::DeviceScan::ExclusiveSum(scratch, bytes = 1 << 16, data, out, 128));
    OK(cub::DeviceRadixSort::SortKeysDescending(scratch, bytes, out, data, 128));
    OK(cub::DeviceReduce::Sum(scratch, bytes, data, out, 100));
    OK(cudaDeviceSynchronize());
    CHECK(data[0] == 127 && data[127] == 0 && out[0] == 7750);
}

__global__ void twice(int *value) { *value *= 2; }

void graphs() {
    int *value, *seen;
    cudaStream_t main, side;
    cudaEvent_t fork, join;
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    OK(cudaStreamCreate(&main) || cudaStreamCreate(&side) || cudaEventCreate(&fork) || cudaEventCreate(&join));
    OK(cudaMallocHost(&seen, sizeof *seen) || cudaMallocAsync(&value, sizeof *value, main) || cudaMemsetAsync(value, 0, sizeof *value, main));
    OK(cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal));
    add<<<1, 1, 0, main>>>(value, 1);
    OK(cudaEventRecord(fork, main) || cudaStreamWaitEvent(side, fork, 0));
    twice<<<1, 1, 0, side>>>(value);
    OK(cudaEventRecord(join, side) || cudaStreamWaitEvent(main, join, 0));
    OK(cudaMemcpyAsync(seen, value, sizeof *seen, cudaMemcpyDeviceToHost, main));
    OK(cudaStreamEndCapture(main, &graph) || cudaGraphInstantiateWithFlags(&exec, graph, 0) || cudaGraphDestroy(graph));
    for (int i = 0; i < 3; i++) OK(cudaGraphLaunch(exec, main));
    OK(cudaFreeAsync(value, main) || cudaStreamSynchronize(main));
    CHECK(*seen == 14);

    OK(cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal));
    CHECK(cudaStreamSynchronize(main) == cudaErrorStreamCaptureUnsupported);
    CHECK(cudaStreamEndCapture(main, &graph) == cudaErrorStreamCaptureInvalidated);
    OK(cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal) || cudaEventRecord(fork, main) || cudaStreamWaitEvent(side, fork, 0));
    twice<<<1, 1, 0, side>>>(seen);
    CHECK(cudaStreamEndCapture(main, &graph) == cudaErrorStreamCaptureUnjoined && cudaGetLastError() != cudaSuccess);
}

__global__ void await(int *flag) {
    while (atomicAdd(flag, 0) == 0) {}
}

// Each device has a null stream of its own, and a fill or a copy on the device does not wait for it.
void devices() {
    int count, can, *flag = managed<int>(1), *own;
    OK(cudaGetDeviceCount(&count) || cudaDeviceCanAccessPeer(&can, 0, 1) || cudaMalloc(&own, 2 * sizeof *own));
    CHECK(count == 2 && can && cudaSetDevice(2) == cudaErrorInvalidDevice);
    OK(cudaDeviceEnablePeerAccess(1, 0));
    CHECK(cudaDeviceEnablePeerAccess(1, 0) == cudaErrorPeerAccessAlreadyEnabled && cudaGetLastError() != cudaSuccess);
    await<<<1, 1>>>(flag);
    OK(cudaMemset(own, 1, sizeof *own) || cudaMemcpy(own + 1, own, sizeof *own, cudaMemcpyDeviceToDevice) || cudaSetDevice(1));
    add<<<1, 1>>>(flag, 1);
    OK(cudaDeviceSynchronize() || cudaSetDevice(0) || cudaMemcpy(&count, own + 1, sizeof count, cudaMemcpyDeviceToHost));
    CHECK(count == 0x01010101);
}

__global__ void sample(cudaTextureObject_t texture) {
    assert(tex2D<float>(texture, 1, 0.5f) == 2 && tex2D<float>(texture, 1, 1) == 4 && tex2D<float>(texture, -9, 9) == 5);
}

void textures() {
    const float texels[] = {1, 3, 5, 7};
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource{};
    cudaTextureDesc how{};
    cudaTextureObject_t texture;
    how.filterMode = cudaFilterModeLinear;
    how.addressMode[0] = how.addressMode[1] = cudaAddressModeClamp;
    OK(cudaMallocArray(&resource.res.array.array, &format, 2, 2));
    OK(cudaMemcpy2DToArray(resource.res.array.array, 0, 0, texels, 8, 8, 2, cudaMemcpyHostToDevice));
    float lower[2];
    OK(cudaMemcpyFromArray(lower, resource.res.array.array, 0, 1, sizeof lower, cudaMemcpyDeviceToHost));
    CHECK(lower[0] == 5 && cudaMemcpyToArray(resource.res.array.array, 0, 1, lower, sizeof lower, cudaMemcpyHostToDevice) == cudaSuccess);
    OK(cudaCreateTextureObject(&texture, &resource, &how, nullptr));
    sample<<<1, 1>>>(texture);
    OK(cudaDeviceSynchronize() || cudaDestroyTextureObject(texture) || cudaFreeArray(resource.res.array.array));
}

void volumes() {
    char box[2][2][2] = {{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}}, whole[3][3][3];
    cudaMemcpy3DParms in = {}, out = {};
    in.srcPtr = make_cudaPitchedPtr(box, 2, 2, 2), in.dstPos = make_cudaPos(1, 1, 1), in.extent = make_cudaExtent(2, 2, 2);
    out.dstPtr = make_cudaPitchedPtr(whole, 3, 3, 3), out.extent = make_cudaExtent(3, 3, 3);
    in.kind = cudaMemcpyHostToDevice, out.kind = cudaMemcpyDeviceToHost;
    OK(cudaMalloc3D(&in.dstPtr, out.extent) || cudaMemset3D(in.dstPtr, 9, out.extent));
    out.srcPtr = in.dstPtr;
    OK(cudaMemcpy3DAsync(&in) || cudaMemcpy3D(&out) || cudaFree(in.dstPtr.ptr));
    CHECK(whole[1][1][1] == 1 && whole[2][1][2] == 6 && whole[2][2][2] == 8 && whole[2][0][2] == 9 && whole[0][2][2] == 9);
}

struct Owner {
    int *data = managed<int>(1);
    Owner() = default;
    Owner(const Owner &other) { *data = *other.data; }
    ~Owner() { OK(cudaFree(data)); }
};

template <class... Counts> __global__ void take(Owner owner, int &__restrict__ sum, int (&row)[2], Counts &...counts) {
    atomicAdd(&sum, *owner.data);
    row[1] = 5;
    (++counts, ...);
}

void parameters() {
    Owner owner;
    int *values = managed<int>(4);
    *owner.data = 3;
    take<<<1, 2>>>(owner, values[0], *(int(*)[2])(values + 1), values[3]);
    OK(cudaDeviceSynchronize());
    CHECK(values[0] == 6 && values[2] == 5 && values[3] > 0);
}

__global__ void some_return(int *count) {
    if (threadIdx.x >= 24) return;
    *count = __syncthreads_count(1); // <- early-return
}

__global__ void stray() { __ballot_sync(1, 1); } // <- lane-mask

int main(int argc, char **) {
    if (argc > 1) {
        int *count = managed<int>(1);
        some_return<<<1, 64>>>(count);
        stray<<<1, 2>>>();
        algorithms<64><<<1, 65>>>(nullptr); // <- launch-bounds
        CHECK(cudaGetLastError() != cudaSuccess && cudaDeviceSynchronize() == cudaSuccess && *count == 24);
        return std::puts("ok") < 0;
    }
    nvtxRangePushA("the tests");
    numbers();
    library();
    graphs();
    devices();
    textures();
    volumes();
    parameters();
    nvtxRangePop();
    std::puts("ok");
}
