// As mpi.c, with OpenSHMEM.
#include <shmem.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static int peer;
static bool wrong;
static long inbox[8], arrived, answered;

static void bounds_of_get(void) {
    long *copy = malloc(wrong ? 8 : sizeof inbox); // <- bounds_of_get
    shmem_long_get(copy, inbox, 8, peer);          // <- bounds_of_get
    free(copy);
}

static void lifetime_of_source(void) {
    long *source = calloc(8, sizeof *source);
    shmem_long_put_nbi(inbox, source, 8, peer); // <- lifetime_of_source
    if (!wrong) shmem_quiet();
    free(source); // <- lifetime_of_source
}

static void unset_counter(void) {
    long *counter = wrong ? shmem_malloc(sizeof *counter) : shmem_calloc(1, sizeof *counter); // <- unset_counter
    shmem_long_atomic_inc(counter, 0);                                                        // <- unset_counter
    shmem_free(counter);
}

static void likes(void) {
    long *fresh = shmem_malloc(sizeof *fresh), *source = calloc(8, sizeof *source);
    shmem_long_p(fresh, 1, peer); // at once, while the peer may still be in the allocation
    shmem_long_put_nbi(inbox, source, 8, peer);
    shmem_fence();
    shmem_long_atomic_set(&arrived, 1, peer);
    shmem_long_wait_until(&arrived, SHMEM_CMP_EQ, 1);
    shmem_long_atomic_set(&answered, 1, peer);
    shmem_long_wait_until(&answered, SHMEM_CMP_EQ, 1);
    free(source);
    shmem_barrier_all();
    fresh = shmem_realloc(fresh, 2 * sizeof *fresh);
    if (shmem_long_atomic_fetch_inc(fresh, peer) != 1) abort();
}

int main(int argc, char **argv) {
    shmem_init();
    peer = 1 - shmem_my_pe(), wrong = argc == 2;
#define RUN(name) if (argc == 1 || strcmp(argv[1], #name) == 0) name(), shmem_barrier_all()
    RUN(bounds_of_get);
    RUN(lifetime_of_source);
    RUN(unset_counter);
    RUN(likes);
    shmem_finalize();
}
