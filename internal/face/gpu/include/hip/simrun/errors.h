/* HIP's errors. */
#ifndef SIMRUN_HIP_ERRORS_H
#define SIMRUN_HIP_ERRORS_H

#define SIMRUN_HIP_ERRORS(X) \
    X(hipSuccess, 0, "no error") \
    X(hipErrorInvalidValue, 1, "invalid argument") \
    X(hipErrorOutOfMemory, 2, "out of memory") \
    X(hipErrorNotInitialized, 3, "initialization error") \
    X(hipErrorDeinitialized, 4, "driver shutting down") \
    X(hipErrorInvalidConfiguration, 9, "invalid configuration argument") \
    X(hipErrorInvalidPitchValue, 12, "invalid pitch argument") \
    X(hipErrorInvalidSymbol, 13, "invalid device symbol") \
    X(hipErrorInvalidDevicePointer, 17, "invalid device pointer") \
    X(hipErrorInvalidMemcpyDirection, 21, "invalid copy direction for memcpy") \
    X(hipErrorInsufficientDriver, 35, "the driver is too old") \
    X(hipErrorInvalidDeviceFunction, 98, "invalid device function") \
    X(hipErrorNoDevice, 100, "no device is detected") \
    X(hipErrorInvalidDevice, 101, "invalid device ordinal") \
    X(hipErrorInvalidContext, 201, "invalid device context") \
    X(hipErrorInvalidHandle, 400, "invalid resource handle") \
    X(hipErrorNotFound, 500, "named symbol not found") \
    X(hipErrorNotReady, 600, "device not ready") \
    X(hipErrorIllegalAddress, 700, "illegal memory access") \
    X(hipErrorLaunchOutOfResources, 701, "too many resources requested for launch") \
    X(hipErrorPeerAccessAlreadyEnabled, 704, "peer access is already enabled") \
    X(hipErrorPeerAccessNotEnabled, 705, "peer access has not been enabled") \
    X(hipErrorAssert, 710, "device-side assert triggered") \
    X(hipErrorHostMemoryAlreadyRegistered, 712, "the memory is already registered") \
    X(hipErrorHostMemoryNotRegistered, 713, "the memory is not registered") \
    X(hipErrorLaunchFailure, 719, "unspecified launch failure") \
    X(hipErrorCooperativeLaunchTooLarge, 720, "too many blocks in cooperative launch") \
    X(hipErrorNotSupported, 801, "operation not supported") \
    X(hipErrorProfilerDisabled, 5, "the profiler is disabled") \
    X(hipErrorMissingConfiguration, 52, "the launch was not configured") \
    X(hipErrorPriorLaunchFailure, 53, "an earlier launch failed") \
    X(hipErrorInvalidImage, 200, "invalid kernel image") \
    X(hipErrorMapFailed, 205, "a buffer could not be mapped") \
    X(hipErrorUnmapFailed, 206, "a buffer could not be unmapped") \
    X(hipErrorArrayIsMapped, 207, "the array is mapped") \
    X(hipErrorAlreadyMapped, 208, "the resource is already mapped") \
    X(hipErrorNoBinaryForGpu, 209, "no kernel image suits the device") \
    X(hipErrorAlreadyAcquired, 210, "the resource is already acquired") \
    X(hipErrorNotMapped, 211, "the resource is not mapped") \
    X(hipErrorNotMappedAsArray, 212, "the resource is not mapped as an array") \
    X(hipErrorNotMappedAsPointer, 213, "the resource is not mapped as a pointer") \
    X(hipErrorECCNotCorrectable, 214, "uncorrectable ECC error") \
    X(hipErrorUnsupportedLimit, 215, "the limit is not supported") \
    X(hipErrorContextAlreadyInUse, 216, "the device is already in use") \
    X(hipErrorPeerAccessUnsupported, 217, "peer access is not supported") \
    X(hipErrorInvalidKernelFile, 218, "invalid kernel file") \
    X(hipErrorInvalidGraphicsContext, 219, "invalid graphics context") \
    X(hipErrorInvalidSource, 300, "invalid kernel source") \
    X(hipErrorFileNotFound, 301, "file not found") \
    X(hipErrorSharedObjectSymbolNotFound, 302, "shared object symbol not found") \
    X(hipErrorSharedObjectInitFailed, 303, "a shared object could not be initialized") \
    X(hipErrorOperatingSystem, 304, "a call of the operating system failed") \
    X(hipErrorIllegalState, 401, "not possible in the present state") \
    X(hipErrorLaunchTimeOut, 702, "the launch timed out") \
    X(hipErrorSetOnActiveProcess, 708, "cannot be set while the device is active") \
    X(hipErrorContextIsDestroyed, 709, "the context is destroyed") \
    X(hipErrorStreamCaptureUnsupported, 900, "not permitted while the stream is capturing") \
    X(hipErrorStreamCaptureInvalidated, 901, "the capture failed at an earlier error") \
    X(hipErrorStreamCaptureMerge, 902, "two captures would merge") \
    X(hipErrorStreamCaptureUnmatched, 903, "the capture did not begin in this stream") \
    X(hipErrorStreamCaptureUnjoined, 904, "the capture has work that is not joined") \
    X(hipErrorStreamCaptureIsolation, 905, "a dependency would cross the edge of a capture") \
    X(hipErrorStreamCaptureImplicit, 906, "the null stream would depend on a capture") \
    X(hipErrorCapturedEvent, 907, "the event was last recorded in a capture") \
    X(hipErrorStreamCaptureWrongThread, 908, "the capture began in another thread") \
    X(hipErrorGraphExecUpdateFailure, 910, "the graph could not be updated") \
    X(hipErrorUnknown, 999, "unknown error") \
    SIMRUN_HIP_OWN_ERRORS(X)

