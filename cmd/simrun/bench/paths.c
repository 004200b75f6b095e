// Times the attribute, info, topology, transfer and collective paths of any MPI library. This is what "simrun bench" runs.
//
//     mpicc -O2 -o paths paths.c
//     mpiexec -n RANKS ./paths [WINDOWS [KEYS]]
//
// Each line of output is a path and its median nanoseconds. WINDOWS windows exist, and the one that is
// used has KEYS attributes; the info object has KEYS keys. Rank 0 alone runs the local paths.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WINDOW_BYTES = 4096, SAMPLES = 5, SAMPLE_NANOSECONDS = 2000000 };

static int rank, size, keyval, spare_keyval;
static MPI_Win win;
static MPI_Info info, hints;
static MPI_Comm ring;

#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition))

static void fail(const char *condition) {
    fprintf(stderr, "paths: this does not hold: %s\n", condition);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

static void win_get_attr_predefined(void) {
    MPI_Aint *bytes;
    int found;
    MPI_Win_get_attr(win, MPI_WIN_SIZE, &bytes, &found);
    REQUIRE(found && *bytes == WINDOW_BYTES);
}

static void win_get_attr(void) {
    void *value;
    int found;
    MPI_Win_get_attr(win, keyval, &value, &found);
    REQUIRE(found && value == &win);
}

static void win_set_attr(void) { MPI_Win_set_attr(win, keyval, &win); }

static void win_set_delete_attr(void) {
    MPI_Win_set_attr(win, spare_keyval, &win);
    MPI_Win_delete_attr(win, spare_keyval);
}

static void info_set(void) { MPI_Info_set(info, "measured", "value"); }

static void info_get(void) {
    char value[16];
    int found, length = sizeof value;
#if MPI_VERSION >= 4
    MPI_Info_get_string(info, "measured", &length, value, &found);
#else
    MPI_Info_get(info, "measured", length - 1, value, &found);
#endif
    REQUIRE(found && strcmp(value, "value") == 0);
}

static void win_set_info(void) { MPI_Win_set_info(win, hints); }

static void win_get_info_free(void) {
    MPI_Info used;
    MPI_Win_get_info(win, &used);
    MPI_Info_free(&used);
}

static void topo_test(void) {
    int kind;
    MPI_Topo_test(ring, &kind);
    REQUIRE(kind == MPI_CART);
}

static void cart_shift(void) {
    int from, to;
    MPI_Cart_shift(ring, 0, 1, &from, &to);
    REQUIRE(from == size - 1);
}

static void cart_coords_rank(void) {
    int place, back;
    MPI_Cart_coords(ring, size - 1, 1, &place);
    MPI_Cart_rank(ring, &place, &back);
    REQUIRE(back == size - 1);
}

static MPI_Comm new_ring(void) {
    int periodic = 1;
    MPI_Comm made;
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &periodic, 0, &made);
    return made;
}

static void cart_create_free(void) {
    MPI_Comm made = new_ring();
    MPI_Comm_free(&made);
}

static MPI_Win new_window(void) {
    void *base;
    MPI_Win made;
    MPI_Win_allocate(WINDOW_BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &made);
    return made;
}

static void win_allocate_free(void) {
    MPI_Win made = new_window();
    MPI_Win_free(&made);
}

// The transfers go round the ring. Their names end with the bytes that each rank sends.
enum { LARGE = 1 << 15 };
static double out[LARGE], in[LARGE];

