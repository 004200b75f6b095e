// Every atomic that a compiler turns into a hook must still do its work, and order threads.
// pes: 2
// flags: -race
// expect: ok
#include <assert.h>
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>

#define ORDER __ATOMIC_SEQ_CST

#define TRY(type)                                                                                  \
    do {                                                                                           \
        static type x;                                                                             \
        const type top = (type)1 << (8 * sizeof x - 1);                                            \
        type expected = 5;                                                                         \
        __atomic_store_n(&x, top - 1, ORDER);                                                      \
        assert(__atomic_fetch_add(&x, 2, ORDER) == top - 1 && __atomic_sub_fetch(&x, 1, ORDER) == top); \
        assert(__atomic_or_fetch(&x, 6, ORDER) == top + 6 && __atomic_xor_fetch(&x, 3, ORDER) == top + 5); \
        assert(__atomic_fetch_and(&x, 7, ORDER) == top + 5 && __atomic_fetch_nand(&x, 4, ORDER) == 5); \
        assert(__atomic_exchange_n(&x, top, ORDER) == (type) ~(type)4);                            \
        assert(!__atomic_compare_exchange_n(&x, &expected, 1, 0, ORDER, ORDER) && expected == top); \
        while (!__atomic_compare_exchange_n(&x, &expected, 1, 1, ORDER, ORDER)) {}                 \
        assert(__sync_val_compare_and_swap(&x, 1, top) == 1 && __atomic_load_n(&x, ORDER) == top); \
    } while (0)

static unsigned __int128 received;
static struct __attribute__((packed)) {
    char before;
    int value;
} *mail;

static void *read_mail(void *seen) {
    while (!__atomic_load_n(&received, __ATOMIC_ACQUIRE)) sched_yield();
    *(int *)seen = mail->value;
    return NULL;
}

int main(void) {
    int rank, provided, seen;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    TRY(unsigned char);
    TRY(unsigned short);
    TRY(unsigned);
    TRY(unsigned long);
    TRY(unsigned __int128);

    MPI_Win win;
    pthread_t reader;
    MPI_Win_allocate(sizeof *mail, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &mail, &win);
    pthread_create(&reader, NULL, read_mail, &seen);
    MPI_Win_fence(0, win);
    MPI_Put(&rank, 1, MPI_INT, 1 - rank, 1, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    __atomic_store_n(&received, 1, __ATOMIC_RELEASE);
    pthread_join(reader, NULL);
    assert(seen == 1 - rank);
    MPI_Win_free(&win);
    MPI_Finalize();
    if (rank == 0) puts("ok");
}
