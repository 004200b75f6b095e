// What the routines of MPICH's and Open MPI's ABIs need of the translator.
#include "abi/c/face.h"

#pragma GCC visibility push(hidden)

// Of all that a question may be about, only a communicator is of any use while it is predefined.
int f_standard_subject(int handle) { return (int)comm_kind.to_standard(handle); }

int f_standard_datatype(int handle) { return (int)datatype_kind.to_standard(handle); }

int f_own_code(int standard_code) { return (int)errorcode_kind.to_foreign(standard_code); }

// MPICH's predefined keys have other numbers in Fortran.
int f_keyval_in_c(int keyval) { return (int)keyval_kind.to_foreign(keyval_kind.to_standard(keyval)); }
