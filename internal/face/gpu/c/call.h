/* What the runtime's calls share. The first argument of every call into Go is its name. */
#ifndef SIMRUN_HIP_CALL_H
#define SIMRUN_HIP_CALL_H

#include "runner.h"

#include <core.h>
#include <hip/hip_runtime_api.h>

/* The first rows of api/hip.txt. */
enum { LIMITS_FUNCTION, MISUSE_FUNCTION };

/* As in internal/face/gpu/devices.go. */
struct limits {
    uint64_t wave_size, resident_blocks, memory_bytes, block_threads, shared_bytes;
};

#endif
