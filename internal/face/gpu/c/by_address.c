/* The calls that are given a kernel as a void pointer. */
#include "call.h"

EXPORT hipError_t hipLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **args, size_t shared_bytes, hipStream_t stream) {
    return simrun_hip_launch_by_address(CALLER, SIMRUN_HIP_DIALECT, kernel, grid, block, args, shared_bytes, stream);
}

EXPORT hipError_t hipLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **args, size_t shared_bytes,
                                             hipStream_t stream) {
    return simrun_hip_launch_by_address(CALLER, SIMRUN_HIP_DIALECT | SIMRUN_HIP_COOPERATIVE, kernel, grid, block, args, shared_bytes, stream);
}

EXPORT hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, const void *kernel) {
    if (!attributes || !kernel) return simrun_hip_set_error(kernel ? hipErrorInvalidValue : hipErrorInvalidDeviceFunction);
    *attributes = (hipFuncAttributes){.maxThreadsPerBlock = (int)bound_of(kernel), .maxDynamicSharedSizeBytes = SIMRUN_HIP_SHARED_BYTES};
    return hipSuccess;
}

EXPORT hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel, int threads,
                                                               size_t shared_bytes) {
    if (!blocks || !kernel || threads < 1) return simrun_hip_set_error(hipErrorInvalidValue);
    *blocks = (unsigned)threads <= bound_of(kernel) && shared_bytes <= SIMRUN_HIP_SHARED_BYTES;
    return hipSuccess;
}

EXPORT hipError_t hipOccupancyMaxPotentialBlockSize(int *blocks, int *threads, const void *kernel, size_t shared_bytes,
                                                    int limit) {
    if (!threads || !kernel || shared_bytes > SIMRUN_HIP_SHARED_BYTES) return simrun_hip_set_error(hipErrorInvalidValue);
    int bound = (int)bound_of(kernel);
    *threads = limit > 0 && limit < bound ? limit : bound;
    return hipDeviceGetAttribute(blocks, hipDeviceAttributeMultiprocessorCount, 0);
}
