/* HIP on CPU memory. docs/gpu.md lists what is modelled; whatever is not is left undeclared. */
#ifndef SIMRUN_HIP_RUNTIME_H
#define SIMRUN_HIP_RUNTIME_H
#pragma GCC system_header

#include <hip/hip_runtime_api.h>
#include <hip/hip_vector_types.h>

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#if defined(__cplusplus) && defined(__HIPCC__)
#include <algorithm> /* programs count on what ROCm's header brings in */
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <limits>
#include <string>
#include <type_traits>

#include <hip/simrun/atomics.h>
#include <hip/simrun/math.h>
#include <hip/simrun/threads.h>

#include <hip/simrun/launch.h>
#endif

#endif
