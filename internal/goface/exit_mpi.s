//go:build mpi

#include "textflag.h"

DATA ·exitHooks(SB)/8, $internal∕runtime∕exithook·hooks(SB)
GLOBL ·exitHooks(SB), NOPTR, $8
