// What gfortran has compiled into a library's modules, and so expects to find in its stand-in.
#include <string.h>

#include "fortran/c/call.h"

#define EACH_HANDLE_TYPE(X) X(comm) X(datatype) X(errhandler) X(file) X(group) X(info) X(message) X(op) X(request) X(session) X(win)

ROUTINE int same(int *a, int *b) { return *a == *b; }
ROUTINE int different(int *a, int *b) { return *a != *b; }

#define SIZE_OF(bytes) \
    ROUTINE void size_##bytes(void *x, int *size, int *ierror) { \
        (void)x, *size = bytes; \
        if (ierror) *ierror = MPI_SUCCESS; \
    }
SIZE_OF(1) SIZE_OF(2) SIZE_OF(4) SIZE_OF(8) SIZE_OF(16) SIZE_OF(32)

ROUTINE void copy_handle(int *from, int *to) { *to = *from; }
ROUTINE void copy_whole_status(MPI_Status *from, MPI_Status *to) { *to = *from; }

// A derived type's table, which a value of CLASS(*) points to.
struct type_table {
    int hash;
    size_t size;
    const void *parent, *initial_value, *copy, *finalize, *deallocate;
};

#define TYPE(module, name, size, copy) \
    MPI_Status __##module##_MOD___def_init_##module##_Mpi_##name; \
    struct type_table __##module##_MOD___vtab_##module##_Mpi_##name = { \
        __COUNTER__ + 1000000, size, NULL, &__##module##_MOD___def_init_##module##_Mpi_##name, (void *)copy, NULL, NULL}; \
    SYMBOL(copy, "__" #module "_MOD___copy_" #module "_Mpi_" #name)
#define HANDLE_TYPE(module, name) TYPE(module, name, sizeof(int), copy_handle)
#define STATUS_TYPE(module) TYPE(module, status, sizeof(MPI_Status), copy_whole_status)
