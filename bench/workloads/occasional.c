// Calls, sizes and datatypes that everyday.c leaves out, on a ring of any size from 2 ranks.
#include "ring.h"

enum { MOST = 26 << 17, LARGE = 2 << 20, BLOCKS = 1000 }; // doubles: 26 and 16 MiB

static void exchange(int messages, int count, MPI_Datatype type) {
    MPI_Request requests[2 * messages];
    for (int i = 0; i < messages; i++) MPI_Irecv(in + i * count, count, type, left, i, MPI_COMM_WORLD, &requests[i]);
    for (int i = 0; i < messages; i++) MPI_Isend(out + i * count, count, type, right, i, MPI_COMM_WORLD, &requests[messages + i]);
    MPI_Waitall(2 * messages, requests, MPI_STATUSES_IGNORE);
}

static void probe_and_receive(void) {
    MPI_Request request;
    MPI_Status status;
    MPI_Isend(out, 4, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &request);
    MPI_Probe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
    MPI_Recv(in, 4, MPI_DOUBLE, status.MPI_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void messages(long n) {
    int lengths[BLOCKS], places[BLOCKS], sizes[] = {34, 34, 34}, face[] = {32, 32, 1}, corner[] = {1, 1, 1};
    MPI_Datatype type;
    for (int i = 0; i < BLOCKS; i++) lengths[i] = 1 + i % 3, places[i] = 9 * i + 7 * i % 5;
    MPI_Type_indexed(BLOCKS, lengths, places, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    ROW("exchange_indexed", n / 10, exchange(1, 1, type));
    REQUIRE(in[0] == left && in[places[BLOCKS - 1]] == left);
    MPI_Type_free(&type);
    ROW("make_subarray", n, MPI_Type_create_subarray(3, sizes, face, corner, MPI_ORDER_C, MPI_DOUBLE, &type);
        MPI_Type_commit(&type); MPI_Type_free(&type));
    ROW("probe_recv", n, probe_and_receive());
    REQUIRE(in[0] == left);
    // The second shows what the first has left in a library's buffers.
    ROW("neighbours_1mib", n / 1000, exchange(26, 1 << 17, MPI_DOUBLE));
    REQUIRE(in[0] == left && in[MOST - 1] == left);
    ROW("neighbours_128kib", n / 100, exchange(26, 1 << 14, MPI_DOUBLE));
    REQUIRE(in[0] == left);
}

static void collectives(long n) {
    static long double mine[256], sums[256];
    for (int i = 0; i < 256; i++) mine[i] = rank + 0.5L;
    ROW("alltoall_16mib", n / 1000, MPI_Alltoall(out, LARGE / size, MPI_DOUBLE, in, LARGE / size, MPI_DOUBLE, MPI_COMM_WORLD));
    REQUIRE(in[0] == 0 && in[LARGE / size * size - 1] == size - 1);
    ROW("bcast_16mib", n / 500, MPI_Bcast(rank ? in : out, LARGE, MPI_DOUBLE, 0, MPI_COMM_WORLD));
    REQUIRE(rank == 0 || in[LARGE - 1] == 0);
    ROW("scan_8b", n, MPI_Scan(out, in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD));
    REQUIRE(in[0] == rank * (rank + 1) / 2);
    ROW("allreduce_long_double", n / 10, MPI_Allreduce(mine, sums, 256, MPI_LONG_DOUBLE, MPI_SUM, MPI_COMM_WORLD));
    REQUIRE(sums[255] == size * size / 2.0L);
}

static void one_sided(long n) {
    static double memory[1024];
    MPI_Win win;
    MPI_Datatype column;
    MPI_Group all, origin, target;
    MPI_Win_create(memory, sizeof memory, sizeof *memory, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Type_vector(64, 1, 16, MPI_DOUBLE, &column);
    MPI_Type_commit(&column);
    MPI_Win_fence(0, win);
    ROW("created_column_fence", n / 4, MPI_Put(out, 1, column, right, 0, 1, column, win); MPI_Win_fence(0, win));
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    REQUIRE(memory[63 * 16] == left);

    MPI_Win_get_group(win, &all);
    MPI_Group_incl(all, 1, &left, &origin);
    MPI_Group_incl(all, 1, &right, &target);
    ROW("created_put_start", n / 4, MPI_Win_post(origin, 0, win); MPI_Win_start(target, 0, win);
        MPI_Put(out, 8, MPI_DOUBLE, right, 0, 8, MPI_DOUBLE, win); MPI_Win_complete(win); MPI_Win_wait(win));
    REQUIRE(memory[7] == left);

    MPI_Win_lock_all(0, win);
    ROW("created_get_flush", n / 4, MPI_Get(in, 8, MPI_DOUBLE, right, 0, 8, MPI_DOUBLE, win); MPI_Win_flush(right, win));
    MPI_Win_unlock_all(win);
    REQUIRE(in[0] == rank);
    MPI_Group_free(&all), MPI_Group_free(&origin), MPI_Group_free(&target);
    MPI_Type_free(&column);
    MPI_Win_free(&win);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    long n = count_arg(argc, argv, 10000);
    join_ring(MOST);
    messages(n);
    collectives(n);
    one_sided(n);
    free(out);
    free(in);
    MPI_Finalize();
    return 0;
}
