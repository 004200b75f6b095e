// The routines that Fortran has and the standard ABI has not.
#include "call.h"

#include <string.h>

static void succeed(int *ierror) {
    if (ierror) *ierror = MPI_SUCCESS;
}

// Being called is all its work: the compiler must assume that it changes the buffer.
ROUTINE void sync_register(void *buffer) { (void)buffer; }
F77_NAMES(sync_register, "f_sync_reg", "F_SYNC_REG")
NAMES(sync_register, "f_sync_reg_f08")
NAMES(sync_register, "f_sync_reg_f08ts")

ROUTINE void element_size(struct array *x, int *size, int *ierror) {
    *size = (int)x->element_size;
    succeed(ierror);
}
NAMES(element_size, "sizeof_f08ts")

ROUTINE void copy_status(MPI_Status *from, MPI_Status *to, int *ierror) {
    memmove(to, from, sizeof *to);
    succeed(ierror);
}
F77_NAMES(copy_status, "status_f2f08", "STATUS_F2F08")
F77_NAMES(copy_status, "status_f082f", "STATUS_F082F")
NAMES(copy_status, "status_f2f08_f08")
NAMES(copy_status, "status_f082f_f08")
