/* The device's description, from the limits that Go enforces. */
#include "call.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { KILOHERTZ = 1000000 /* the clocks count nanoseconds */, UNCAPPED_PROCESSORS = 8 };

/* A store to this register flushes a cache that only hardware has. */
static unsigned flush_register;

EXPORT hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int ordinal) {
    if (!properties) return simrun_hip_set_error(hipErrorInvalidValue);
    if (ordinal != 0) return simrun_hip_set_error(hipErrorInvalidDevice);
    struct limits limits;
    simrun_hip_limits(&limits);
    int threads = MAX_THREADS_PER_BLOCK;
    *properties = (hipDeviceProp_t){
        .name = "simrun GPU",
        .gcnArchName = "simrun",
        .totalGlobalMem = MEMORY_BYTES,
        .totalConstMem = INT_MAX,
        .memPitch = INT_MAX,
        .sharedMemPerBlock = SIMRUN_HIP_SHARED_BYTES,
        .sharedMemPerBlockOptin = SIMRUN_HIP_SHARED_BYTES,
        .sharedMemPerMultiprocessor = SIMRUN_HIP_SHARED_BYTES,
        .maxSharedMemoryPerMultiProcessor = SIMRUN_HIP_SHARED_BYTES,
        .warpSize = (int)limits.wave_size,
        .maxThreadsPerBlock = threads,
        .maxThreadsDim = {threads, threads, threads},
        .maxGridSize = {INT_MAX, INT_MAX, INT_MAX},
        /* One block for each processor, so that a grid sized from these figures is resident at once. */
        .multiProcessorCount = limits.resident_blocks ? (int)limits.resident_blocks : UNCAPPED_PROCESSORS,
        .maxThreadsPerMultiProcessor = threads,
        .maxBlocksPerMultiProcessor = 1,
        .regsPerBlock = 65536,
        .major = 9,
        .clockRate = KILOHERTZ,
        .clockInstructionRate = KILOHERTZ,
        .memoryClockRate = KILOHERTZ,
        .memoryBusWidth = 64,
        .canMapHostMemory = 1,
        .concurrentKernels = 1,
        .deviceOverlap = 1,
        .asyncEngineCount = 1,
        .cooperativeLaunch = 1,
        .unifiedAddressing = 1,
        .managedMemory = 1,
        .concurrentManagedAccess = 1,
        .hdpMemFlushCntl = &flush_register,
        .hdpRegFlushCntl = &flush_register,
    };
    return hipSuccess;
}

#define ATTRIBUTE(name, property) \
    case hipDeviceAttribute##name: *value = (int)properties.property; return hipSuccess;

EXPORT hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int ordinal) {
    hipDeviceProp_t properties;
    hipError_t error = hipGetDeviceProperties(value ? &properties : NULL, ordinal);
    if (error != hipSuccess) return error;
    switch (attribute) {
    case hipDeviceAttributeHdpMemFlushCntl:
    case hipDeviceAttributeHdpRegFlushCntl: memcpy(value, &properties.hdpMemFlushCntl, sizeof(unsigned *)); return hipSuccess;
    SIMRUN_HIP_ATTRIBUTES(ATTRIBUTE)
    }
    return simrun_hip_set_error(hipErrorInvalidValue);
}

EXPORT hipError_t hipDeviceGetName(char *name, int capacity, int ordinal) {
    hipDeviceProp_t properties;
    hipError_t error = hipGetDeviceProperties(name && capacity > 0 ? &properties : NULL, ordinal);
    if (error == hipSuccess) snprintf(name, (size_t)capacity, "%s", properties.name);
    return error;
}

EXPORT hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel, int threads,
                                                               size_t shared_bytes) {
    if (!blocks || !kernel || threads < 1) return simrun_hip_set_error(hipErrorInvalidValue);
    *blocks = threads <= MAX_THREADS_PER_BLOCK && shared_bytes <= SIMRUN_HIP_SHARED_BYTES;
    return hipSuccess;
}

EXPORT hipError_t hipOccupancyMaxPotentialBlockSize(int *blocks, int *threads, const void *kernel, size_t shared_bytes,
                                                    int limit) {
    if (!threads || !kernel || shared_bytes > SIMRUN_HIP_SHARED_BYTES) return simrun_hip_set_error(hipErrorInvalidValue);
    *threads = limit > 0 && limit < MAX_THREADS_PER_BLOCK ? limit : MAX_THREADS_PER_BLOCK;
    return hipDeviceGetAttribute(blocks, hipDeviceAttributeMultiprocessorCount, 0);
}
