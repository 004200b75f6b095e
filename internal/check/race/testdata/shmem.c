// Races of SHMEM programs, and their mended forms. For 3 PEs.
#include <shmem.h>
#include "../../../testkit/testdata/scenario.h"

static long data[4], other[4], flag, lock;
static uint64_t arrived;
static const long values[4] = {1, 2, 3, 4};

static void two_puts(void) {
    if (rank != 0) return;
    shmem_long_put(data, values, 4, 1); // <- two_puts
    if (fixed) shmem_fence();
    shmem_long_put(data, values, 4, 1); // <- two_puts
}

static void flag_overtakes(void) {
    if (rank == 0) {
        shmem_long_put(data, values, 4, 1); // <- flag_overtakes
        if (fixed) shmem_fence();
        shmem_long_p(&flag, 1, 1);
    } else if (rank == 1) {
        shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1);
        flag = 0;
        sink = data[2]; // <- flag_overtakes
    }
}

static void fence_completes_nothing(void) {
    if (rank == 0) shmem_long_put(data, values, 4, 1); // <- fence_completes_nothing
    if (fixed) shmem_quiet();
    else shmem_fence();
    shmem_sync_all();
    sink = data[0]; // <- fence_completes_nothing
}

static void signal_covers_one_put(void) {
    if (rank == 0) {
        shmem_long_put(other, values, 4, 1); // <- signal_covers_one_put
        shmem_long_put_signal(data, values, 4, &arrived, 1, SHMEM_SIGNAL_SET, 1);
    } else if (rank == 1) {
        shmem_signal_wait_until(&arrived, SHMEM_CMP_EQ, 1);
        sink = fixed ? data[0] : other[0]; // <- signal_covers_one_put
    }
}

static void heap_without_lock(void) {
    long *counter = shmem_calloc(1, sizeof *counter);
    if (fixed) shmem_set_lock(&lock);
    shmem_long_p(counter, shmem_long_g(counter, 0) + 1, 0); // <- heap_without_lock
    if (fixed) shmem_clear_lock(&lock);
    shmem_barrier_all();
    REQUIRE(rank != 0 || *counter == 3);
    shmem_free(counter);
}

static void get_read_early(void) {
    long copy[4];
    shmem_long_get_nbi(copy, data, 4, 0); // <- get_read_early
    if (fixed) shmem_quiet();
    sink = copy[1]; // <- get_read_early
    shmem_quiet();
}

int main(int argc, char **argv) {
    shmem_init();
    rank = shmem_my_pe();
    SCENARIO(two_puts);
    SCENARIO(flag_overtakes);
    SCENARIO(fence_completes_nothing);
    SCENARIO(signal_covers_one_put);
    SCENARIO(heap_without_lock);
    SCENARIO(get_read_early);
    shmem_finalize();
}
