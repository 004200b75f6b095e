#include <shmem.h>
#include <string.h>

static long lock, word;

int main(int argc, char **argv) {
    shmem_init();
    int *flag = shmem_calloc(1, sizeof *flag), other = 1 - shmem_my_pe();
    if (other == 0) shmem_set_lock(&lock);
    shmem_barrier_all();
    if (other == 0) shmem_int_wait_until(flag, SHMEM_CMP_EQ, 1);
    if (argc > 1 && !strcmp(argv[1], "test")) {
        while (!shmem_int_test(flag, SHMEM_CMP_EQ, 1)) {} // <- test
    } else if (!strcmp(argv[1], "fetch")) {
        while (!shmem_long_atomic_fetch(&word, other)) {} // <- fetch
    } else {
        while (shmem_test_lock(&lock)) {} // <- test_lock
    }
    shmem_finalize();
}
