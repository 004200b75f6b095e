// Two threads take turns with the same memory. Only a relaxed counter orders them, as an allocator's lock would.
// pes: 2
// flags: -race -allow threads:take_turns
// expect: ok
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <shmem.h>
#include <stdatomic.h>
#include "../../../testkit/testdata/scenario.h"

#define WORLD MPI_COMM_WORLD
enum { CELLS = 64, BYTES = CELLS * sizeof(int) };
static int *on_stack, *on_heap;
static MPI_Win dynamic;
static atomic_int *turn;

static void exchange(int *cell, MPI_Aint at, MPI_Win win) {
    *cell = -1;
    MPI_Win_fence(0, win);
    MPI_Put(&rank, 1, MPI_INT, 1 - rank, at, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    REQUIRE(*cell == 1 - rank);
}

static void over(int *cells) {
    MPI_Win win;
    MPI_Win_create(cells, BYTES, 1, MPI_INFO_NULL, WORLD, &win);
    exchange(cells, 0, win);
    MPI_Win_free(&win);
}

static void allocated(void) {
    int *cells;
    MPI_Win win;
    MPI_Win_allocate(BYTES, 1, MPI_INFO_NULL, WORLD, &cells, &win);
    exchange(cells, 0, win);
    MPI_Win_free(&win);
}

static void from_alloc_mem(void) {
    int *cells;
    MPI_Alloc_mem(BYTES, MPI_INFO_NULL, &cells);
    over(cells);
    MPI_Free_mem(cells);
}

static void attached(void) {
    MPI_Aint own, other;
    MPI_Win_attach(dynamic, on_heap, BYTES);
    MPI_Get_address(on_heap, &own);
    MPI_Sendrecv(&own, 1, MPI_AINT, 1 - rank, 0, &other, 1, MPI_AINT, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
    exchange(on_heap, other, dynamic);
    MPI_Win_detach(dynamic, on_heap);
}

static void heap(void) { over(on_heap); }
static void stack(void) { over(on_stack); }

static void symmetric(void) {
    int *cells = shmem_malloc(1 << 20);
    shmem_int_p(cells, rank, 1 - rank);
    shmem_barrier_all();
    REQUIRE(*cells == 1 - rank);
    shmem_free(cells);
}

static void *take_turns(void *first) {
    static void (*const uses[])(void) = {allocated, from_alloc_mem, attached, heap, stack, symmetric};
    for (int i = *(int *)first; i < 2 * (int)(sizeof uses / sizeof *uses); i += 2) {
        while (atomic_load_explicit(turn, memory_order_relaxed) != i) sched_yield();
        uses[i / 2]();
        atomic_store_explicit(turn, i + 1, memory_order_relaxed);
    }
    return NULL;
}

int main(void) {
    int provided, cells[CELLS] = {0};
    pthread_t other;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    shmem_init_thread(SHMEM_THREAD_MULTIPLE, &provided);
    rank = shmem_my_pe(), on_stack = cells, on_heap = calloc(1, BYTES);
    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &dynamic);
    turn = calloc(1, sizeof *turn);
    pthread_create(&other, NULL, take_turns, &(int){1});
    take_turns(&(int){0});
    pthread_join(other, NULL);
    MPI_Win_free(&dynamic);
    shmem_finalize();
    MPI_Finalize();
    if (rank == 0) puts("ok");
}
