// NCCL, for 3 ranks or for one with 3 devices. The test also runs it respelled, as RCCL. The argument is
// one of those two, or a mistake, whose line is marked with it.
#include <cuda_bf16.h>
#include <cuda_runtime.h>
#include <mpi.h>
#include <nccl.h>
#include <string>
#include <vector>

#include "cuda_check.h"

constexpr int size = 3;

struct Data {
    int in[size], sum[size], gathered[size], share, ring[2], root, largest, pair, scaled;
    __nv_bfloat16 mean;
};

struct Gpu {
    int rank;
    ncclComm_t comm, part;
    cudaStream_t stream;
    Data *d;
};

void prepare(Gpu &g) {
    Data start{{g.rank, 10 * g.rank, 100 * g.rank}};
    start.mean = __float2bfloat16(3.0f * g.rank);
    OK(cudaSetDevice(g.rank) || cudaStreamCreate(&g.stream) || cudaMalloc(&g.d, sizeof start));
    OK(cudaMemcpy(g.d, &start, sizeof start, cudaMemcpyHostToDevice));
}

void correct(std::vector<Gpu> &gpus) {
    OK(ncclGroupStart());
    for (Gpu &g : gpus) OK(ncclCommSplit(g.comm, g.rank ? 5 : NCCL_SPLIT_NOCOLOR, -g.rank, &g.part, nullptr));
    OK(ncclGroupEnd() || ncclGroupStart());
    for (Gpu &g : gpus) {
        Data *d = g.d;
        OK(ncclAllReduce(d->in, d->sum, size, ncclInt, ncclSum, g.comm, g.stream));
        OK(ncclAllReduce(&d->mean, &d->mean, 1, ncclBfloat16, ncclAvg, g.comm, g.stream));
        OK(ncclAllGather(d->in + 1, d->gathered, 1, ncclInt, g.comm, g.stream));
        OK(ncclReduceScatter(d->in, &d->share, 1, ncclInt, ncclSum, g.comm, g.stream));
        OK(ncclReduce(d->in, g.rank == 1 ? &d->largest : nullptr, 1, ncclInt, ncclMax, 1, g.comm, g.stream));
        OK(ncclBroadcast(d->in + 2, &d->root, 1, ncclInt, 2, g.comm, g.stream));
        for (int i = 0; i < 2; i++) OK(ncclSend(d->in + i, 1, ncclInt, (g.rank + 1) % size, g.comm, g.stream));
        for (int i = 0; i < 2; i++) OK(ncclRecv(d->ring + i, 1, ncclInt, (g.rank + size - 1) % size, g.comm, g.stream));
        ncclRedOp_t timesRank;
        OK(ncclRedOpCreatePreMulSum(&timesRank, &g.rank, ncclInt, ncclScalarHostImmediate, g.comm));
        OK(ncclAllReduce(d->in + 1, &d->scaled, 1, ncclInt, timesRank, g.comm, g.stream) || ncclRedOpDestroy(timesRank, g.comm));
        if (g.part) OK(ncclBroadcast(d->in, &d->pair, 1, ncclInt, 0, g.part, g.stream));
    }
    OK(ncclGroupEnd());
    for (Gpu &g : gpus) {
        Data d;
        int before = (g.rank + size - 1) % size;
        OK(cudaStreamSynchronize(g.stream) || cudaMemcpy(&d, g.d, sizeof d, cudaMemcpyDeviceToHost));
        CHECK(d.sum[0] == 3 && d.sum[2] == 300 && __bfloat162float(d.mean) == 3 && d.gathered[2] == 20 && d.share == d.sum[g.rank]);
        CHECK(d.largest == (g.rank == 1 ? 2 : 0) && d.root == 200 && d.ring[0] == before && d.ring[1] == 10 * before && d.pair == (g.rank ? 2 : 0));
        CHECK(d.scaled == 50);
        if (g.part) OK(ncclCommDestroy(g.part));
    }
}

void mistake(const std::string &name, Gpu &g) {
    int *in = g.d->in, *out = g.d->sum, odd = g.rank == 1;
    if (name == "count") ncclAllReduce(in, out, 2 + odd, ncclInt, ncclSum, g.comm, g.stream); // <- count
    if (name == "type") ncclAllReduce(in, out, 1, odd ? ncclFloat : ncclInt, ncclSum, g.comm, g.stream); // <- type
    if (name == "operation") ncclAllReduce(in, out, 1, ncclInt, odd ? ncclMin : ncclSum, g.comm, g.stream); // <- operation
    if (name == "root") ncclBcast(in, 1, ncclInt, odd, g.comm, g.stream); // <- root
    if (name == "kind" && odd) ncclAllGather(in, out, 1, ncclInt, g.comm, g.stream); // <- kind
    if ((name == "kind" || name == "absent") && !odd) ncclAllReduce(in, out, 1, ncclInt, ncclSum, g.comm, g.stream); // <- absent
    if (name == "overrun") ncclAllGather(in, out, 10, ncclInt, g.comm, g.stream); // <- overrun
    if (name == "ungrouped") ncclSend(in, 1, ncclInt, (g.rank + 1) % size, g.comm, g.stream); // <- ungrouped
    if (name == "ungrouped") ncclRecv(out, 1, ncclInt, (g.rank + size - 1) % size, g.comm, g.stream);
    if (name == "length" && g.rank == 0) ncclSend(in, 2, ncclInt, 1, g.comm, g.stream); // <- length
    if (name == "length" && odd) ncclRecv(out, 1, ncclInt, 0, g.comm, g.stream);
    if (name == "peer") CHECK(ncclSend(in, 1, ncclInt, size, g.comm, g.stream) == ncclInvalidArgument);
    OK(cudaStreamSynchronize(g.stream));
}

int main(int, char **argv) {
    std::string name = argv[1];
    std::vector<Gpu> gpus(name == "devices" ? size : 1);
    int rank;
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (size_t i = 0; i < gpus.size(); i++) gpus[i].rank = rank + i, prepare(gpus[i]);
    if (name == "devices") {
        ncclComm_t comms[size];
        OK(ncclCommInitAll(comms, size, nullptr));
        for (Gpu &g : gpus) g.comm = comms[g.rank];
    } else {
        ncclUniqueId id{};
        if (rank == 0) OK(ncclGetUniqueId(&id));
        if (name != "unsent") MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, MPI_COMM_WORLD);
        OK(ncclCommInitRank(&gpus[0].comm, size, id, name == "twice" ? 0 : rank)); // <- unsent <- twice
    }
    if (name == "ranks" || name == "devices") correct(gpus);
    mistake(name, gpus[0]);
    for (Gpu &g : gpus) OK(ncclCommDestroy(g.comm));
    MPI_Finalize();
    if (rank == 0) std::puts("ok");
}
