// Reductions on wide and padded types, and a user operation that does not commute.
// pes: 4
// expect: ok
#include <complex.h>
#include <float.h>

#include "../check.h"

static void long_doubles_round_as_the_processor_does(void) {
    volatile long double values[] = {1.0L / 3, -7e-19L, 1, LDBL_MAX, LDBL_MIN / 3, -0.0L, 0.75L};
    int n = sizeof values / sizeof *values;
    for (int i = 0; i < n * n; i++) {
        long double x = values[i / n], y = values[i % n], sum = y, product = y;
        MPI_Reduce_local(&x, &sum, 1, MPI_LONG_DOUBLE, MPI_SUM);
        MPI_Reduce_local(&x, &product, 1, MPI_LONG_DOUBLE, MPI_PROD);
        CHECK(sum == x + y && product == x * y);
    }
    long double complex x = 2 + I, y = 3 - 4 * I;
    MPI_Reduce_local(&x, &y, 1, MPI_C_LONG_DOUBLE_COMPLEX, MPI_PROD);
    CHECK(y == 10 - 5 * I);
}

static void padded_pairs(void) {
    struct {
        short value;
        int index;
    } pairs[2] = {{5, rank}, {rank, rank}};
    MPI_Allreduce(MPI_IN_PLACE, pairs, 2, MPI_SHORT_INT, MPI_MAXLOC, WORLD);
    CHECK(pairs[0].index == 0 && pairs[1].value == size - 1 && pairs[1].index == size - 1);
}

// A number and its power of ten, with a gap between them. Joining their digits does not commute.
struct digits {
    int number, gap, scale;
};

static void join(void *in, void *inout, int *count, MPI_Datatype *type) {
    struct digits *high = in, *low = inout;
    int bytes;
    MPI_Type_size(*type, &bytes);
    CHECK(bytes == 2 * sizeof(int));
    for (int i = 0; i < *count; i++) {
        low[i].number += high[i].number * low[i].scale;
        low[i].scale *= high[i].scale;
    }
}

static void user_operation_outlives_its_handles(void) {
    MPI_Datatype type;
    MPI_Op op;
    MPI_Request request;
    int commutes, want = 0;
    MPI_Type_vector(2, 1, 2, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(join, 0, &op);
    MPI_Op_commutative(op, &commutes);
    struct digits mine[2] = {{rank + 1, 0, 10}, {7, 0, 10}}, all[2] = {{0, -1, 0}, {0, -1, 0}};
    MPI_Iallreduce(mine, all, 2, type, op, WORLD, &request);
    MPI_Type_free(&type);
    MPI_Op_free(&op);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int i = 1; i <= size; i++) want = 10 * want + i;
    CHECK(!commutes && all[0].number == want && all[1].number % 100 == 77 && all[0].gap == -1);
}

static void refusals(void) {
    double x = 1, y = 2;
    MPI_Op op = MPI_SUM;
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK(MPI_Reduce_local(&x, &y, 1, MPI_DOUBLE, MPI_BAND) == MPI_ERR_OP);
    CHECK(MPI_Reduce_local(&x, &x, 1, MPI_DOUBLE, MPI_SUM) == MPI_ERR_BUFFER);
    CHECK(MPI_Op_free(&op) == MPI_ERR_OP);
}

int main(void) {
    start();
    long_doubles_round_as_the_processor_does();
    padded_pairs();
    user_operation_outlives_its_handles();
    refusals();
    return finish();
}
