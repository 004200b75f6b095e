// Commits the fault that its argument names. With none, it runs the cure of each, and what looks like a fault and is none.
#include <complex.h>
#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define WORLD MPI_COMM_WORLD
#define APART __attribute__((noinline))

static int rank, peer, n;
static bool wrong;

static void share(void *data, int count, MPI_Datatype type) { MPI_Bcast(data, count, type, 0, WORLD); }

static MPI_Datatype committed(MPI_Datatype type) { return MPI_Type_commit(&type), type; }

static void receive(void) { MPI_Recv((int[64]){0}, 64, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE); }

APART static void share_apart(void *data, int count, MPI_Datatype type) { share(data, count, type); }

static void type_of_local(void) {
    long cells = 7;
    share_apart(&cells, 1, wrong ? MPI_INT : MPI_LONG); // <- type_of_local
}

static void type_of_static(void) {
    static float weights[8];
    share(weights + 2, 2, wrong ? MPI_INT : MPI_FLOAT); // <- type_of_static
}

static struct { int steps; bool done; char rest[3]; } settings;

static void type_of_member(void) {
    MPI_Allreduce(MPI_IN_PLACE, &settings.done, 1, wrong ? MPI_INT : MPI_C_BOOL, MPI_LOR, WORLD); // <- type_of_member
}

static void type_of_heap(void) {
    long *ids = calloc(n, sizeof *ids);
    share_apart(ids + 1, n - 1, wrong ? MPI_DOUBLE : MPI_LONG); // <- type_of_heap
    free(ids);
}

struct grid { int size; float **rows; };

APART static void share_row(struct grid *g) {
    share(g->rows[1], 2, wrong ? MPI_DOUBLE : MPI_FLOAT); // <- type_behind_pointers
    g->size++;
}

static void type_behind_pointers(void) {
    struct grid g = {2, malloc(2 * sizeof(float *))};
    for (int i = 0; i < 2; i++) g.rows[i] = calloc(n, sizeof(float));
    share_row(&g);
}

static void type_in_datatype(void) {
    struct atom { double x; long id; } atom = {0};
    MPI_Datatype type;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, offsetof(struct atom, id)}, (MPI_Datatype[]){MPI_DOUBLE, wrong ? MPI_INT : MPI_LONG}, &type);
    share(&atom, 1, committed(type)); // <- type_in_datatype
    MPI_Type_free(&type);
}

static void bounds_of_heap(void) {
    int *values = calloc(wrong ? n : n * sizeof *values, 1); // <- bounds_of_heap
    share(values, n, MPI_INT);                               // <- bounds_of_heap
    free(values);
}

static void bounds_of_local(void) {
    int values[3] = {0};
    share(values, 3 + wrong, MPI_INT); // <- bounds_of_local
}

static void bounds_of_column(void) {
    double *matrix = calloc(n * n, sizeof *matrix);
    MPI_Datatype column;
    MPI_Type_vector(n, 1, n, MPI_DOUBLE, &column);
    share(matrix + n - !wrong, 1, committed(column)); // <- bounds_of_column
    MPI_Type_free(&column);
    free(matrix);
}

static void bounds_of_entry(void) {
    double *values = calloc(n, sizeof *values);
    MPI_Datatype picked;
    MPI_Type_indexed(2, (int[]){1, 2}, (int[]){0, n - 2 + wrong}, MPI_DOUBLE, &picked);
    share(values, 1, committed(picked)); // <- bounds_of_entry
    MPI_Type_free(&picked);
    free(values);
}

static void bounds_of_block(void) {
    int *all = calloc(2 * n, sizeof *all);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_INT, all, (int[]){n, n}, (int[]){0, n + wrong}, MPI_INT, WORLD); // <- bounds_of_block
    free(all);
}

static void bounds_wrapped(void) {
    const size_t far = 2200u << 20;
    char *all = malloc(far + 1), mine = 0;
    MPI_Allgatherv(&mine, 1, MPI_CHAR, all, (int[]){1, 1}, (int[]){0, wrong ? (int)far : 1}, MPI_CHAR, WORLD); // <- bounds_wrapped
    free(all);
}

static void bounds_of_window(void) {
    int *cells;
    MPI_Win window;
    MPI_Alloc_mem(n * sizeof *cells, MPI_INFO_NULL, &cells);                                            // <- bounds_of_window
    MPI_Win_create(cells, n * (wrong ? sizeof cells : sizeof *cells), 1, MPI_INFO_NULL, WORLD, &window); // <- bounds_of_window
    MPI_Win_free(&window);
    MPI_Free_mem(cells);
}

