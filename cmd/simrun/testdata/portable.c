// What differs between machines and C libraries: addresses, pages, char and long double. .ci/machines runs it on others.
#include <assert.h>
#include <float.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <mpi.h>
#include <shmem.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

static int rank, size, left, right;

static void numbers(void) {
    char c = rank == 0 ? (char)200 : 1, largest;
    MPI_Allreduce(&c, &largest, 1, MPI_CHAR, MPI_MAX, MPI_COMM_WORLD);
    assert(largest == (CHAR_MIN < 0 ? 1 : (char)200));

    long double x = rank == 0 ? 1 : LDBL_EPSILON, sum;
    MPI_Allreduce(&x, &sum, 1, MPI_LONG_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    assert(sum == 1 + (size - 1) * LDBL_EPSILON);

    unsigned char external[16];
    MPI_Aint position = 0;
    MPI_Pack_external("external32", &(long double){-2.5}, 1, MPI_LONG_DOUBLE, external, sizeof external, &position);
    assert(external[0] == 0xc0 && external[1] == 0 && external[2] == 0x40);
}

static void private_memory(void) {
    enum { COUNT = 100000 };
    int out[COUNT], in[COUNT];
    for (int i = 0; i < COUNT; i++) out[i] = i + rank;
    MPI_Sendrecv(out, COUNT, MPI_INT, right, 0, in, COUNT, MPI_INT, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    assert(in[COUNT - 1] == COUNT - 1 + left);

    MPI_Win win;
    MPI_Win_create(in, sizeof(int[COUNT]), sizeof *in, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    MPI_Put(out, 1, MPI_INT, left, 7, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    assert(in[7] == right);
    MPI_Win_free(&win);
}

// Only a checked run looks at where a variable ends. This one is the topmost of its frame.
static __attribute__((noinline)) void whole_variable(void) {
    long values[4] = {rank};
    MPI_Bcast(values, 4, MPI_LONG, 0, MPI_COMM_WORLD);
    assert(values[0] == 0);
}

static void short_calls(void) {
    enum { ROUNDS = 200 };
    long *counter, one = 1, old;
    MPI_Win win;
    MPI_Win_allocate(sizeof *counter, sizeof *counter, MPI_INFO_NULL, MPI_COMM_WORLD, &counter, &win);
    *counter = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock_all(0, win);
    for (int round = 0; round < ROUNDS; round++) {
        int got, total;
        if (rank == 0) MPI_Send(&round, 1, MPI_INT, right, 0, MPI_COMM_WORLD);
        MPI_Recv(&got, 1, MPI_INT, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank != 0) MPI_Send(&got, 1, MPI_INT, right, 0, MPI_COMM_WORLD);
        MPI_Fetch_and_op(&one, &old, MPI_LONG, 0, 0, MPI_SUM, win);
        MPI_Win_flush(0, win);
        MPI_Allreduce(&got, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        assert(total == round * size);
    }
    MPI_Win_unlock_all(win);
    assert(rank != 0 || *counter == ROUNDS * size);
    MPI_Win_free(&win);
}

static void pages(void) {
    static long initialized = 7, zeroed[50000];
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    shmem_init();
    long *aligned = shmem_align(4 * page, 3 * page), *after = shmem_malloc(sizeof *after);
    assert((uintptr_t)aligned % (4 * page) == 0);
    shmem_long_p(&zeroed[49999], initialized + rank, right);
    shmem_long_p(aligned, rank, right);
    shmem_long_p(after, rank, right);
    shmem_barrier_all();
    assert(zeroed[49999] == 7 + left && *aligned == left);
    shmem_free(aligned);
    assert(*after == left);
    shmem_finalize();
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    left = (rank + size - 1) % size, right = (rank + 1) % size;
    numbers();
    private_memory();
    whole_variable();
    short_calls();
    pages();
    MPI_Finalize();

    struct utsname system;
    uname(&system);
    int bits = 64 - __builtin_clzl((uintptr_t)&system);
    if (rank == 0) printf("%s, glibc %s, pages of %ld, addresses of %d bits\nok\n", system.machine, gnu_get_libc_version(), sysconf(_SC_PAGESIZE), bits);
}
