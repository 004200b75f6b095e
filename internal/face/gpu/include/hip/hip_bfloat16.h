// HIP's older name for bfloat16.
#ifndef SIMRUN_HIP_BFLOAT16_H
#define SIMRUN_HIP_BFLOAT16_H
#pragma GCC system_header

#include <hip/hip_bf16.h>

typedef __hip_bfloat16 hip_bfloat16;

#endif
