// Callbacks may call MPI, and a key lives as long as its attributes.
// pes: 2
// expect: ok
#include "../check.h"

static int deletions;

static int add_size(MPI_Comm comm, int key, void *state, void *in, void *out, int *keep) {
    int n;
    MPI_Comm_size(comm, &n);
    *(char **)out = (char *)in + n;
    *keep = 1;
    return MPI_SUCCESS;
}

static int count_deletion(MPI_Comm comm, int key, void *value, void *state) {
    ++*(int *)state;
    return MPI_Barrier(comm);
}

int main(void) {
    start();
    static char text[] = "attribute";
    int key, flag, *tag_limit;
    char *value;
    MPI_Comm copy, later;
    MPI_Request request;
    MPI_Comm_create_keyval(add_size, count_deletion, &key, &deletions);
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_set_attr(copy, key, text);
    MPI_Comm_idup(copy, &later, &request);
    MPI_Comm_set_errhandler(later, MPI_ERRORS_ABORT);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_get_attr(later, key, &value, &flag);
    CHECK(flag && value == text + 2);
    MPI_Comm_get_attr(WORLD, key, &value, &flag);
    CHECK(!flag);
    MPI_Comm_free_keyval(&key);
    MPI_Comm_free(&later);
    MPI_Comm_free(&copy);
    CHECK(deletions == 2 && key == MPI_KEYVAL_INVALID);
    MPI_Comm_get_attr(WORLD, MPI_TAG_UB, &tag_limit, &flag);
    CHECK(flag && *tag_limit >= 32767);
    CHECK(MPI_Comm_f2c(MPI_Comm_c2f(WORLD)) == WORLD);
    return finish();
}
