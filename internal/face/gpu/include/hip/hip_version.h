/* The release whose interface simrun follows. */
#ifndef SIMRUN_HIP_VERSION_H
#define SIMRUN_HIP_VERSION_H

#ifdef SIMRUN_CUDA
#define CUDART_VERSION 12060
#else
#define HIP_VERSION_MAJOR 6
#define HIP_VERSION_MINOR 4
#define HIP_VERSION_PATCH 0
#define HIP_VERSION (HIP_VERSION_MAJOR * 10000000 + HIP_VERSION_MINOR * 100000 + HIP_VERSION_PATCH)
#endif

#endif
