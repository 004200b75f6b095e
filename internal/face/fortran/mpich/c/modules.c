// The procedures and variables of MPICH's modules.
#include "fortran/foreign/modules.h"

#define F08 "__mpi_f08_types_MOD_"

#define OF_HANDLE(name) \
    HANDLE_TYPE(mpi_constants, name) HANDLE_TYPE(mpi_f08_types, name) \
    SYMBOL(same, "__mpi_constants_MOD_" #name "eq") SYMBOL(different, "__mpi_constants_MOD_" #name "neq") \
    SYMBOL(same, F08 "mpi_" #name "_eq") SYMBOL(same, F08 "mpi_" #name "_f08_eq_f") SYMBOL(same, F08 "mpi_" #name "_f_eq_f08") \
    SYMBOL(different, F08 "mpi_" #name "_neq") SYMBOL(different, F08 "mpi_" #name "_f08_neq_f") SYMBOL(different, F08 "mpi_" #name "_f_neq_f08") \
    SYMBOL(value_of, F08 "mpi_" #name "_c2f") SYMBOL(value_of, F08 "mpi_" #name "_f2c")

ROUTINE int value_of(int handle) { return handle; }

EACH_HANDLE_TYPE(OF_HANDLE)
STATUS_TYPE(mpi_constants)
STATUS_TYPE(mpi_f08_types)

#define CONSTANT(name, value) int __mpi_f08_compile_constants_MOD_##name = value;
EACH_PREDEFINED_HANDLE(CONSTANT)

ROUTINE void convert_status(MPI_Status *from, MPI_Status *to, int *ierror) {
    memmove(to, from, sizeof *to);
    if (ierror) *ierror = MPI_SUCCESS;
}
SYMBOL(convert_status, F08 "mpi_status_f2f08") SYMBOL(convert_status, F08 "pmpi_status_f2f08")
SYMBOL(convert_status, F08 "mpi_status_f082f") SYMBOL(convert_status, F08 "pmpi_status_f082f")

// MPI_Sizeof has a procedure for each type. MPICH 5 names them by size, and MPICH 4 by kind.
#define IN_MPI(type, bytes) SYMBOL(size_##bytes, "__mpi_sizeofs_MOD_mpi_sizeof_" #type) SYMBOL(size_##bytes, "__mpi_sizeofs_MOD_mpi_sizeof_" #type "v")
IN_MPI(ch1, 1) IN_MPI(i1, 1) IN_MPI(i2, 2) IN_MPI(i4, 4) IN_MPI(i8, 8) IN_MPI(l4, 4) IN_MPI(r4, 4) IN_MPI(r8, 8) IN_MPI(cx8, 8) IN_MPI(cx16, 16)
IN_MPI(ch, 1) IN_MPI(i, 4) IN_MPI(l, 4) IN_MPI(r, 4) IN_MPI(d, 8) IN_MPI(cx, 8)

#define IN_F08(type, bytes) SYMBOL(size_##bytes, F08 "mpi_sizeof_" #type)
IN_F08(character, 1) IN_F08(logical, 4) IN_F08(xint8, 1) IN_F08(xint16, 2) IN_F08(xint32, 4) IN_F08(xint64, 8)
IN_F08(xreal32, 4) IN_F08(xreal64, 8) IN_F08(xreal128, 16) IN_F08(xcomplex32, 8) IN_F08(xcomplex64, 16) IN_F08(xcomplex128, 32)

// No buffer can be in the memory of a real GPU.
ROUTINE int no_support(void) { return 0; }
MPIX_NAMES(no_support, "query_cuda_support") MPIX_NAMES(no_support, "query_hip_support") MPIX_NAMES(no_support, "query_ze_support")

ROUTINE void query_support(int *gpu_type, int *is_supported, int *ierror) {
    (void)gpu_type, *is_supported = 0;
    if (ierror) *ierror = MPI_SUCCESS;
}
MPIX_NAMES(query_support, "gpu_query_support")

// Libraries call these to have the special constants set up, which needs no work here.
ROUTINE void set_up(void) {}
SYMBOL(set_up, "mpirinitf_")
int MPIR_F_NeedInit;
extern int mpipriv1_[];
void *MPIR_F_MPI_BOTTOM = &mpipriv1_[0], *MPIR_F_MPI_IN_PLACE = &mpipriv1_[1];
