// Mistakes of PE 0 in collectives. The argument names one.
#include <shmem.h>
#include <string.h>

#define MISTAKE(name) if (strcmp(argv[argc - 1], name) == 0)

static long data[4], result[16];

int main(int argc, char **argv) {
    shmem_init();
    int odd = shmem_my_pe() == 0;
    MISTAKE("allocation") shmem_malloc(odd ? 8 : 16);
    MISTAKE("collect") shmem_long_fcollect(SHMEM_TEAM_WORLD, result, data, odd ? 1 : 2);
    MISTAKE("barrier") if (!odd) shmem_barrier_all();
    MISTAKE("team") if (!odd) shmem_team_sync(SHMEM_TEAM_SHARED);
    shmem_finalize();
}
