// What only Open MPI exports.
#include <mpi.h>

#include "abi/c/entry.h"

__attribute__((constructor)) static void announce(void) { simrun_for_open_mpi = true; }

extern int mpi_fortran_status_ignore_[], mpi_fortran_statuses_ignore_[];
void *MPI_F_STATUS_IGNORE = mpi_fortran_status_ignore_, *MPI_F_STATUSES_IGNORE = mpi_fortran_statuses_ignore_;
void *MPI_F08_STATUS_IGNORE = mpi_fortran_status_ignore_, *MPI_F08_STATUSES_IGNORE = mpi_fortran_statuses_ignore_;

// Datatypes that older headers name, and that are invalid here.
_Alignas(64) char ompi_mpi_c_complex[512], ompi_mpi_ldblcplex[512], ompi_mpi_unavailable[512];

#define ATTRIBUTE_CALLBACKS(prefix) \
    COPY_ATTRIBUTE(prefix##DUP_FN, true) \
    COPY_ATTRIBUTE(prefix##NULL_COPY_FN, false) \
    int prefix##NULL_DELETE_FN(void) { return 0; }

ATTRIBUTE_CALLBACKS(OMPI_C_MPI_)
ATTRIBUTE_CALLBACKS(OMPI_C_MPI_COMM_)
ATTRIBUTE_CALLBACKS(OMPI_C_MPI_TYPE_)
ATTRIBUTE_CALLBACKS(OMPI_C_MPI_WIN_)

NO_GPU_SUPPORT(cuda)
NO_GPU_SUPPORT(rocm)

// The rest is for Open MPI 4's own libmpi_cxx, which every C++ program of that release loads.

char ompi_errcode_intern_lastused[4], ompi_errcodes_intern[120], ompi_registered_datareps[64];

static int call_cxx_operation(word intercept, word function, const word *args) {
    ((void (*)(word, word, word, word, word))intercept)(args[0], args[1], args[2], args[3], function);
    return 0;
}

void ompi_op_set_cxx_callback(word op, word function) { adapt_operation(op, call_cxx_operation, function, NULL); }

// These go on to use the insides of Open MPI's objects, so no error handler gets a say.
#define UNFIT(name, what) \
    void name(void) { \
        call_missing(what " of Open MPI's C++ bindings", SIMRUN_CALLER); \
        STANDARD(Abort)(MPI_COMM_WORLD, 1); \
    }

UNFIT(ompi_attr_create_keyval, "Create_keyval")
UNFIT(ompi_errhandler_create, "Create_errhandler")
UNFIT(ompi_errhandler_invoke, "error handling")
