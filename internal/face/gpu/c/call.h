/* What the runtime's calls share. The first argument of every call into Go is its name. */
#ifndef SIMRUN_HIP_CALL_H
#define SIMRUN_HIP_CALL_H

#include "runner.h"

#include <core.h>
#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>
#include <layouts/hip_h.h>

/* The first rows of gen/hip.txt. */
enum { LIMITS_FUNCTION, MISUSE_FUNCTION };

#endif
