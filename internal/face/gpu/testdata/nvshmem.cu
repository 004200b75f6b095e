// NVSHMEM, for 4 PEs. The argument is a way to start, or a mistake, whose line is marked with it.
#include <cassert>
#include <cuda.h>
#include <cuda_fp8.h>
#include <mpi.h>
#include <nvshmem.h>
#include <nvshmemx.h>
#include <string>

#include "cuda_check.h"

constexpr int threads = 64;

struct Heap {
    int out[threads], in[threads], gathered[4], counter;
    uint64_t arrived, flags[4];
    __nv_bfloat16 brain[2];
    __half half[2];
};

__global__ void exchange(Heap *h) {
    int me = nvshmem_my_pe(), pes = nvshmem_n_pes(), next = (me + 1) % pes, t = threadIdx.x, first = t / warpSize * warpSize;
    h->out[t] = 100 * me + t;
    __syncwarp();
    nvshmemx_int_put_signal_nbi_warp(h->in + first, h->out + first, warpSize, &h->arrived, 1, NVSHMEM_SIGNAL_ADD, next);
    assert(nvshmem_signal_wait_until(&h->arrived, NVSHMEM_CMP_GE, 2) == 2 && h->in[t] == 100 * ((me + pes - 1) % pes) + t);
    nvshmemx_int_fcollect_block(NVSHMEM_TEAM_WORLD, h->gathered, h->out, 1);
    assert(h->gathered[t % pes] == 100 * (t % pes) && nvshmem_int_g(h->out + t, next) == 100 * next + t);
    nvshmem_int_atomic_add(&h->counter, 1, 0);
    if (t < pes) nvshmemx_signal_op(h->flags + me, 1, NVSHMEM_SIGNAL_SET, t);
    while (!nvshmem_uint64_test_all(h->flags, pes, nullptr, NVSHMEM_CMP_EQ, 1)) {}
    if (t == 0) h->brain[0] = me + 0.5f, h->half[0] = me + 0.5f;
    nvshmemx_barrier_all_block();
}

__global__ void put(int *to, int pe) { nvshmem_int_p(to, 7, pe); } // <- not-symmetric

__global__ void await(uint64_t *signal) { nvshmem_signal_wait_until(signal, NVSHMEM_CMP_EQ, 1); } // <- wait

void start(const std::string &how) {
    nvshmemx_init_attr_t attributes = NVSHMEMX_INIT_ATTR_INITIALIZER;
    nvshmemx_uniqueid_t id = NVSHMEMX_UNIQUEID_INITIALIZER;
    MPI_Comm world = MPI_COMM_WORLD;
    int rank;
    if (how != "mpi" && how != "id") return nvshmem_init();
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(world, &rank);
    attributes.mpi_comm = &world;
    if (how == "mpi") return (void)nvshmemx_init_attr(NVSHMEMX_INIT_WITH_MPI_COMM, &attributes);
    if (rank == 1) OK(nvshmemx_get_uniqueid(&id));
    MPI_Bcast(&id, sizeof id, MPI_BYTE, 1, world);
    OK(nvshmemx_set_attr_uniqueid_args(3 - rank, 4, &id, &attributes) || nvshmemx_init_attr(NVSHMEMX_INIT_WITH_UNIQUEID, &attributes));
    CHECK(nvshmem_my_pe() == 3 - rank);
}

// A mapping and its symmetric address show the same bytes, and the mapping keeps them.
void lend(int me) {
    CUmemAllocationProp properties{CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, {CU_MEM_LOCATION_TYPE_DEVICE, me}};
    CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle pages;
    CUdeviceptr own;
    size_t bytes;
    int seen[2];
    OK(cuMemGetAllocationGranularity(&bytes, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM) || cuMemCreate(&pages, bytes, &properties, 0));
    OK(cuMemAddressReserve(&own, bytes, 0, 0, 0) || cuMemMap(own, bytes, 0, pages, 0) || cuMemSetAccess(own, bytes, &access, 1));
    OK(cuMemcpyHtoD(own, &me, sizeof me));
    int *symmetric = (int *)nvshmemx_buffer_register_symmetric((void *)own, bytes, 0);
    nvshmem_int_put(symmetric + 1, (int *)own, 1, me ^ 1);
    nvshmem_barrier_all();
    OK(nvshmemx_buffer_unregister_symmetric(symmetric, bytes) || cuMemcpyDtoH(seen, own, sizeof seen));
    CHECK(seen[0] == me && seen[1] == (me ^ 1));
    OK(cuMemUnmap(own, bytes) || cuMemAddressFree(own, bytes) || cuMemRelease(pages));
}

