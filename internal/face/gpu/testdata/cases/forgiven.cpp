// What hardware forgives: a slow PE clears its allocation with no barrier after it, and an atomic is too wide.
// pes: 2
// stderr: reaches 4 bytes past an allocation of 4 bytes
// stderr: was still setting up memory that this call uses
// expect: ok
#define N 3
#include <complex.h>
#include <rocshmem/rocshmem.hpp>

#include <unistd.h>

using namespace rocshmem;

int main() {
    rocshmem_init();
    int me = rocshmem_my_pe(), *flag = static_cast<int *>(rocshmem_malloc(sizeof(int)));
    if (me == 1) usleep(50000);
    *flag = 0;
    rocshmem_int64_atomic_add(reinterpret_cast<int64_t *>(flag), N, 1 - me);
    rocshmem_int_wait_until(flag, ROCSHMEM_CMP_EQ, N);
    rocshmem_finalize();
    puts("ok");
}
