// The ranges and marks of ROCTx, which appear in the trace.
#ifndef SIMRUN_ROCTX_H
#define SIMRUN_ROCTX_H
#pragma GCC system_header

#include <hip/simrun/ranges.h>

typedef uint64_t roctx_range_id_t;

SIMRUN_RANGE_CALL int roctxRangePushA(const char *name) { return simrun_hip_push(name); }
SIMRUN_RANGE_CALL int roctxRangePop(void) { return simrun_hip_pop(); }
SIMRUN_RANGE_CALL roctx_range_id_t roctxRangeStartA(const char *name) { return simrun_hip_start(name); }
SIMRUN_RANGE_CALL void roctxRangeStop(roctx_range_id_t id) { simrun_hip_stop(id); }
SIMRUN_RANGE_CALL void roctxMarkA(const char *name) { roctxRangeStop(roctxRangeStartA(name)); }

#define roctxRangePush roctxRangePushA
#define roctxRangeStart roctxRangeStartA
#define roctxMark roctxMarkA

#endif
