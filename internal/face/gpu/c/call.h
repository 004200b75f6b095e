/* What the runtime's calls share. The first argument of every call into Go is its name. */
#ifndef SIMRUN_HIP_CALL_H
#define SIMRUN_HIP_CALL_H

#include "runner.h"

#include <core.h>
#ifdef SIMRUN_CUDA
#include <simrun_cuda/cuda_runtime_api.h>
#else
#include <hip/hip_runtime_api.h>
#include <layouts/hip_h.h>
#endif

/* The first rows of gen/hip.txt. */
enum { LIMITS_FUNCTION, MISUSE_FUNCTION, MEET_GRID_FUNCTION, PUSH_RANGE_FUNCTION, POP_RANGE_FUNCTION, START_RANGE_FUNCTION, END_RANGE_FUNCTION };

/* Both runtimes share it. */
extern INTERNAL SIMRUN_HIP_LOCAL int last_error;

/* launch.c */
INTERNAL simrun_hip_caller caller_of(const void *kernel);
INTERNAL unsigned bound_of(const void *kernel);

#endif
