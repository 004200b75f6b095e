// Wrong uses of rocSHMEM, chosen and marked as in mistakes.hip.
#include <rocshmem/rocshmem.hpp>

#include "check.h"
#include <string>

using namespace rocshmem;

__global__ void put(int *to, const int *from) {
    if (rocshmem_my_pe() == 1 && blockIdx.x == 1 && threadIdx.x == 2)
        rocshmem_int_put(to, from, 1, 0); // <- not-symmetric // <- bad-source
}

__global__ void part_of_a_block(int *word) {
    if (threadIdx.x < 16) rocshmem_putmem_wg(word, word, 4, 0); // <- part
}

__global__ void await(int *word) {
    rocshmem_int_wait_until(word, ROCSHMEM_CMP_EQ, 7); // <- wait
}

__global__ void poll(int *word) {
    while (rocshmem_int_g(word, 0) == 0) {} // <- poll
}

__global__ void barrier() {
    rocshmem_wg_barrier_all(); // <- barrier
}

__global__ void leave() {
    printf("leaving\n");
    rocshmem_global_exit(5);
}

int main(int, char **argv) {
    std::string mistake = argv[1];
    if (mistake == "before-init") rocshmem_malloc(4); // <- before-init
    rocshmem_init();
    int *word = static_cast<int *>(rocshmem_malloc(sizeof(int))), me = rocshmem_my_pe();
    if (mistake == "not-symmetric") put<<<2, 4>>>(managed<int>(1), word);
    if (mistake == "bad-source") put<<<2, 4>>>(word, (int *)4096);
    if (mistake == "overrun") rocshmem_int_put(word, managed<int>(100), 100, 0); // <- overrun
    if (mistake == "part") part_of_a_block<<<1, 64>>>(word);
    if (mistake == "wait") await<<<2, 64>>>(word);
    if (mistake == "poll") poll<<<2, 2>>>(word);
    if (mistake == "barrier" && me == 0) barrier<<<1, 8>>>();
    if (mistake == "exit" && me == 1) leave<<<1, 1>>>();
    if (mistake == "on-host") rocshmem_wg_init(); // <- on-host
    OK(hipDeviceSynchronize());
    rocshmem_finalize();
}
