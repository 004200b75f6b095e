/* The host side of HIP. Constants have the values of ROCm's.
 * CUDA's headers are these, respelled, with SIMRUN_CUDA defined. */
#ifndef SIMRUN_HIP_RUNTIME_API_H
#define SIMRUN_HIP_RUNTIME_API_H
#pragma GCC system_header

#include <hip/hip_vector_types.h>
#include <hip/hip_version.h>
#include <hip/simrun/errors.h>
#include <hip/simrun/kernel_abi.h>
#include <hip/simrun/properties.h>

#ifdef SIMRUN_CUDA /* the vendors' include guards, which programs test */
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__
#define __VECTOR_TYPES_H__
#else
#define HIP_INCLUDE_HIP_HIP_RUNTIME_API_H
#endif

#if !defined(__HIP_PLATFORM_AMD__) && !defined(SIMRUN_CUDA)
#define __HIP_PLATFORM_AMD__ 1
#endif

/* `simrun hipcc` finds these words after preprocessing. To another compiler they mean nothing. */
#if defined(__HIPCC__) || defined(__CUDACC__)
#define SIMRUN_HIP_KERNELS 1
#define __launch_bounds__(...) __launch_bounds__(__VA_ARGS__)
#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __shared__ __shared__
#define __constant__ __device__
#define __managed__ __managed__
#else
#define __launch_bounds__(...)
#define __global__
#define __device__
#define __host__
#define __shared__
#define __constant__
#define __managed__
#endif
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
#ifdef SIMRUN_CUDA
#define __grid_constant__
#define __maxnreg__(registers)
#define __builtin_align__(bytes) __align__(bytes)
#define CUDART_CB
#define CUDARTAPI
#else
#define HIP_SYMBOL(symbol) symbol
typedef int hipDevice_t;
typedef void *hipDeviceptr_t;
#endif

typedef struct ihipStream_t *hipStream_t;
typedef struct ihipEvent_t *hipEvent_t;
typedef struct ihipGraph *hipGraph_t;
typedef struct hipGraphExec *hipGraphExec_t;
typedef struct hipGraphNode *hipGraphNode_t;
typedef struct ihipMemPoolHandle_t *hipMemPool_t;
typedef void (*hipHostFn_t)(void *data);
typedef void (*hipStreamCallback_t)(hipStream_t stream, hipError_t status, void *data);

