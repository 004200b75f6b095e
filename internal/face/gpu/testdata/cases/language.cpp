// The forms that kernels, launches and shared memory take. HIP is included only through a header.
// pes: 1
// expect: ok
#include "../launches.h"

#include "../check.h"
#include <iostream>
#include <string>
#include <vector>

__constant__ int weights[4];
__device__ int total;
__shared__ int outside[64];
extern __shared__ char raw[];

__global__ void overloaded(int *to) { *to = 1; }
__global__ void overloaded(float *to, const int *optional, int by_default = 7) { *to = optional ? *optional : by_default; }
static void __global__ __launch_bounds__(64) named(char *to) { strcpy(to, __func__); }

struct Pair {
    int a, b;
    __host__ __device__ Pair(int a, int b) : a{a}, b{b} {}
    __device__ int sum() const { return a + b; }
};

__global__ void own_parameters(int *to, Pair pair) {
    to += threadIdx.x;
    pair.a += threadIdx.x;
    __syncthreads();
    *to = pair.sum();
}

template <class Function, class... Args> __global__ void apply(Function function, Args... args) { function(args...); }

__global__ void places(int *seen) {
    unsigned block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
    unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    __syncthreads();
    dim3 again = threadIdx;
    if (thread == again.x + blockDim.x * (again.y + blockDim.y * again.z)) seen[block * blockDim.x * blockDim.y * blockDim.z + thread]++;
}

template <class T> __global__ void reverse(T *data) {
    extern __shared__ T staged[];
    static __shared__ T first, pair[2];
    __shared__ alignas(64) float4 aligned[2][2];
    staged[threadIdx.x] = data[threadIdx.x];
    outside[threadIdx.x] = threadIdx.x;
    if (threadIdx.x == 0) first = pair[1] = data[0];
    __syncthreads();
    unsigned mirror = blockDim.x - 1 - threadIdx.x;
    assert(outside[mirror] == int(mirror) && first == pair[1] && (void *)raw == staged && uintptr_t(aligned) % 64 == 0);
    data[threadIdx.x] = staged[mirror];
}

__global__ void weigh(unsigned *wrapped, float *sum, double *largest) {
    atomicAdd(&total, weights[threadIdx.x % 4]);
    atomicInc(wrapped, 9);
    atomicAdd(sum, 0.5f);
    atomicMax(largest, max(threadIdx.x, 3) * rsqrt(4.0));
    int odd = __syncthreads_count(threadIdx.x % 2);
    assert(odd == 32 && __syncthreads_or(threadIdx.x == 5) && !__syncthreads_and(threadIdx.x != 5));
}

__global__ void vectors(float4 *to) {
    float4 v = make_float4(1, 2, 3, 4);
    v += 2.0f * v - float4{1, 1, 1, 1};
    *to = -v / 2;
    printf("%s\n", R"x(<<<"__shared__">>>)x");
}

struct Printable {};
template <class T> std::ostream &operator<<(std::ostream &out, const std::vector<std::vector<std::vector<T>>> &) { return out; }

static void launch_forms() {
    int *i = managed<int>(64);
    float *f = managed<float>(1);
    auto result = [](auto *at) {
        OK(hipDeviceSynchronize());
        return *at;
    };
    LAUNCH_ONE(overloaded, i);
    CHECK(result(i) == 1);
    overloaded<<<1, 1>>>(f, NULL);
    CHECK(result(f) == 7);
    if (i) ::library::store<<<1, 1>>>(i, 3);
    else library::store<<<1, 1>>>(i, 4);
    CHECK(result(i) == 3);
    library::store_twice(f, 2.5f);
    CHECK(result(f) == 5);
    hipLaunchKernelGGL(HIP_KERNEL_NAME(library::store<int, 3>), 1, 1, 0, 0, i, 2);
    CHECK(result(i) == 6);
    void (*table[])(int *, int) = {library::store<int, 4>, library::store<int, 5>};
    !i ? table[0]<<<1, 1>>>(i, 1) : (*table[1])<<<1, 1 << 0 >> 0>>>(i, 1);
    CHECK(result(i) == 5);
    int nine = 9;
    void *args[] = {&i, &nine};
    OK(hipLaunchKernel((const void *)library::store<int, 1>, dim3(1), dim3(1), args, 0, 0));
    CHECK(result(i) == 9);
    apply<<<1, 1>>>([=] __device__(int a, int b) { *i = a * b; }, 6, 7);
    CHECK(result(i) == 42);
    own_parameters<<<1, 64>>>(i, {100, 10});
    CHECK(result(i) == 110 && i[63] == 173);
    named<<<1, 1>>>((char *)i);
    CHECK(result(i) && std::string((char *)i) == "named");
    operator<< <int>(std::cout, {});
}

int main() {
    launch_forms();

    const int threads = 2 * 3 * 4 * 5 * 3 * 2;
    int *seen = managed<int>(threads);
    places<<<dim3(2, 3, 4), dim3(5, 3, 2)>>>(seen);
    OK(hipDeviceSynchronize());
    CHECK(std::count(seen, seen + threads, 1) == threads);

    double *data = managed<double>(64);
    for (int n = 0; n < 64; n++) data[n] = seen[n] = n;
    reverse<<<1, 64, 64 * sizeof(double)>>>(data);
    reverse<<<1, 64, 64 * sizeof(int)>>>(seen);
    OK(hipDeviceSynchronize());
    CHECK(data[0] == 63 && data[63] == 0 && seen[1] == 62);

    int host_weights[] = {1, 2, 3, 4}, host_total;
    unsigned *wrapped = managed<unsigned>(1);
    float4 *v = managed<float4>(1);
    OK(hipMemcpyToSymbol(HIP_SYMBOL(weights), host_weights, sizeof host_weights));
    CHECK(hipMemcpyToSymbol(weights, host_weights, sizeof host_weights, 4) == hipErrorInvalidValue);
    data[0] = 0;
    weigh<<<2, 64>>>(wrapped, &v->x, data);
    OK(hipMemcpyFromSymbol(&host_total, total, sizeof total));
    CHECK(host_total == 320 && *wrapped == 8 && v->x == 64 && data[0] == 31.5);

    vectors<<<1, 1>>>(v);
    OK(hipDeviceSynchronize());
    CHECK(*v == make_float4(-1, -2.5, -4, -5.5));
    std::puts("ok");
}
