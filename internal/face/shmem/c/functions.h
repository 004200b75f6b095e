// What functions.c and short.c define the names of the standard with.
#ifndef SIMRUN_SHMEM_FUNCTIONS_H
#define SIMRUN_SHMEM_FUNCTIONS_H

#include <pshmem.h>
#include "shared.h"

// These are functions as well as generic names.
#undef shmem_swap
#undef shmem_sync
#undef shmem_wait_until

#define FUNCTION(name, code, size) static const struct function function = {#name, sizeof #name - 1, code, size}
#define SHORT(hot, ...) __builtin_expect(hot(&(struct call){.function = &function, __VA_ARGS__}, __builtin_return_address(0), NULL), true)
#define ALIAS(name) extern __typeof__(p##name) name __attribute__((weak, alias("p" #name)))

#endif