void correct(Heap *h, cudaStream_t stream, int me) {
    void *arguments[] = {&h};
    nvshmem_team_t row, column;
    OK(nvshmem_team_split_2d(NVSHMEM_TEAM_WORLD, 2, nullptr, 0, &row, nullptr, 0, &column));
    CHECK(nvshmem_team_my_pe(row) == me % 2 && nvshmem_team_translate_pe(column, 1, NVSHMEM_TEAM_WORLD) == 2 + me % 2);
    OK(nvshmemx_collective_launch((const void *)exchange, 1, threads, arguments, 0, stream));
    nvshmemx_bfloat16_sum_reduce_on_stream(NVSHMEM_TEAM_WORLD, h->brain + 1, h->brain, 1, stream);
    nvshmemx_half_max_reduce_on_stream(row, h->half + 1, h->half, 1, stream);
    nvshmemx_int_broadcast_on_stream(column, h->in, h->out, 1, 1, stream);
    nvshmemx_int_sum_reducescatter_on_stream(NVSHMEM_TEAM_WORLD, h->in + 1, h->out, 1, stream);
    nvshmemx_int_iput_on_stream(h->in + 2, h->out, 2, 3, 2, me ^ 1, stream);
    nvshmemx_barrier_all_on_stream(stream);
    Heap seen;
    OK(cudaMemcpyAsync(&seen, h, sizeof seen, cudaMemcpyDeviceToHost, stream) || cudaStreamSynchronize(stream));
    CHECK(float(seen.brain[1]) == 8 && float(seen.half[1]) == (me | 1) + 0.5f && seen.counter == (me ? 0 : 4 * threads));
    CHECK(seen.in[0] == 100 * (2 + me % 2) && seen.in[1] == 600 + 4 * me && seen.in[4] == 100 * (me ^ 1) + 3);
    CHECK(float(__nv_fp8_e4m3(seen.half[1])) == (me | 1) + 0.5f && float(__nv_fp8_e4m3(1e9f)) == 448 && float(__nv_fp8_e5m2(-4.5f)) == -4);
    nvshmem_team_destroy(row);
    nvshmem_team_destroy(column);
    lend(me);
}

int main(int, char **argv) {
    std::string how = argv[1];
    start(how);
    int me = nvshmem_my_pe(), *own, seen;
    cudaStream_t stream;
    OK(cudaSetDevice(nvshmem_team_my_pe(NVSHMEMX_TEAM_NODE)) || cudaStreamCreate(&stream) || cudaMalloc(&own, sizeof *own));
    Heap *h = (Heap *)nvshmem_calloc(1, sizeof *h);
    if (how == "alone" || how == "mpi" || how == "id") correct(h, stream, me);
    if (how == "not-symmetric") put<<<1, 1>>>(own, me ^ 1);
    if (how == "wait") await<<<1, 1>>>(&h->arrived);
    if (how == "stream" && me > 0) nvshmemx_barrier_all_on_stream(stream); // <- stream
    if (how == "host") h->counter = 1; // <- host
    if (how == "own" || how == "unordered") {
        int *to = how == "own" ? own : h->in;
        put<<<1, 1>>>(to, how == "own" ? me : me ^ 1);
        OK(cudaMemcpy(&seen, to, sizeof seen, cudaMemcpyDeviceToHost)); // <- unordered
        CHECK(seen == 7 || how == "unordered");
    }
    OK(cudaDeviceSynchronize());
    nvshmem_free(h);
    nvshmem_finalize();
    if (how == "mpi" || how == "id") MPI_Finalize();
    if (me == 0) std::puts("ok");
}
