/* Open MPI's extensions. No buffer can be in the memory of a real GPU. */
#include <mpi.h>

#define MPIX_CUDA_AWARE_SUPPORT 0
#define MPIX_ROCM_AWARE_SUPPORT 0