static void exchange(int count) {
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Irecv(in, count, MPI_DOUBLE, (rank + size - 1) % size, 0, ring, &requests[0]);
    MPI_Isend(out, count, MPI_DOUBLE, (rank + 1) % size, 0, ring, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    REQUIRE(in[count - 1] == 1);
}

static void allreduce(int count) {
    MPI_Allreduce(out, in, count, MPI_DOUBLE, MPI_SUM, ring);
    REQUIRE(in[count - 1] == size);
}

static void bcast(int count) {
    MPI_Bcast(rank == 0 ? out : in, count, MPI_DOUBLE, 0, ring);
    REQUIRE(rank == 0 || in[count - 1] == 1);
}

static void exchange_8b(void) { exchange(1); }
static void exchange_256kib(void) { exchange(LARGE); }
static void allreduce_8b(void) { allreduce(1); }
static void allreduce_256kib(void) { allreduce(LARGE); }
static void bcast_8b(void) { bcast(1); }
static void bcast_256kib(void) { bcast(LARGE); }
static void barrier(void) { MPI_Barrier(ring); }

static void put_fence_8b(void) {
    MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    MPI_Put(out, 1, MPI_DOUBLE, (rank + 1) % size, 0, 1, MPI_DOUBLE, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
}

static void lock_accumulate_4kib(void) {
    int count = WINDOW_BYTES / sizeof(double), right = (rank + 1) % size;
    MPI_Win_lock(MPI_LOCK_SHARED, right, 0, win);
    MPI_Accumulate(out, count, MPI_DOUBLE, right, 0, count, MPI_DOUBLE, MPI_SUM, win);
    MPI_Win_unlock(right, win);
}

enum scope { LOCAL, COLLECTIVE };
#define PATH(run, scope) {#run, run, scope}

static const struct path {
    const char *name;
    void (*run)(void);
    enum scope scope;
} paths[] = {
    PATH(win_get_attr_predefined, LOCAL),
    PATH(win_get_attr, LOCAL),
    PATH(win_set_attr, LOCAL),
    PATH(win_set_delete_attr, LOCAL),
    PATH(info_set, LOCAL),
    PATH(info_get, LOCAL),
    PATH(win_set_info, COLLECTIVE),
    PATH(win_get_info_free, LOCAL),
    PATH(topo_test, LOCAL),
    PATH(cart_shift, LOCAL),
    PATH(cart_coords_rank, LOCAL),
    PATH(cart_create_free, COLLECTIVE),
    PATH(win_allocate_free, COLLECTIVE),
    PATH(exchange_8b, COLLECTIVE),
    PATH(exchange_256kib, COLLECTIVE),
    PATH(put_fence_8b, COLLECTIVE),
    PATH(lock_accumulate_4kib, COLLECTIVE),
    PATH(barrier, COLLECTIVE),
    PATH(bcast_8b, COLLECTIVE),
    PATH(bcast_256kib, COLLECTIVE),
    PATH(allreduce_8b, COLLECTIVE),
    PATH(allreduce_256kib, COLLECTIVE),
};

// Not MPI_Wtime, which a simulator may replace with simulated time.
static double now(void) {
    struct timespec t;
    timespec_get(&t, TIME_UTC);
    return (double)t.tv_sec * 1e9 + (double)t.tv_nsec;
}

// The ranks of a collective path all get the slowest one's time, and so agree on the next count.
static double elapsed(const struct path *path, long count) {
    double start = now();
    for (long i = 0; i < count; i++) path->run();
    double own = now() - start, slowest = own;
    if (path->scope == COLLECTIVE) MPI_Allreduce(&own, &slowest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return slowest;
}

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static void measure(const struct path *path) {
    double samples[SAMPLES];
    long count = 1;
    elapsed(path, 1); // a first call may be much slower
    while (elapsed(path, count) < SAMPLE_NANOSECONDS) count *= 2;
    for (int i = 0; i < SAMPLES; i++) samples[i] = elapsed(path, count) / (double)count;
    qsort(samples, SAMPLES, sizeof *samples, ascending);
    if (rank == 0) printf("%-24s %.1f\n", path->name, samples[SAMPLES / 2]);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int windows = argc > 1 ? atoi(argv[1]) : 1, keys = argc > 2 ? atoi(argv[2]) : 1;
    REQUIRE(windows > 0 && keys > 0);
    MPI_Win *wins = calloc(windows, sizeof *wins);
    int *keyvals = calloc(keys + 1, sizeof *keyvals);
    REQUIRE(wins && keyvals);

    // The window and the keys that are used lie in the middle, so that no order of search is favoured.
    for (int i = 0; i < windows; i++) wins[i] = new_window();
    for (int i = 0; i <= keys; i++) MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, MPI_WIN_NULL_DELETE_FN, &keyvals[i], NULL);
    win = wins[windows / 2];
    keyval = keyvals[keys / 2];
    spare_keyval = keyvals[keys];
    MPI_Info_create(&info);
    for (int i = 0; i < keys; i++) {
        char key[16];
        snprintf(key, sizeof key, "key%d", i);
        MPI_Info_set(info, i == keys / 2 ? "measured" : key, "value");
        MPI_Win_set_attr(win, keyvals[i], &win);
    }
    MPI_Info_create(&hints);
    MPI_Info_set(hints, "accumulate_ordering", "rar");
    ring = new_ring();
    for (int i = 0; i < LARGE; i++) out[i] = 1;

    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 0 || paths[i].scope == COLLECTIVE) measure(&paths[i]);
    }

    MPI_Comm_free(&ring);
    MPI_Info_free(&hints);
    MPI_Info_free(&info);
    for (int i = 0; i < windows; i++) MPI_Win_free(&wins[i]);
    for (int i = 0; i <= keys; i++) MPI_Win_free_keyval(&keyvals[i]);
    free(keyvals);
    free(wins);
    MPI_Finalize();
    return 0;
}
