// Where programs look, as Open MPI taught them, for whether MPI takes a GPU's buffers. It takes those of simrun's GPUs.
#ifndef SIMRUN_MPI_EXT_H
#define SIMRUN_MPI_EXT_H
#pragma GCC system_header

#include <mpi.h>

#if !defined(OPEN_MPI) && !defined(MPICH) /* whose programs may have a real GPU */
#define MPIX_CUDA_AWARE_SUPPORT 1
#define MPIX_ROCM_AWARE_SUPPORT 1

static inline int MPIX_Query_cuda_support(void) { return 1; }
static inline int MPIX_Query_rocm_support(void) { return 1; }
#endif

#endif
