#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                            \
    do {                                                                            \
        if (!(condition)) {                                                         \
            fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition); \
            exit(3);                                                                \
        }                                                                           \
    } while (0)

static int me, pes, left, right;

static inline void locate(void) {
    me = shmem_my_pe();
    pes = shmem_n_pes();
    left = (me + pes - 1) % pes;
    right = (me + 1) % pes;
}

static inline void start(void) {
    shmem_init();
    locate();
}

static inline int finish(void) {
    shmem_finalize();
    if (me == 0) puts("ok");
    return 0;
}
