// The ranges and marks of NVTX, which appear in the trace.
#ifndef SIMRUN_NVTX_H
#define SIMRUN_NVTX_H
#pragma GCC system_header

#include "../simrun/ranges.h"

#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

typedef uint64_t nvtxRangeId_t;
typedef enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;
typedef enum nvtxMessageType_t { NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII } nvtxMessageType_t;

typedef struct nvtxEventAttributes_t {
    uint16_t version, size;
    uint32_t category;
    int32_t colorType;
    uint32_t color;
    int32_t messageType;
    union {
        const char *ascii;
    } message;
} nvtxEventAttributes_t;

SIMRUN_RANGE_CALL const char *simrun_hip_name_of(const nvtxEventAttributes_t *event) {
    return event && event->messageType == NVTX_MESSAGE_TYPE_ASCII ? event->message.ascii : "";
}

SIMRUN_RANGE_CALL int nvtxRangePushA(const char *name) { return simrun_hip_push(name); }
SIMRUN_RANGE_CALL int nvtxRangePushEx(const nvtxEventAttributes_t *event) { return simrun_hip_push(simrun_hip_name_of(event)); }
SIMRUN_RANGE_CALL int nvtxRangePop(void) { return simrun_hip_pop(); }
SIMRUN_RANGE_CALL nvtxRangeId_t nvtxRangeStartA(const char *name) { return simrun_hip_start(name); }
SIMRUN_RANGE_CALL nvtxRangeId_t nvtxRangeStartEx(const nvtxEventAttributes_t *event) { return simrun_hip_start(simrun_hip_name_of(event)); }
SIMRUN_RANGE_CALL void nvtxRangeEnd(nvtxRangeId_t id) { simrun_hip_stop(id); }
SIMRUN_RANGE_CALL void nvtxMarkA(const char *name) { nvtxRangeEnd(nvtxRangeStartA(name)); }
SIMRUN_RANGE_CALL void nvtxMarkEx(const nvtxEventAttributes_t *event) { nvtxMarkA(simrun_hip_name_of(event)); }

#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxMark nvtxMarkA

#endif