#ifdef SIMRUN_CUDA
#define SIMRUN_HIP_OWN_ERRORS(X) \
    X(hipErrorInvalidTexture, 18, "invalid texture") \
    X(hipErrorInvalidChannelDescriptor, 20, "invalid channel descriptor") \
    X(hipErrorDevicesUnavailable, 46, "the devices are busy") \
    X(hipErrorMisalignedAddress, 716, "misaligned address") \
    X(hipErrorNotPermitted, 800, "operation not permitted")
#else
#define SIMRUN_HIP_OWN_ERRORS(X) \
    X(hipErrorContextAlreadyCurrent, 202, "the context is already current") \
    X(hipErrorInvalidChannelDescriptor, 911, "invalid channel descriptor") \
    X(hipErrorInvalidTexture, 912, "invalid texture") \
    X(hipErrorRuntimeMemory, 1052, "a call for memory failed") \
    X(hipErrorRuntimeOther, 1053, "a call of the runtime failed")
enum { HIP_SUCCESS, HIP_ERROR_INVALID_VALUE, HIP_ERROR_NOT_INITIALIZED, HIP_ERROR_LAUNCH_OUT_OF_RESOURCES };
#endif

#define SIMRUN_HIP_ENUMERATOR(name, value, text) name = value,
#ifdef SIMRUN_CUDA
typedef enum cudaError { SIMRUN_HIP_ERRORS(SIMRUN_HIP_ENUMERATOR) } cudaError_t;
#else
typedef enum hipError_t {
    SIMRUN_HIP_ERRORS(SIMRUN_HIP_ENUMERATOR)
    hipErrorMemoryAllocation = hipErrorOutOfMemory,
    hipErrorInitializationError = hipErrorNotInitialized,
    hipErrorInvalidResourceHandle = hipErrorInvalidHandle,
    hipErrorMapBufferObjectFailed = hipErrorMapFailed
} hipError_t;
#endif
#undef SIMRUN_HIP_ENUMERATOR

#endif
