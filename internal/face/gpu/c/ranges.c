/* The ranges of NVTX and ROCTx. Their calls have no name, which keeps them out of the trace's list of calls. */
#include "call.h"

#include <hip/simrun/ranges.h>

static void mark(unsigned function, uint64_t first, uint64_t second) {
    simrun_hip_call(function, SIMRUN_HIP_THREAD, NULL, (uint64_t[]){(uint64_t) "", first, second});
}

EXPORT int simrun_hip_push(const char *name) {
    int depth;
    mark(PUSH_RANGE_FUNCTION, (uint64_t)name, (uint64_t)&depth);
    return depth;
}

EXPORT int simrun_hip_pop(void) {
    int depth;
    mark(POP_RANGE_FUNCTION, (uint64_t)&depth, 0);
    return depth;
}

EXPORT uint64_t simrun_hip_start(const char *name) {
    uint64_t id;
    mark(START_RANGE_FUNCTION, (uint64_t)name, (uint64_t)&id);
    return id;
}

EXPORT void simrun_hip_stop(uint64_t id) { mark(END_RANGE_FUNCTION, id, 0); }
