// Makes the mistake whose line its argument gives. The comment there is what the finding must say.
#include "check.h"

#define NULL_PAGE ((long *)8)
#define WILD ((long *)0x8000)
#define MISTAKE if (atoi(argv[1]) == __LINE__)

static long array[4], lock, sync_array[SHMEM_SYNC_SIZE];
static const long constant = 1;

int main(int argc, char **argv) {
    long local[8] = {0};
    CHECK(argc == 2);
    MISTAKE shmem_my_pe(); // calls shmem_my_pe before shmem_init
    MISTAKE shmem_long_p(array, 1, 0); // calls shmem_long_p before shmem_init
    MISTAKE shmem_init_thread(9, &me); // asks for the thread level 9
    start();
    long *block = shmem_calloc(4, sizeof(long)), *other = shmem_malloc(8), *freed = shmem_malloc(8);
    shmem_ctx_t ctx, destroyed;
    shmem_team_t team;
    shmem_ctx_create(0, &destroyed);
    shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, pes, NULL, 0, &team);
    shmem_team_create_ctx(team, 0, &ctx);
    // The hot paths now know all of these.
    shmem_p(destroyed, freed, shmem_g(array, 0) + shmem_g(&constant, 0) + shmem_g(block, 0), me);
    shmem_ctx_destroy(destroyed);
    shmem_team_destroy(team);
    shmem_free(freed);

    MISTAKE shmem_put(local, array, 1, 0); // passes a destination that is not symmetric
    MISTAKE shmem_g((long *)malloc(8), 0); // passes a source that is not symmetric
    MISTAKE shmem_wait_until(local, SHMEM_CMP_EQ, 1); // passes a variable that is not symmetric
    MISTAKE shmem_sum_reduce(SHMEM_TEAM_WORLD, local, array, 1); // passes a destination that is not symmetric
    MISTAKE shmem_p((long *)&constant, 2, 0); // passes a destination that is constant
    MISTAKE shmem_put(block + 1, local, 4, 0); // runs past its allocation: bytes 8..39 of 32 bytes
    MISTAKE shmem_atomic_inc(block + 4, 0); // runs past its allocation
    MISTAKE shmem_iget(local, block, 1, 2, 3, 0); // runs past its allocation: bytes 0..39
    MISTAKE shmem_put(array, local, 5, 0); // runs past the variable array
    MISTAKE shmem_fcollect(SHMEM_TEAM_WORLD, block, array, 3); // runs past its allocation: bytes 0..47
    MISTAKE shmem_put(block, local, (size_t)1 << 61, 0); // which no memory can hold
    MISTAKE shmem_get(local, block, -1, 0); // which no memory can hold
    MISTAKE shmem_iput(block, local, PTRDIFF_MAX, 1, 2, 0); // which no memory can hold
    MISTAKE shmem_p(freed, 1, 0); // passes a destination that was already freed
    MISTAKE shmem_free(freed); // passes a block that was already freed
    MISTAKE shmem_free(array); // gives the variable array to the symmetric heap
    MISTAKE shmem_p(block, 1, pes); // names PE 2, but the PEs of the world team are 0 to 1
    MISTAKE shmem_atomic_fetch(block, -1); // names PE -1
    MISTAKE shmem_broadcast(SHMEM_TEAM_WORLD, block, array, 1, 2); // broadcasts from PE 2
    MISTAKE shmem_long_atomic_add((long *)((char *)block + 4), 1, 0); // passes a misaligned target
    MISTAKE shmem_put(block, (long *)NULL, 1, 0); // passes a null pointer as the source
    MISTAKE shmem_get(NULL_PAGE, block, 1, 0); // passes a null pointer as the destination
    MISTAKE shmem_get(WILD, block, 4, 0); // leads to memory that cannot be used
    MISTAKE shmem_malloc(8 + me); // PE 0 and PE 1 ask the symmetric heap for different blocks
    MISTAKE shmem_free(me ? block : other); // PE 0 and PE 1 give back different symmetric allocations
    MISTAKE me ? (void)shmem_malloc(8) : shmem_barrier_all(); // enter different collectives
    MISTAKE shmem_align(24, 8); // which is not a power of two
    MISTAKE shmem_p(destroyed, block, 1, 0); // uses a context that was destroyed
    MISTAKE shmem_ctx_quiet(ctx); // uses a context that was destroyed
    MISTAKE shmem_p(SHMEM_CTX_INVALID, block, 1, 0); // communicates on SHMEM_CTX_INVALID
    MISTAKE shmem_team_sync(team); // uses a team that was destroyed
    MISTAKE shmem_barrier(0, 1, 2, sync_array); // names an active set with start 0, log stride 1 and size 2
    MISTAKE shmem_barrier(0, 0, 1, sync_array); // PE 1 is not in the active set
    MISTAKE shmem_test(array, 0, 1); // passes 0 as a comparison
    MISTAKE shmem_put_signal(block, local, 2, (uint64_t *)block + 1, 1, SHMEM_SIGNAL_SET, 0); // signal that lies inside
    MISTAKE shmem_clear_lock(&lock); // releases a lock that it does not hold
    MISTAKE shmem_set_lock(&lock), shmem_set_lock(&lock); // a lock that it already holds
    MISTAKE lock = -1, shmem_set_lock(&lock); // a lock that was not zero at first
    MISTAKE shmem_wait_until(array, SHMEM_CMP_GT, 3); // for a value to be > 3 (it is 0)
    shmem_finalize();
    MISTAKE shmem_p(block, 1, 0); // calls shmem_long_p after shmem_finalize
    return 0;
}
