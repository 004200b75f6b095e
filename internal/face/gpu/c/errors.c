/* Each thread's last error, and the names of errors. */
#include "call.h"

static SIMRUN_HIP_LOCAL hipError_t last_error;

EXPORT hipError_t simrun_hip_set_error(hipError_t error) {
    if (error != hipSuccess && error != hipErrorNotReady) last_error = error;
    return error;
}

EXPORT hipError_t hipPeekAtLastError(void) { return last_error; }

EXPORT hipError_t hipGetLastError(void) {
    hipError_t error = last_error;
    last_error = hipSuccess;
    return error;
}

#define NAME(name, value, text) case name: return #name;
#define TEXT(name, value, text) case name: return text;

EXPORT const char *hipGetErrorName(hipError_t error) {
    switch (error) { SIMRUN_HIP_ERRORS(NAME) }
    return "hipErrorUnknown";
}

EXPORT const char *hipGetErrorString(hipError_t error) {
    switch (error) { SIMRUN_HIP_ERRORS(TEXT) }
    return "unknown error";
}
