/* What NVTX and ROCTx share. It declares nothing of either runtime, so both can include it. */
#ifndef SIMRUN_HIP_RANGES_H
#define SIMRUN_HIP_RANGES_H

#include <stddef.h>
#include <stdint.h>

#define SIMRUN_RANGE_CALL static inline __attribute__((unused))

#ifdef __cplusplus
extern "C" {
#endif

int simrun_hip_push(const char *name);
int simrun_hip_pop(void);
uint64_t simrun_hip_start(const char *name);
void simrun_hip_stop(uint64_t id);

#ifdef __cplusplus
}
#endif
#endif
