/* HIP on CPU memory. docs/gpu.md lists what is modelled; whatever is not is left undeclared. */
#ifndef SIMRUN_HIP_RUNTIME_H
#define SIMRUN_HIP_RUNTIME_H
#pragma GCC system_header

/* Programs test the vendors' include guards, to learn what has been included. */
#ifdef SIMRUN_CUDA
#define __CUDA_RUNTIME_H__
#else
#define HIP_INCLUDE_HIP_HIP_RUNTIME_H
#endif

#include <hip/hip_runtime_api.h>

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef __cplusplus
#include <hip/simrun/textures.h>
#include <hip/simrun/volumes.h>
#endif

#if defined(__cplusplus) && defined(SIMRUN_HIP_KERNELS)
#ifndef SIMRUN_CUDA
#include <algorithm> /* programs count on what ROCm's header brings in */
#include <string>
#endif
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <limits>
#include <type_traits>

#include <hip/simrun/atomics.h>
#include <hip/simrun/threads.h>

#include <hip/simrun/launch.h>
#include <hip/simrun/math.h>
#include <hip/simrun/rounding.h>
#endif

#endif
