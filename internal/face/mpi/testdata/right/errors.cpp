// Bad arguments give their classes through the object's handler, which may throw.
// pes: 2
// stderr: MPI_Register_datarep is not implemented
// expect: ok
#include "../check.h"

struct Raised {
    MPI_Comm comm;
    int code;
};

static void throw_it(MPI_Comm *comm, int *code, ...) { throw Raised{*comm, *code}; }

static void classes() {
    int value = 0, pair[2] = {1, 2};
    MPI_Comm copy, freed;
    MPI_Datatype uncommitted;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_dup(WORLD, &copy);
    freed = copy;
    MPI_Comm_free(&copy);
    MPI_Comm_dup(WORLD, &copy);
    MPI_Type_contiguous(1, MPI_INT, &uncommitted);
    CHECK(MPI_Barrier(freed) == MPI_ERR_COMM);
    CHECK(MPI_Barrier(MPI_COMM_NULL) == MPI_ERR_COMM);
    CHECK(MPI_Barrier((MPI_Comm)MPI_INT) == MPI_ERR_COMM);
    CHECK(MPI_Comm_rank(copy, NULL) == MPI_ERR_ARG);
    CHECK(MPI_Send(&value, -1, MPI_INT, 0, 0, copy) == MPI_ERR_COUNT);
    CHECK(MPI_Send(NULL, 1, MPI_INT, 0, 0, copy) == MPI_ERR_BUFFER);
    CHECK(MPI_Send(&value, 1, uncommitted, 0, 0, copy) == MPI_ERR_TYPE);
    CHECK(MPI_Send(&value, 1, MPI_INT, size, 0, copy) == MPI_ERR_RANK);
    CHECK(MPI_Send(&value, 1, MPI_INT, 0, MPI_ANY_TAG, copy) == MPI_ERR_TAG);
    CHECK(MPI_Bsend(&value, 1, MPI_INT, 0, 0, copy) == MPI_ERR_BUFFER);
    CHECK(MPI_Bcast(&value, 1, MPI_INT, size, copy) == MPI_ERR_ROOT);
    CHECK(MPI_Allreduce(pair, &value, 1, MPI_INT, MPI_OP_NULL, copy) == MPI_ERR_OP);
    CHECK(MPI_Allreduce(pair, pair, 1, MPI_INT, MPI_SUM, copy) == MPI_ERR_BUFFER);
    CHECK(MPI_Recv(NULL, 0, MPI_DATATYPE_NULL, MPI_PROC_NULL, 0, copy, MPI_STATUS_IGNORE) == MPI_SUCCESS);
    CHECK(MPI_Comm_set_attr(copy, MPI_TAG_UB, &value) == MPI_ERR_KEYVAL);
    CHECK(MPI_Register_datarep("mine", NULL, NULL, NULL, NULL) == MPI_ERR_UNSUPPORTED_OPERATION);

    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Isend(pair, 2, MPI_INT, right, 0, copy, &requests[0]);
    MPI_Irecv(&value, 1, MPI_INT, left, 0, copy, &requests[1]);
    CHECK(MPI_Waitall(2, requests, statuses) == MPI_ERR_IN_STATUS);
    CHECK(statuses[0].MPI_ERROR == MPI_SUCCESS && statuses[1].MPI_ERROR == MPI_ERR_TRUNCATE);
    MPI_Type_free(&uncommitted);
    MPI_Comm_free(&copy);
}

static void too_many_communicators() {
    static MPI_Comm all[1 << 17];
    int made = 0;
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    while (made < 1 << 17 && MPI_Comm_dup(MPI_COMM_SELF, &all[made]) == MPI_SUCCESS) made++;
    CHECK(made == 65536);
    while (made > 0) MPI_Comm_free(&all[--made]);
}

static void handlers() {
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(throw_it, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Errhandler_free(&handler);
    int caught = 0;
    for (int i = 0; i < 3; i++) {
        try {
            MPI_Comm_size(MPI_COMM_NULL, &size);
        } catch (Raised raised) {
            caught += raised.comm == MPI_COMM_SELF && raised.code == MPI_ERR_COMM;
        }
    }
    CHECK(caught == 3);
}

static void added_codes() {
    int added_class, code, found, length;
    char text[MPI_MAX_ERROR_STRING];
    MPI_Add_error_class(&added_class);
    MPI_Add_error_code(added_class, &code);
    MPI_Add_error_string(code, "out of cheese");
    MPI_Error_class(code, &found);
    MPI_Error_string(code, text, &length);
    CHECK(found == added_class && length == 13 && strcmp(text, "out of cheese") == 0);
}

int main() {
    start();
    classes();
    too_many_communicators();
    handlers();
    added_codes();
    return finish();
}
