#include <shmem.h>

static long source[4], dest[64];

int main(void) {
    shmem_init();
    int next = (shmem_my_pe() + 1) % shmem_n_pes();
    shmem_long_fcollect(SHMEM_TEAM_WORLD, dest, source, 2);
    shmem_barrier_all();
    shmem_long_collect(SHMEM_TEAM_WORLD, dest, source, shmem_my_pe() + 1);
    shmem_barrier_all();
    shmem_long_put_nbi(dest, source, 4, next);
    shmem_long_get_nbi(dest + 8, source, 3, next);
    shmem_barrier_all();
    shmem_finalize();
}
