// What only MPICH exports.
#include "abi/c/entry.h"

// The sentinels that are variables can have the standard ABI's values.
int *const MPI_UNWEIGHTED = (int *)10, *const MPI_WEIGHTS_EMPTY = (int *)11;
void *const MPI_T_PVAR_ALL_HANDLES = (void *)1;

extern int mpipriv1_[], mpipriv2_[], MPIR_F08_MPI_STATUS_IGNORE_OBJ[], MPIR_F08_MPI_STATUSES_IGNORE_OBJ[];
void *MPI_F_STATUS_IGNORE = &mpipriv1_[2], *MPI_F_STATUSES_IGNORE = mpipriv2_;
void *MPI_F08_STATUS_IGNORE = MPIR_F08_MPI_STATUS_IGNORE_OBJ, *MPI_F08_STATUSES_IGNORE = MPIR_F08_MPI_STATUSES_IGNORE_OBJ;

// For bindings that are built apart from MPICH.
int MPIR_fortran_true = 1, MPIR_fortran_false = 0;

COPY_ATTRIBUTE(MPIR_Dup_fn, true)

NO_GPU_SUPPORT(cuda)
NO_GPU_SUPPORT(hip)
NO_GPU_SUPPORT(ze)

int PMPIX_GPU_query_support(int gpu_type, int *is_supported) {
    (void)gpu_type;
    *is_supported = 0;
    return 0;
}
ALIAS(MPIX_GPU_query_support, PMPIX_GPU_query_support)

// The C++ bindings pass their callbacks in these forms.

static int call_operation_x(word function, word state, const word *args) {
    ((void (*)(word, word, long, int, word))function)(args[0], args[1], *(long *)args[2], *(int *)args[3], state);
    return 0;
}

int PMPI_Op_create_c(LIST_3(word));

int PMPIX_Op_create_x(word function, void (*release)(word), int commutes, word state, int *op) {
    simrun_caller = __builtin_return_address(0);
    int code = PMPI_Op_create_c(function, commutes, (word)op);
    if (code == 0) adapt_operation(*op, call_operation_x, state, release);
    return code;
}
ALIAS(MPIX_Op_create_x, PMPIX_Op_create_x)

static int call_cxx_operation(word function, word caller, const word *args) {
    ((void (*)(word, word, int, int, word))caller)(args[0], args[1], *(int *)args[2], *(int *)args[3], function);
    return 0;
}

void MPII_Op_set_cxx(int op, word caller) { adapt_operation(op, call_cxx_operation, caller, NULL); }

static int call_errhandler_x(word function, word state, const word *args) {
    ((void (*)(word, int, word))function)(*(word *)args[0], *(int *)args[1], state);
    return 0;
}

// The handler's state is kept for good, as its relay is.
#define ERRHANDLER_X(object) \
    int PMPIX_##object##_create_errhandler_x(word function, word release, word state, word errhandler) { \
        static const struct change changes[] = {{1, VALUES, OUT, .rule = ONE, .kind = &errhandler_kind}, {0}}; \
        static struct function create = {"PMPI_" #object "_create_errhandler", NULL, changes, NULL}; \
        (void)release; \
        word relay = relay_for(function, object##_errhandler_function, call_errhandler_x, state); \
        if (!relay) return (int)errorcode_kind.to_foreign(call_missing(TOO_MANY_CALLBACKS, SIMRUN_CALLER)); \
        return call_standard(&create, __builtin_return_address(0), (const word[MAX_WORDS]){relay, errhandler}); \
    } \
    ALIAS(MPIX_##object##_create_errhandler_x, PMPIX_##object##_create_errhandler_x)

ERRHANDLER_X(Comm)
ERRHANDLER_X(File)
ERRHANDLER_X(Session)
ERRHANDLER_X(Win)
