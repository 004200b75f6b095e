// Threads communicate and wait at once, while the first allocates.
// pes: 2
// expect: ok
#include <pthread.h>

#include "../check.h"

enum { THREADS = 3, ROUNDS = 100 };

static long count, turns[THREADS];

static void *work(void *turn) {
    shmem_ctx_t ctx;
    CHECK(shmem_ctx_create(0, &ctx) == 0);
    for (long round = 1; round <= ROUNDS; round++) {
        shmem_atomic_inc(&count, right);
        shmem_atomic_set(ctx, (long *)turn, round, right);
        shmem_ctx_quiet(ctx);
        shmem_wait_until((long *)turn, SHMEM_CMP_GE, round);
    }
    shmem_ctx_destroy(ctx);
    return NULL;
}

int main(void) {
    int provided, queried;
    CHECK(shmem_init_thread(SHMEM_THREAD_MULTIPLE, &provided) == 0);
    shmem_query_thread(&queried);
    CHECK(provided == SHMEM_THREAD_MULTIPLE && queried == provided);
    locate();
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, &turns[i]);
    for (int i = 0; i < 40; i++) CHECK(shmem_malloc(8));
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    shmem_barrier_all();
    CHECK(count == THREADS * ROUNDS);
    return finish();
}
