// A rank that calls often takes a shorter way into Go, and an error must come back along it.
// pes: 1
// expect: ok
#include "../check.h"

static int handled;

static void count(MPI_Comm *comm, int *code, ...) {
    int flag;
    CHECK(MPI_Comm_test_inter(*comm, &flag) == MPI_SUCCESS && *code != MPI_SUCCESS);
    handled++;
}

int main(void) {
    enum { ROUNDS = 20000 };
    start();
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(count, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    for (int round = 0; round < ROUNDS; round++) {
        int flag = 1, class;
        CHECK(MPI_Comm_test_inter(WORLD, &flag) == MPI_SUCCESS && !flag);
        MPI_Error_class(MPI_Bcast(&flag, -1, MPI_INT, 0, WORLD), &class);
        CHECK(class == MPI_ERR_COUNT);
    }
    CHECK(handled == ROUNDS);
    MPI_Errhandler_free(&handler);
    return finish();
}
