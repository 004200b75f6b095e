// The procedures and variables of Open MPI's modules. Its types are in mpi_f08_types up to release 4, and in mpi_types after that.
#include "fortran/foreign/modules.h"

#define IN_MODULE(module, name) \
    HANDLE_TYPE(module, name) SYMBOL(same, "__" #module "_MOD_ompi_" #name "_op_eq") SYMBOL(different, "__" #module "_MOD_ompi_" #name "_op_ne")
#define OF_HANDLE(name) IN_MODULE(mpi_f08_types, name) IN_MODULE(mpi_types, name)

EACH_HANDLE_TYPE(OF_HANDLE)
STATUS_TYPE(mpi_f08_types)
STATUS_TYPE(mpi_types)

#define CONSTANT(name, value) int __mpi_f08_types_MOD_##name = value, ompi_f08_##name = value;
EACH_PREDEFINED_HANDLE(CONSTANT)
CONSTANT(mpi_cxx_complex, MPI_CXX_COMPLEX)
#define SIZED(bits) int ompi_f08_mpi_int##bits = MPI_INT##bits##_T, ompi_f08_mpi_uint##bits = MPI_UINT##bits##_T;
SIZED(8) SIZED(16) SIZED(32) SIZED(64)

// MPI_Sizeof has a procedure for each type and rank.
#define AT_RANK(type, bytes, rank) TWINS(size_##bytes, "sizeof_" #type "_" #rank "_")
#define AT_FOUR(type, bytes, a, b, c, d) AT_RANK(type, bytes, a) AT_RANK(type, bytes, b) AT_RANK(type, bytes, c) AT_RANK(type, bytes, d)
#define SIZEOF(type, bytes) \
    AT_FOUR(type, bytes, scalar, r1, r2, r3) AT_FOUR(type, bytes, r4, r5, r6, r7) AT_FOUR(type, bytes, r8, r9, r10, r11) AT_FOUR(type, bytes, r12, r13, r14, r15)
SIZEOF(character, 1) SIZEOF(logical, 4) SIZEOF(int8, 1) SIZEOF(int16, 2) SIZEOF(int32, 4) SIZEOF(int64, 8)
SIZEOF(real32, 4) SIZEOF(real64, 8) SIZEOF(real128, 16) SIZEOF(complex32, 8) SIZEOF(complex64, 16) SIZEOF(complex128, 32)