APART static void bounds_of_automatic(void) {
    int values[n];
    memset(values, 0, sizeof values);
    share(values, wrong ? 100 * n : n, MPI_INT); // <- bounds_of_automatic
}

static void bounds_of_statuses(void) {
    MPI_Request requests[] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Status status;
    MPI_Waitsome(2, requests, &(int){0}, (int[2]){0}, &status); // only as many as are done need room
    MPI_Waitall(1 + wrong, requests, &status);                  // <- bounds_of_statuses
}

static void bounds_of_counts(void) {
    int *counts = calloc(2 - wrong, sizeof *counts), all;
    MPI_Allgatherv(&rank, 0, MPI_INT, &all, counts, (int[]){0, 0}, MPI_INT, WORLD); // <- bounds_of_counts
    free(counts);
}

static void bounds_of_packed(void) {
    char *packed = malloc(wrong ? 1 : sizeof n);
    MPI_Pack(&n, 1, MPI_INT, packed, 100, &(int){0}, WORLD); // <- bounds_of_packed
    share(packed, sizeof n, MPI_PACKED);
    free(packed);
}

static void lifetime_of_file_buffer(void) {
    int *values = calloc(n, sizeof *values);
    MPI_File file;
    MPI_Request request;
    MPI_File_open(MPI_COMM_SELF, __FILE__, MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    MPI_File_iread(file, values, n, MPI_INT, &request); // <- lifetime_of_file_buffer
    if (wrong) free(values);                            // <- lifetime_of_file_buffer
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (!wrong) free(values);
    MPI_File_close(&file);
}

static void lifetime_free(void) {
    int *values = calloc(n, sizeof *values);
    MPI_Request request;
    MPI_Isend(values, n, MPI_INT, peer, 0, WORLD, &request); // <- lifetime_free
    if (wrong) free(values);                                 // <- lifetime_free
    receive();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (!wrong) free(values);
}

static void lifetime_realloc(void) {
    int *values = calloc(n, sizeof *values);
    MPI_Request request;
    MPI_Ibcast(values, n, MPI_INT, 0, WORLD, &request); // <- lifetime_realloc
    if (!wrong) MPI_Wait(&request, MPI_STATUS_IGNORE);
    values = realloc(values, 1000); // <- lifetime_realloc
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    share(values, 1, MPI_INT);
    free(values);
}

static void lifetime_persistent(void) {
    int *values = calloc(300, sizeof *values);
    MPI_Request request;
    MPI_Send_init(values + 8, n, MPI_INT, peer, 0, WORLD, &request);
    if (wrong) free(values); // <- lifetime_persistent
    share(malloc(300 * sizeof *values), 1, MPI_BYTE); // which would take its place
    MPI_Start(&request);     // <- lifetime_persistent
    receive();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (!wrong) free(values);
    MPI_Request_free(&request);
}

APART static void put_value(int value, MPI_Win window) {
    MPI_Put(&value, 1, MPI_INT, peer, 0, 1, MPI_INT, window); // <- lifetime_return
    if (!wrong) MPI_Win_flush_local(peer, window);
} // <- lifetime_return

static void lifetime_return(void) {
    int *cell;
    MPI_Win window;
    MPI_Win_allocate(sizeof *cell, 1, MPI_INFO_NULL, WORLD, &cell, &window);
    MPI_Win_lock_all(0, window);
    put_value(n, window);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

static inline __attribute__((always_inline)) void post(MPI_Request *request) {
    int header[2] = {rank, n};
    MPI_Isend(header, 2, MPI_INT, peer, 0, WORLD, request); // <- lifetime_inlined
    if (!wrong) receive(), MPI_Wait(request, MPI_STATUS_IGNORE);
}

static void lifetime_inlined(void) {
    MPI_Request request;
    post(&request);
    if (wrong) receive();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void lifetime_block(void) {
    MPI_Request request;
    int kept = n;
    if (n > 0) {
        int count = n;
        MPI_Isend(wrong ? &count : &kept, 1, MPI_INT, peer, 0, WORLD, &request); // <- lifetime_block
    }
    receive();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void window_freed(void) {
    int *cells = calloc(n, sizeof *cells);
    MPI_Win window;
    MPI_Win_create(cells, n * sizeof *cells, 1, MPI_INFO_NULL, WORLD, &window); // <- window_freed
    if (wrong) cells = realloc(cells, 1000);                                    // <- window_freed
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    free(cells);
}

static void add_at(MPI_Aint size, MPI_Aint index) {
    double *sums, one = 1;
    MPI_Win window;
    MPI_Win_allocate(size * sizeof *sums, sizeof *sums, MPI_INFO_NULL, WORLD, &sums, &window); // <- unset_sum unset_far
    sums[0] = 0;
    if (!wrong) sums[index] = 0;
    MPI_Win_fence(0, window);
    MPI_Accumulate(&one, 1, MPI_DOUBLE, peer, index, 1, MPI_DOUBLE, MPI_SUM, window); // <- unset_sum unset_far
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

static void unset_sum(void) { add_at(2, 1); }

static void unset_far(void) { add_at(1 << 25, 1 << 24); }

static void unset_reduced(void) {
    int *counts, totals[2];
    MPI_Win window;
    MPI_Win_allocate_shared(sizeof totals, 1, MPI_INFO_NULL, WORLD, &counts, &window); // <- unset_reduced
    memset(counts, 0, wrong ? sizeof *counts : sizeof totals);
    MPI_Allreduce(counts, totals, 2, MPI_INT, MPI_SUM, WORLD); // <- unset_reduced
    MPI_Win_free(&window);
}

static void type_with_short_extent(void) {
    struct { int id; float weight; double unsent; } items[4] = {{0}};
    MPI_Datatype pair, item;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 4}, (MPI_Datatype[]){MPI_INT, MPI_FLOAT}, &pair);
    MPI_Type_create_resized(pair, 0, wrong ? 8 : sizeof *items, &item);
    share(items, 4, committed(item)); // <- type_with_short_extent
    MPI_Type_free(&item), MPI_Type_free(&pair);
}

static void type_in_work_space(void) {
    static double *work;
    work = malloc(n * sizeof *work);
    for (int i = 0; i < n; i++) work[i] = 1.5;
    for (int i = 0; !wrong && rank == 0 && i < 3; i++) memcpy((char *)work + i * sizeof i, &i, sizeof i);
    share_apart(work, 3, MPI_INT); // <- type_in_work_space
    free(work);
}

static void post_value(int value, MPI_Request *request) {
    MPI_Isend(&value, 1, MPI_INT, peer, 0, WORLD, request); // <- lifetime_of_parameter
    if (!wrong) receive(), MPI_Wait(request, MPI_STATUS_IGNORE);
}

static void lifetime_of_parameter(void) {
    MPI_Request request;
    post_value(rank, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void bounds_of_text(void) {
    char *text = malloc(wrong ? 4 : MPI_MAX_ERROR_STRING);
    MPI_Error_string(MPI_ERR_TRUNCATE, text, &(int){0}); // <- bounds_of_text
    free(text);
}

static void like_types(void) {
    struct { double x, y, z; } point = {0};
    struct { int id; double mass; } mixed = {0};
    struct { double value; int where; } best = {0};
    union { double real; int parts[2]; } either = {0};
    enum { SOLID, LIQUID } phase = LIQUID;
    double complex wave[2] = {0};
    double pairs[4] = {0};
    size_t size = 0;
    void *pointer = NULL;
    share(&point.x, 3, MPI_DOUBLE), share(&mixed, sizeof mixed, MPI_BYTE), share(&mixed, sizeof mixed, MPI_CHAR), share(&mixed.mass, 1, MPI_DOUBLE);
    share(&best, 1, MPI_DOUBLE_INT), share(&either, 2, MPI_INT), share(&phase, 1, MPI_INT), share(wave, 4, MPI_DOUBLE);
    share(pairs, 2, MPI_C_DOUBLE_COMPLEX), share(&size, 1, MPI_UNSIGNED_LONG), share(&pointer, 1, MPI_AINT), share(&(float){1}, 1, MPI_FLOAT);
    for (int i = 0; i < 2; i++) { // these may share a slot
        if (i == rank % 1) {
            long wide[40] = {0};
            share(wide, 40, MPI_LONG);
        } else {
            float narrow[100] = {0};
            share(narrow, 100, MPI_FLOAT);
        }
    }
}

static void like_pools(void) {
    static double fixed[16];
    double *work = calloc(2 * n, sizeof *work);
    int *indices = (int *)(work + n), *carved = (int *)(fixed + 8);
    share_apart(work, n, MPI_DOUBLE), share_apart(indices, n, MPI_INT), share_apart(carved, 2, MPI_INT);
    free(work);
    float *again = calloc(2 * n, sizeof *work); // work may lead here too
    share_apart(again, n, MPI_FLOAT);
    struct header { int kind, length; } *message = calloc(1, sizeof *message + n * sizeof(double));
    share(message + 1, n, MPI_DOUBLE);
    free(message);
    char *mapped = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    share(mapped, 512, MPI_DOUBLE);
    munmap(mapped, 4096);
}

static void like_spans(void) {
    static int third;
    int first = 0, second = 0, *rows[3];
    MPI_Aint at[6];
    MPI_Datatype type;
    for (int i = 0; i < 3; i++) MPI_Get_address(rows[i] = calloc(1, sizeof(int)), &at[i]);
    MPI_Get_address(&first, &at[3]), MPI_Get_address(&second, &at[4]), MPI_Get_address(&third, &at[5]);
    MPI_Type_create_hindexed_block(6, 1, at, MPI_INT, &type);
    share(MPI_BOTTOM, 1, committed(type));
    MPI_Type_free(&type);
    for (int i = 5; i >= 0; i--) at[i] -= at[0];
    MPI_Type_create_hindexed_block(6, 1, at, MPI_INT, &type);
    share(rows[0], 1, committed(type));
    MPI_Type_free(&type);
    MPI_Allgatherv(&rank, 1, MPI_INT, rows[0], (int[]){1, 1}, (int[]){0, at[1] / (int)sizeof(int)}, MPI_INT, WORLD);
    MPI_Send(rows[0], 100, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Gather(&rank, 1, MPI_INT, rank == 0 ? (void *)(int[2]){0} : rows[0], 1, MPI_INT, 0, WORLD);
}

static void *wait_for(void *request) { return MPI_Wait(request, MPI_STATUS_IGNORE), NULL; }

static void like_lifetimes(void) {
    int *values = calloc(n, sizeof *values), local = 0, done = 0;
    MPI_Request request;
    pthread_t waiter;
    MPI_Isend(values, n, MPI_INT, peer, 0, WORLD, &request);
    MPI_Request_free(&request);
    receive();
    MPI_Barrier(WORLD);
    free(values);

    MPI_Isend(values = calloc(n, sizeof *values), n, MPI_INT, peer, 0, WORLD, &request);
    for (receive(); !done;) MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
    free(values);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    MPI_Isend(&local, 1, MPI_INT, peer, 0, WORLD, &request);
    receive();
    pthread_create(&waiter, NULL, wait_for, &request);
    pthread_join(waiter, NULL);
}

static void like_unset(void) {
    long *cells, old, value = 5;
    MPI_Win window;
    MPI_Request request;
    MPI_Win_allocate(4 * sizeof *cells, sizeof *cells, MPI_INFO_NULL, WORLD, &cells, &window);
    MPI_Win_lock_all(0, window);
    MPI_Fetch_and_op(&value, &old, MPI_LONG, peer, 1, MPI_REPLACE, window);
    MPI_Accumulate(&value, 1, MPI_LONG, peer, 1, 1, MPI_LONG, MPI_SUM, window);
    long *origin = calloc(1, sizeof *origin);
    MPI_Rput(origin, 1, MPI_LONG, peer, 0, 1, MPI_LONG, window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    free(origin);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

#define S(name) {#name, name}
static const struct { const char *name; void (*run)(void); } scenarios[] = {
    S(type_of_local), S(type_of_static), S(type_of_member), S(type_of_heap), S(type_behind_pointers), S(type_in_datatype),
    S(bounds_of_heap), S(bounds_of_local), S(bounds_of_column), S(bounds_of_entry), S(bounds_of_block), S(bounds_wrapped), S(bounds_of_window),
    S(bounds_of_automatic), S(bounds_of_statuses), S(bounds_of_counts), S(bounds_of_packed), S(bounds_of_text), S(type_with_short_extent),
    S(lifetime_of_file_buffer), S(lifetime_of_parameter), S(type_in_work_space),
    S(lifetime_free), S(lifetime_realloc), S(lifetime_persistent), S(lifetime_return), S(lifetime_inlined), S(lifetime_block), S(window_freed),
    S(unset_sum), S(unset_far), S(unset_reduced), S(like_types), S(like_pools), S(like_spans), S(like_lifetimes), S(like_unset),
};

int main(int argc, char **argv) {
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &n);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &n);
    peer = 1 - rank, n *= 4, wrong = argc == 2;
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        if (argc == 1 || strcmp(argv[1], scenarios[i].name) == 0) scenarios[i].run();
    return MPI_Finalize();
}
