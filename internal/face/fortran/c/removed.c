// The routines that MPI 3 removed. Their addresses, displacements and extents are default INTEGERs.
#include "call.h"

#include <stdlib.h>

// A value that does not fit is cut and the error only returned, as in MPICH. Old programs ignore it, and
// the difference of two nearby addresses still comes out right.
static int narrow(int error, MPI_Aint wide, int *result) {
    if (error != MPI_SUCCESS) return error;
    *result = (int)wide;
    return *result == wide ? MPI_SUCCESS : MPI_ERR_OTHER;
}

// The caller frees the copy.
static MPI_Aint *widen(const int *displacements, int count) {
    MPI_Aint *wide = f_allocate(count > 0 ? count * sizeof *wide : 0);
    for (int i = 0; i < count; i++) wide[i] = displacements[i];
    return wide;
}

ROUTINE void address_of(void *location, int *address, int *ierror) {
    BEGIN("MPI_Address");
    MPI_Aint wide = 0;
    int error = MPI_Get_address(f_pointer(location), &wide);
    f_end(&c, narrow(error, wide, address), ierror);
}
F77_NAMES(address_of, "address", "ADDRESS")

#define BOUND(lower, upper, value)                                       \
    ROUTINE void type_##lower(int *datatype, int *result, int *ierror) { \
        BEGIN("MPI_Type_" #lower);                                       \
        MPI_Aint lb = 0, extent = 0;                                     \
        int error = MPI_Type_get_extent(HANDLE(datatype), &lb, &extent); \
        f_end(&c, narrow(error, value, result), ierror);                 \
    }                                                                    \
    F77_NAMES(type_##lower, "type_" #lower, "TYPE_" #upper)
BOUND(extent, EXTENT, extent)
BOUND(lb, LB, lb)
BOUND(ub, UB, lb + extent)

ROUTINE void type_hvector(int *count, int *length, int *stride, int *old, int *made, int *ierror) {
    BEGIN("MPI_Type_hvector");
    f_end(&c, MPI_Type_create_hvector(*count, *length, *stride, HANDLE(old), f_handles(&c, made, 1, OUT)), ierror);
}
F77_NAMES(type_hvector, "type_hvector", "TYPE_HVECTOR")

ROUTINE void type_hindexed(int *count, int *lengths, int *displacements, int *old, int *made, int *ierror) {
    BEGIN("MPI_Type_hindexed");
    MPI_Aint *wide = widen(displacements, *count);
    f_end(&c, MPI_Type_create_hindexed(*count, lengths, wide, HANDLE(old), f_handles(&c, made, 1, OUT)), ierror);
    free(wide);
}
F77_NAMES(type_hindexed, "type_hindexed", "TYPE_HINDEXED")

ROUTINE void type_struct(int *count, int *lengths, int *displacements, int *types, int *made, int *ierror) {
    BEGIN("MPI_Type_struct");
    MPI_Aint *wide = widen(displacements, *count);
    f_end(&c, MPI_Type_create_struct(*count, lengths, wide, f_handles(&c, types, *count, IN), f_handles(&c, made, 1, OUT)), ierror);
    free(wide);
}
F77_NAMES(type_struct, "type_struct", "TYPE_STRUCT")

ROUTINE void errhandler_create(void *function, int *errhandler, int *ierror) {
    BEGIN("MPI_Errhandler_create");
    f_end(&c, MPI_Comm_create_errhandler(function, f_handles(&c, errhandler, 1, OUT)), ierror);
}
F77_NAMES(errhandler_create, "errhandler_create", "ERRHANDLER_CREATE")

ROUTINE void errhandler_get(int *comm, int *errhandler, int *ierror) {
    BEGIN("MPI_Errhandler_get");
    f_end(&c, MPI_Comm_get_errhandler(HANDLE(comm), f_handles(&c, errhandler, 1, OUT)), ierror);
}
F77_NAMES(errhandler_get, "errhandler_get", "ERRHANDLER_GET")

ROUTINE void errhandler_set(int *comm, int *errhandler, int *ierror) {
    BEGIN("MPI_Errhandler_set");
    f_end(&c, MPI_Comm_set_errhandler(HANDLE(comm), HANDLE(errhandler)), ierror);
}
F77_NAMES(errhandler_set, "errhandler_set", "ERRHANDLER_SET")