typedef struct dim3 {
    uint32_t x, y, z;
#ifdef __cplusplus
    constexpr dim3(uint32_t x_ = 1, uint32_t y_ = 1, uint32_t z_ = 1) : x(x_), y(y_), z(z_) {}
    template <class Index, class = decltype(Index::z)> constexpr dim3(const Index &i) : x(i.x), y(i.y), z(i.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
#endif
} dim3;

typedef enum hipMemcpyKind {
    hipMemcpyHostToHost,
    hipMemcpyHostToDevice,
    hipMemcpyDeviceToHost,
    hipMemcpyDeviceToDevice,
    hipMemcpyDefault
} hipMemcpyKind;

typedef enum hipMemoryType {
    hipMemoryTypeUnregistered,
    hipMemoryTypeHost,
    hipMemoryTypeDevice,
    hipMemoryTypeManaged
} hipMemoryType;

typedef struct hipPointerAttribute_t {
    hipMemoryType type;
    int device;
    void *devicePointer, *hostPointer;
    int isManaged;
    unsigned allocationFlags;
} hipPointerAttribute_t;

typedef enum hipMemoryAdvise {
    hipMemAdviseSetReadMostly = 1,
    hipMemAdviseUnsetReadMostly,
    hipMemAdviseSetPreferredLocation,
    hipMemAdviseUnsetPreferredLocation,
    hipMemAdviseSetAccessedBy,
    hipMemAdviseUnsetAccessedBy,
#ifndef SIMRUN_CUDA
    hipMemAdviseSetCoarseGrain = 100,
    hipMemAdviseUnsetCoarseGrain
#endif
} hipMemoryAdvise;

typedef enum hipFuncCache_t {
    hipFuncCachePreferNone,
    hipFuncCachePreferShared,
    hipFuncCachePreferL1,
    hipFuncCachePreferEqual
} hipFuncCache_t;

typedef enum hipFuncAttribute {
    hipFuncAttributeMaxDynamicSharedMemorySize = 8,
    hipFuncAttributePreferredSharedMemoryCarveout
} hipFuncAttribute;

typedef struct hipFuncAttributes {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA, maxDynamicSharedSizeBytes, preferredShmemCarveout;
} hipFuncAttributes;

typedef enum hipLimit_t { hipLimitStackSize, hipLimitPrintfFifoSize, hipLimitMallocHeapSize } hipLimit_t;
typedef enum hipComputeMode { hipComputeModeDefault, hipComputeModeExclusive, hipComputeModeProhibited, hipComputeModeExclusiveProcess } hipComputeMode;
typedef enum hipSharedMemConfig { hipSharedMemBankSizeDefault, hipSharedMemBankSizeFourByte, hipSharedMemBankSizeEightByte } hipSharedMemConfig;
typedef enum hipStreamCaptureMode { hipStreamCaptureModeGlobal, hipStreamCaptureModeThreadLocal, hipStreamCaptureModeRelaxed } hipStreamCaptureMode;

typedef enum hipStreamCaptureStatus {
    hipStreamCaptureStatusNone,
    hipStreamCaptureStatusActive,
    hipStreamCaptureStatusInvalidated
} hipStreamCaptureStatus;

typedef enum hipMemPoolAttr {
    hipMemPoolReuseFollowEventDependencies = 1,
    hipMemPoolReuseAllowOpportunistic,
    hipMemPoolReuseAllowInternalDependencies,
    hipMemPoolAttrReleaseThreshold
} hipMemPoolAttr;

enum hipGraphInstantiateFlags {
    hipGraphInstantiateFlagAutoFreeOnLaunch = 1,
    hipGraphInstantiateFlagUpload = 2,
    hipGraphInstantiateFlagUseNodePriority = 8
};

typedef enum hipMemLocationType { hipMemLocationTypeInvalid, hipMemLocationTypeDevice } hipMemLocationType;
typedef enum hipMemAccessFlags { hipMemAccessFlagsProtRead = 1, hipMemAccessFlagsProtReadWrite = 3 } hipMemAccessFlags;

typedef struct hipMemLocation {
    hipMemLocationType type;
    int id;
} hipMemLocation;

typedef struct hipMemAccessDesc {
    hipMemLocation location;
    hipMemAccessFlags flags;
} hipMemAccessDesc;

#ifndef SIMRUN_CUDA /* whose driver has these */
typedef struct ihipMemGenericAllocationHandle *hipMemGenericAllocationHandle_t;
typedef enum hipMemAllocationType { hipMemAllocationTypeInvalid, hipMemAllocationTypePinned } hipMemAllocationType;
typedef enum hipMemAllocationHandleType { hipMemHandleTypeNone, hipMemHandleTypePosixFileDescriptor } hipMemAllocationHandleType;

typedef enum hipMemAllocationGranularity_flags {
    hipMemAllocationGranularityMinimum,
    hipMemAllocationGranularityRecommended
} hipMemAllocationGranularity_flags;

typedef struct hipMemAllocationProp {
    hipMemAllocationType type;
    hipMemAllocationHandleType requestedHandleType;
    hipMemLocation location;
} hipMemAllocationProp;
#endif

#define hipStreamLegacy ((hipStream_t)1)
#define hipStreamPerThread ((hipStream_t)2)
#define hipCpuDeviceId (-1)

#define hipStreamDefault 0x0
#define hipStreamNonBlocking 0x1
#define hipEventDefault 0x0
#define hipEventBlockingSync 0x1
#define hipEventDisableTiming 0x2
#define hipHostAllocDefault 0x0
#define hipHostAllocPortable 0x1
#define hipHostAllocMapped 0x2
#define hipHostAllocWriteCombined 0x4
#define hipHostRegisterDefault 0x0
#define hipHostRegisterPortable 0x1
#define hipHostRegisterMapped 0x2
#define hipMemAttachGlobal 0x1
#define hipMemAttachHost 0x2
#define hipMemAttachSingle 0x4
#define hipDeviceScheduleAuto 0x0
#define hipDeviceScheduleSpin 0x1
#define hipDeviceScheduleYield 0x2
#define hipDeviceScheduleBlockingSync 0x4
#ifdef SIMRUN_CUDA
#define hipDeviceBlockingSync hipDeviceScheduleBlockingSync
#endif
#define hipDeviceMapHost 0x8
#define hipEventWaitDefault 0x0
#ifndef SIMRUN_CUDA
#define hipEventDisableSystemFence 0x20000000
#define hipEventReleaseToDevice 0x40000000
#define hipEventReleaseToSystem 0x80000000
#define hipHostMallocDefault 0x0
#define hipHostMallocPortable 0x1
#define hipHostMallocMapped 0x2
#define hipHostMallocWriteCombined 0x4
#define hipHostMallocNumaUser 0x20000000
#define hipHostMallocCoherent 0x40000000
#define hipHostMallocNonCoherent 0x80000000
#define hipDeviceMallocDefault 0x0
#define hipDeviceMallocFinegrained 0x1
#define hipDeviceMallocUncached 0x3
#endif

#ifdef __cplusplus
#define SIMRUN_HIP_DEFAULT(value) = value
extern "C" {
#else
#define SIMRUN_HIP_DEFAULT(value)
#endif

#include <hip/simrun/functions.h>

hipError_t hipGetLastError(void);
hipError_t hipPeekAtLastError(void);
const char *hipGetErrorName(hipError_t error);
const char *hipGetErrorString(hipError_t error);

#define hipGetDeviceProperties hipGetDevicePropertiesR0600
hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int ordinal);
hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int ordinal);
hipError_t hipDeviceGetPCIBusId(char *name, int capacity, int ordinal);
#ifndef SIMRUN_CUDA
hipError_t hipDeviceGetName(char *name, int capacity, int ordinal);
#endif

hipError_t hipLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **args, size_t shared_bytes SIMRUN_HIP_DEFAULT(0),
                           hipStream_t stream SIMRUN_HIP_DEFAULT(0));
hipError_t hipLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **args,
                                      size_t shared_bytes SIMRUN_HIP_DEFAULT(0), hipStream_t stream SIMRUN_HIP_DEFAULT(0));
hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, const void *kernel);
hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel, int threads, size_t shared_bytes);
hipError_t hipOccupancyMaxPotentialBlockSize(int *blocks, int *threads, const void *kernel,
                                             size_t shared_bytes SIMRUN_HIP_DEFAULT(0), int limit SIMRUN_HIP_DEFAULT(0));

hipError_t simrun_hip_launch_by_address(const void *pc, unsigned flags, const void *kernel, dim3 grid, dim3 block, void **args,
                                        size_t shared_bytes, hipStream_t stream);
hipError_t simrun_hip_launch_result(void);
hipError_t simrun_hip_set_error(hipError_t error);
void simrun_hip_called_from(const void *pc);

#ifdef __cplusplus
}
extern "C++" {
#include <hip/simrun/overloads.h>
}
#endif

#endif
