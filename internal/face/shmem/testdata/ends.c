// Ends in the way that its first argument names.
#include "check.h"

int main(int argc, char **argv) {
    static long never;
    CHECK(argc == 3);
    start();
    if (!strcmp(argv[1], "fill")) {
        size_t size = strtoul(argv[2], NULL, 10);
        CHECK(shmem_malloc(size) && !shmem_malloc(1));
        return finish();
    }
    if (me == 1) {
        printf("leaving");
        shmem_global_exit(atoi(argv[2]));
    }
    if (me == 0) shmem_long_wait_until(&never, SHMEM_CMP_NE, 0);
    for (;;) shmem_long_g(&never, 1);
}
