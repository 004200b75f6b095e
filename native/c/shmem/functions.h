// What functions.c defines the names of the standard with.
#ifndef SIMRUN_SHMEM_FUNCTIONS_H
#define SIMRUN_SHMEM_FUNCTIONS_H

// The functions only pass their arguments on, and optimizing so many would hold up a user's first build.
#ifndef __clang__
#pragma GCC optimize("O0")
#endif

#include "../../include/pshmem.h"
#include "shared.h"

// These are functions as well as generic names.
#undef shmem_swap
#undef shmem_sync
#undef shmem_wait_until

#define FUNCTION(name, code, size) static const struct function function = {#name, sizeof #name - 1, code, size}
#define ALIAS(name) extern __typeof__(p##name) name __attribute__((weak, alias("p" #name)))

#endif
