/* Each thread's last error, and the names of errors. */
#include "call.h"

EXPORT hipError_t hipPeekAtLastError(void) { return (hipError_t)last_error; }

EXPORT hipError_t hipGetLastError(void) {
    hipError_t error = (hipError_t)last_error;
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

#ifdef SIMRUN_CUDA
/* The driver's errors have the numbers of the runtime's. */
EXPORT int cuGetErrorString(int error, const char **text) {
    if (!text) return hipErrorInvalidValue;
    *text = hipGetErrorString((hipError_t)error);
    return hipSuccess;
}
#endif
