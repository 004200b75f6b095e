/* What a program can ask about the device. */
#ifndef SIMRUN_HIP_PROPERTIES_H
#define SIMRUN_HIP_PROPERTIES_H

#include <stddef.h>

typedef struct hipUUID_t {
    char bytes[16];
} hipUUID_t;
#ifndef SIMRUN_CUDA
typedef hipUUID_t hipUUID;
#endif

/* Programs hold the places of these and the numbers of the attributes, so new ones go last. */
typedef struct hipDeviceProp_t {
    char name[256], gcnArchName[256];
    size_t totalGlobalMem, totalConstMem, memPitch;
    size_t sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor, maxSharedMemoryPerMultiProcessor;
    int warpSize, maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
    int multiProcessorCount, maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor, regsPerBlock;
    int major, minor, clockRate, clockInstructionRate, memoryClockRate, memoryBusWidth, l2CacheSize;
    int pciBusID, pciDeviceID, pciDomainID, computeMode, integrated, isMultiGpuBoard, ECCEnabled;
    int canMapHostMemory, concurrentKernels, deviceOverlap, asyncEngineCount, cooperativeLaunch;
    int unifiedAddressing, managedMemory, concurrentManagedAccess, pageableMemoryAccess, isLargeBar;
    unsigned *hdpMemFlushCntl, *hdpRegFlushCntl;
    hipUUID_t uuid;
    size_t textureAlignment, texturePitchAlignment, reservedSharedMemPerBlock;
    int regsPerMultiprocessor, kernelExecTimeoutEnabled, tccDriver, multiGpuBoardGroupID, asicRevision, imageSupport;
    int cooperativeMultiDeviceLaunch, streamPrioritiesSupported, computePreemptionSupported, persistingL2CacheMaxSize;
    int memoryPoolsSupported, hostRegisterSupported, canUseHostPointerForRegisteredMem, hostNativeAtomicSupported;
    int directManagedMemAccessFromHost, pageableMemoryAccessUsesHostPageTables, maxTexture1D, maxTexture2D[2], maxTexture3D[3];
} hipDeviceProp_t;

#ifdef SIMRUN_CUDA
#define SIMRUN_HIP_ONLY(...)
#else
#define SIMRUN_HIP_ONLY(...) __VA_ARGS__
#endif

/* Each attribute, and the property that it repeats. */
#define SIMRUN_HIP_ATTRIBUTES(X) \
    X(WarpSize, warpSize) \
    X(MaxThreadsPerBlock, maxThreadsPerBlock) \
    X(MaxBlockDimX, maxThreadsDim[0]) \
    X(MaxBlockDimY, maxThreadsDim[1]) \
    X(MaxBlockDimZ, maxThreadsDim[2]) \
    X(MaxGridDimX, maxGridSize[0]) \
    X(MaxGridDimY, maxGridSize[1]) \
    X(MaxGridDimZ, maxGridSize[2]) \
    X(MaxSharedMemoryPerBlock, sharedMemPerBlock) \
    X(MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor) \
    X(TotalConstantMemory, totalConstMem) \
    X(MaxRegistersPerBlock, regsPerBlock) \
    X(MultiprocessorCount, multiProcessorCount) \
    X(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor) \
    X(MaxBlocksPerMultiProcessor, maxBlocksPerMultiProcessor) \
    X(ComputeCapabilityMajor, major) \
    X(ComputeCapabilityMinor, minor) \
    X(ComputeMode, computeMode) \
    X(ClockRate, clockRate) \
    SIMRUN_HIP_ONLY(X(ClockInstructionRate, clockInstructionRate)) \
    SIMRUN_HIP_ONLY(X(WallClockRate, clockRate)) \
    X(MemoryClockRate, memoryClockRate) \
    X(MemoryBusWidth, memoryBusWidth) \
    X(L2CacheSize, l2CacheSize) \
    X(PciBusId, pciBusID) \
    X(PciDeviceId, pciDeviceID) \
    X(PciDomainID, pciDomainID) \
    X(Integrated, integrated) \
    X(CanMapHostMemory, canMapHostMemory) \
    X(ConcurrentKernels, concurrentKernels) \
    X(AsyncEngineCount, asyncEngineCount) \
    X(CooperativeLaunch, cooperativeLaunch) \
    X(UnifiedAddressing, unifiedAddressing) \
    X(ManagedMemory, managedMemory) \
    X(ConcurrentManagedAccess, concurrentManagedAccess) \
    X(PageableMemoryAccess, pageableMemoryAccess) \
    SIMRUN_HIP_ONLY(X(IsLargeBar, isLargeBar)) \
    X(SharedMemPerBlockOptin, sharedMemPerBlockOptin) \
    X(MaxRegistersPerMultiprocessor, regsPerMultiprocessor) \
    X(CooperativeMultiDeviceLaunch, cooperativeMultiDeviceLaunch) \
    SIMRUN_HIP_ONLY(X(ImageSupport, imageSupport)) \
    X(TextureAlignment, textureAlignment) \
    X(KernelExecTimeout, kernelExecTimeoutEnabled) \
    X(EccEnabled, ECCEnabled) \
    X(IsMultiGpuBoard, isMultiGpuBoard) \
    X(MaxPitch, memPitch) \
    X(MemoryPoolsSupported, memoryPoolsSupported) \
    X(HostRegisterSupported, hostRegisterSupported) \
    X(HostNativeAtomicSupported, hostNativeAtomicSupported) \
    X(CanUseHostPointerForRegisteredMem, canUseHostPointerForRegisteredMem) \
    X(StreamPrioritiesSupported, streamPrioritiesSupported) \
    X(DirectManagedMemAccessFromHost, directManagedMemAccessFromHost) \
    X(GpuOverlap, deviceOverlap)

#define SIMRUN_HIP_ENUMERATOR(name, property) hipDeviceAttribute##name,
typedef enum hipDeviceAttribute_t {
#ifndef SIMRUN_CUDA
    hipDeviceAttributeHdpMemFlushCntl, /* these two are pointers */
    hipDeviceAttributeHdpRegFlushCntl,
#endif
    SIMRUN_HIP_ATTRIBUTES(SIMRUN_HIP_ENUMERATOR)
} hipDeviceAttribute_t;
#undef SIMRUN_HIP_ENUMERATOR

#endif
