// Each PE writes to its neighbour's global variables, and reads them.
#include <assert.h>
#include <shmem.h>
#include <stdio.h>

static long from_left = -1, counter, table[100000];

int main(void) {
    shmem_init();
    int me = shmem_my_pe(), pes = shmem_n_pes(), right = (me + 1) % pes;
    table[99999] = me;
    shmem_long_p(&from_left, me, right);
    shmem_long_atomic_inc(&counter, 0);
    shmem_barrier_all();
    assert(from_left == (me + pes - 1) % pes && shmem_long_g(&table[99999], right) == right && shmem_long_g(&counter, 0) == pes);
    shmem_finalize();
    if (me == 0) puts("ok");
}
