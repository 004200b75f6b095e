// Each PE counts its numbers into a histogram that is spread over all PEs, with OpenSHMEM's atomics.
//
//     simrun -pes 8 examples/histogram/histogram.c
#include <shmem.h>
#include <stdio.h>

enum { BINS_PER_PE = 16, NUMBERS_PER_PE = 10000 };

static long own_total, total; // static variables are symmetric too

int main(void) {
    shmem_init();
    int me = shmem_my_pe(), pes = shmem_n_pes();
    long *bins = shmem_calloc(BINS_PER_PE, sizeof *bins);

    for (long i = 0; i < NUMBERS_PER_PE; i++) {
        long number = (long)me * NUMBERS_PER_PE + i, bin = number * number % (pes * BINS_PER_PE);
        shmem_atomic_inc(&bins[bin % BINS_PER_PE], bin / BINS_PER_PE);
    }
    shmem_barrier_all(); // completes every increment

    for (int bin = 0; bin < BINS_PER_PE; bin++) own_total += bins[bin];
    shmem_sum_reduce(SHMEM_TEAM_WORLD, &total, &own_total, 1);
    int right = total == (long)pes * NUMBERS_PER_PE;
    if (me == 0) puts(right ? "ok" : "some numbers were lost");

    shmem_free(bins);
    shmem_finalize();
    return !right;
}
