/* The words for NCCL's results. */
#include "call.h"

#include <rccl/rccl.h>

#include <layouts/rccl_h.h>

EXPORT const char *ncclGetErrorString(ncclResult_t result) {
    switch (result) {
    case ncclSuccess: return "no error";
    case ncclUnhandledCudaError: return "a call of the GPU's runtime failed";
    case ncclSystemError: return "a call of the system failed";
    case ncclInternalError: return "internal error";
    case ncclInvalidArgument: return "invalid argument";
    case ncclInvalidUsage: return "invalid usage";
    case ncclRemoteError: return "a remote process failed";
    case ncclInProgress: return "in progress";
    default: return "unknown result code";
    }
}

/* The cause of each error has been printed as a warning, so none is kept. */
EXPORT const char *ncclGetLastError(ncclComm_t comm) {
    (void)comm;
    return "";
}
