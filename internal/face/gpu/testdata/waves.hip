// Shuffles and votes, also where lanes part. The argument is the wave size to expect.
#include <hip/hip_runtime.h>

#include "check.h"

__device__ __noinline__ int wave_sum(int value) {
    for (int distance = warpSize / 2; distance > 0; distance /= 2) value += __shfl_xor(value, distance);
    return value;
}

__global__ void uniform(int size) {
    int lane = threadIdx.x % size, id = threadIdx.x;
    unsigned long long everyone = ~0ull >> (64 - size);
    assert(warpSize == size && int(__lane_id()) == lane);
    assert(wave_sum(lane) == size * (size - 1) / 2);
    __shared__ int by_wave[256 / warpSize][warpSize];
    by_wave[id / warpSize][lane] = id;
    __syncwarp();
    assert(by_wave[id / warpSize][size - 1] == id - lane + size - 1);
    assert(__shfl(id, 3) == id - lane + 3);
    assert(__shfl(id, 1, 8) == id / 8 * 8 + 1);
    assert(__shfl_up(double(id), 2) == (lane < 2 ? id : id - 2));
    assert(__shfl_down(id, 1, 16) == (lane % 16 == 15 ? id : id + 1));
    assert(__ballot(lane % 2) == (everyone & 0xaaaaaaaaaaaaaaaa));
    assert(__any(lane == 7) && !__all(lane != 7) && __all(lane < size));
    assert(__match_any(lane / 4) == 0xfull << lane / 4 * 4);
    unsigned long long half = lane < 16 ? 0xffff : everyone & ~0xffffull;
    assert(__ballot_sync(half, 1) == half);
}

__global__ void divergent(int size) {
    int lane = threadIdx.x % size, odd_seen = 0;
    for (int round = 0; round < 3; round++) {
        assert(int(__popcll(__ballot(1))) == size);
        if (lane % 2) odd_seen += __popcll(__activemask());
    }
    assert(odd_seen == (lane % 2 ? 3 * size / 2 : 0));
    int trips = 0;
    do assert(int(__popcll(__activemask())) == size - trips);
    while (trips++ < lane);
    assert(wave_sum(1) == size);
    if (lane >= 4) return;
    assert(__ballot(1) == 0xf);
}

__global__ void partial_wave() { assert(__popcll(__ballot(1)) == (threadIdx.x < 64 ? unsigned(warpSize) : 6)); }

// Correct only if the lanes of a wave advance together.
__global__ void lockstep(int *sum) {
    __shared__ int storage[64];
    volatile int *values = storage;
    values[threadIdx.x] = threadIdx.x;
    __syncthreads();
    if (threadIdx.x < 32)
        for (int distance = 32; distance > 0; distance /= 2) values[threadIdx.x] = values[threadIdx.x] + values[threadIdx.x + distance];
    if (threadIdx.x == 0) *sum = values[0];
}

// Counts the lanes that call it together.
__device__ int company() { return __popcll(__ballot(1)); }

template <int, int> __device__ int company_of() { return company(); }

__global__ void arms() {
    const int lane = __lane_id(), quarter = warpSize / 4, side = lane % 4;
    auto counted = [] { return company(); };
    int seen;
    if (side == 0) seen = company();
    else if (side == 1) seen = company();
    else seen = company() / 2;
    assert(seen == quarter);
    if (side) seen = counted() / 3;
    else seen = counted();
    assert(seen == quarter);
    switch (side) {
    case 0: seen = company(); break;
    case 1:
    case 2: seen = company() / 2; break;
    default: seen = company();
    }
    assert(seen == quarter);
    seen = (side ? company_of<1, 2>() / 3 : company_of<1, 2>()) + company();
    assert(seen == quarter + warpSize);
    bool alone = side == 0 && company() == quarter;
    seen = company();
    assert(alone == (side == 0) && seen == warpSize);
}

int main(int, char **argv) {
    arms<<<1, 128>>>();
    int size = atoi(argv[1]), *sum = managed<int>(1);
    hipDeviceProp_t properties;
    OK(hipGetDeviceProperties(&properties, 0));
    CHECK(properties.warpSize == size);
    uniform<<<2, 256>>>(size);
    divergent<<<2, 128>>>(size);
    partial_wave<<<1, 70>>>();
    lockstep<<<1, 64>>>(sum);
    OK(hipDeviceSynchronize());
    CHECK(*sum == 63 * 64 / 2);
    std::puts("ok");
}
