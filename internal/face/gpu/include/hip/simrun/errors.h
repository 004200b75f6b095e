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
    X(hipErrorUnknown, 999, "unknown error")

#define SIMRUN_HIP_ENUMERATOR(name, value, text) name = value,
typedef enum hipError_t {
    SIMRUN_HIP_ERRORS(SIMRUN_HIP_ENUMERATOR)
    hipErrorMemoryAllocation = hipErrorOutOfMemory,
    hipErrorInitializationError = hipErrorNotInitialized,
    hipErrorInvalidResourceHandle = hipErrorInvalidHandle
} hipError_t;
#undef SIMRUN_HIP_ENUMERATOR

#endif
