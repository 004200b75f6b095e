// What -race finds on the GPU, chosen and marked as in mistakes.hip. Any other argument is a correct program.
#include <rocshmem/rocshmem.hpp>

#include "check.h"
#include <string>

using namespace rocshmem;

__global__ void fill(int *to, int value) {
    to[threadIdx.x] = value; // <- past // <- past-symmetric
}

__global__ void send(int *data, int *flag, bool fenced) {
    rocshmem_int_p(data, 7, 1); // <- unfenced // <- unsynchronized
    if (fenced) rocshmem_fence();
    rocshmem_int_atomic_set(flag, 1, 1);
}

__global__ void receive_by_volatile(int *data, volatile int *flag, int *seen) {
    while (!*flag) {}
    *seen = *data;
}

__global__ void receive_by_atomic(int *data, int *flag, int *seen) {
    while (!atomicAdd(flag, 0)) {}
    *seen = *data;
}

// The host fills the data only after the launch, and says so through memory.
__global__ void forward(int *data, int *go) {
    while (!__atomic_load_n(go, __ATOMIC_RELAXED)) {}
    rocshmem_int_put(data + 1, data, 1, 1);
}

int main(int, char **argv) {
    std::string choice = argv[1];
    rocshmem_init();
    int *data = static_cast<int *>(rocshmem_malloc(2 * sizeof(int))), *flag = static_cast<int *>(rocshmem_calloc(1, sizeof(int)));
    int me = rocshmem_my_pe(), *seen = managed<int>(2), *on_device;
    OK(hipMalloc(&on_device, 100 * sizeof(int)));

    fill<<<1, choice == "past" ? 101 : 100>>>(on_device, 1);
    fill<<<1, choice == "past-symmetric" ? 3 : 2>>>(data, 0);
    OK(hipDeviceSynchronize());
    if (choice == "host") std::printf("%d\n", on_device[5]); // <- host
    rocshmem_barrier_all();

    if (me == 0) send<<<1, 1>>>(data, flag, choice != "unfenced");
    else if (choice == "atomic") receive_by_atomic<<<1, 1>>>(data, flag, seen);
    else if (choice != "unsynchronized") receive_by_volatile<<<1, 1>>>(data, flag, seen);
    if (choice != "unsynchronized") OK(hipDeviceSynchronize());
    rocshmem_barrier_all();
    if (me == 1) std::printf("%d\n", *data);
    rocshmem_barrier_all();

    if (me == 0) {
        forward<<<1, 1>>>(data, &seen[1]);
        *data = 8;
        *(volatile int *)&seen[1] = 1;
        while (hipStreamQuery(0) == hipErrorNotReady) {}
    }
    rocshmem_barrier_all();
    if (me == 1) std::puts(seen[0] == 7 && data[1] == 8 ? "ok" : "wrong");
    rocshmem_finalize();
}
