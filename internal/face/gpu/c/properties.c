/* The device's description, from the limits that Go enforces. */
#include "call.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { KILOHERTZ = 1000000 /* the clocks count nanoseconds */, UNCAPPED_PROCESSORS = 8 };

#ifdef SIMRUN_CUDA
enum { GRID_HEIGHT = MAX_CUDAGRID_HEIGHT, BLOCK_DEPTH = MAX_CUDABLOCK_DEPTH, SHARED_BYTES = 48 << 10, MAJOR = 8 };
#else
enum { GRID_HEIGHT = 1 << 16, BLOCK_DEPTH = MAX_THREADS_PER_BLOCK, SHARED_BYTES = SIMRUN_HIP_SHARED_BYTES, MAJOR = 9 };

/* A store to this register flushes a cache that only hardware has. */
static unsigned flush_register;
#endif

EXPORT hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int ordinal) {
    if (!properties) return simrun_hip_set_error(hipErrorInvalidValue);
    struct limits limits;
    simrun_hip_limits(&limits);
    if (ordinal < 0 || ordinal >= limits.devices) return simrun_hip_set_error(hipErrorInvalidDevice);
    int threads = MAX_THREADS_PER_BLOCK;
    *properties = (hipDeviceProp_t){
        .name = "simrun GPU",
        .totalGlobalMem = MEMORY_BYTES,
        .totalConstMem = INT_MAX,
        .memPitch = INT_MAX,
        .sharedMemPerBlock = SHARED_BYTES,
        .sharedMemPerBlockOptin = SIMRUN_HIP_SHARED_BYTES,
        .sharedMemPerMultiprocessor = SIMRUN_HIP_SHARED_BYTES,
        .warpSize = SIMRUN_HIP_DIALECT == SIMRUN_HIP_CUDA ? 32 : (int)limits.wave_size,
        .maxThreadsPerBlock = threads,
        .maxThreadsDim = {threads, threads, BLOCK_DEPTH},
        .maxGridSize = {INT_MAX, GRID_HEIGHT, GRID_HEIGHT},
        /* One block for each processor, so that a grid sized from these figures is resident at once. */
        .multiProcessorCount = limits.resident_blocks ? (int)limits.resident_blocks : UNCAPPED_PROCESSORS,
        .maxThreadsPerMultiProcessor = threads,
        .maxBlocksPerMultiProcessor = 1,
        .regsPerBlock = 65536,
        .major = MAJOR,
        .clockRate = KILOHERTZ,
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
        .pciBusID = ordinal,
        .regsPerMultiprocessor = 65536,
        .textureAlignment = 256,
        .texturePitchAlignment = 256,
        .memoryPoolsSupported = 1,
        .hostRegisterSupported = 1,
        .canUseHostPointerForRegisteredMem = 1,
        .maxTexture1D = INT_MAX,
        .maxTexture2D = {INT_MAX, INT_MAX},
#ifndef SIMRUN_CUDA
        .gcnArchName = "simrun",
        .maxSharedMemoryPerMultiProcessor = SIMRUN_HIP_SHARED_BYTES,
        .clockInstructionRate = KILOHERTZ,
        .hdpMemFlushCntl = &flush_register,
        .hdpRegFlushCntl = &flush_register,
        .imageSupport = 1,
#endif
    };
    snprintf(properties->uuid.bytes, sizeof properties->uuid.bytes, "gpu %d", ordinal);
    return hipSuccess;
}

#define ATTRIBUTE(name, property) \
    case hipDeviceAttribute##name: *value = (int)properties.property; return hipSuccess;

EXPORT hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int ordinal) {
    hipDeviceProp_t properties;
    hipError_t error = hipGetDeviceProperties(value ? &properties : NULL, ordinal);
    if (error != hipSuccess) return error;
    switch (attribute) {
#ifndef SIMRUN_CUDA
    case hipDeviceAttributeHdpMemFlushCntl:
    case hipDeviceAttributeHdpRegFlushCntl: memcpy(value, &properties.hdpMemFlushCntl, sizeof(unsigned *)); return hipSuccess;
#endif
    SIMRUN_HIP_ATTRIBUTES(ATTRIBUTE)
    }
    return simrun_hip_set_error(hipErrorInvalidValue);
}

EXPORT hipError_t hipDeviceGetPCIBusId(char *name, int capacity, int ordinal) {
    hipDeviceProp_t properties;
    hipError_t error = hipGetDeviceProperties(name && capacity > 0 ? &properties : NULL, ordinal);
    if (error == hipSuccess) snprintf(name, (size_t)capacity, "0000:%02x:00.0", (unsigned)properties.pciBusID);
    return error;
}

#ifndef SIMRUN_CUDA
EXPORT hipError_t hipDeviceGetName(char *name, int capacity, int ordinal) {
    hipDeviceProp_t properties;
    hipError_t error = hipGetDeviceProperties(name && capacity > 0 ? &properties : NULL, ordinal);
    if (error == hipSuccess) snprintf(name, (size_t)capacity, "%s", properties.name);
    return error;
}

EXPORT int cuDeviceGetName(char *name, int capacity, int ordinal) { return (int)hipDeviceGetName(name, capacity, ordinal); }

/* Programs that were built with the shorter struct call this. */
#undef hipGetDeviceProperties
EXPORT hipError_t hipGetDeviceProperties(void *properties, int ordinal) {
    hipDeviceProp_t whole;
    hipError_t error = hipGetDevicePropertiesR0600(properties ? &whole : NULL, ordinal);
    if (error == hipSuccess) memcpy(properties, &whole, offsetof(hipDeviceProp_t, uuid));
    return error;
}
#endif
