// Half precision.
#ifndef SIMRUN_HIP_FP16_H
#define SIMRUN_HIP_FP16_H
#pragma GCC system_header

#ifdef SIMRUN_CUDA
#define __CUDA_FP16_H__
#endif

#ifdef __cplusplus
#include <hip/simrun/narrow.h>

SIMRUN_NARROW(__half, __half2, half, half2, 10)

typedef __half half;
typedef __half2 half2;
#endif

#endif
