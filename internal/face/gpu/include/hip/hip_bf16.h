// bfloat16.
#ifndef SIMRUN_HIP_BF16_H
#define SIMRUN_HIP_BF16_H
#pragma GCC system_header

#ifdef SIMRUN_CUDA
#define __CUDA_BF16_H__
#endif

#ifdef __cplusplus
#include <hip/simrun/narrow.h>

SIMRUN_NARROW(__hip_bfloat16, __hip_bfloat162, bfloat16, bfloat162, 7)

#ifdef SIMRUN_CUDA
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
#endif
#endif

#endif
