/* The way into Go: straight from the host, and by way of step from a kernel. */
#include "call.h"

#include <pthread.h>

EXPORT void simrun_hip_called_from(const void *pc) { simrun_caller = pc; }

static void learn_wave_size(void) {
    struct limits limits;
    simrun_enter(SIMRUN_HIP, LIMITS_FUNCTION, NULL, (uint64_t[]){(uint64_t) "", (uint64_t)&limits});
    simrun_hip_wave_size = (int)limits.wave_size;
}

static uint64_t call_from_host(unsigned function, const void *pc, const uint64_t *args) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, learn_wave_size);
    return simrun_enter(SIMRUN_HIP, (int)function, pc, (uint64_t *)args);
}

static uint64_t call_from_thread(struct runner *r, unsigned function, const void *pc, const uint64_t *args) {
    for (;;) {
        r->exchange.function = function;
        r->exchange.address = (uintptr_t)args;
        enum command command = report(r, EVENT_CALL, pc);
        uint64_t result = r->exchange.value;
        if (command == COMMAND_PARK) {
            step_aside(r, &r->block->parked, pc);
            continue;
        }
        if (command == COMMAND_EFFECT) had_effect(pc);
        if (command == COMMAND_YIELD) step_aside(r, &r->block->polling, pc);
        return result;
    }
}

/* Sites of library calls are negative, which keeps them apart from lines. */
static void gather_block(struct runner *r, unsigned function, const void *pc, const uint64_t *args) {
    r->current->name = (const char *)args[0];
    barrier(r, ~(int)function, false, pc);
}

static uint64_t call_from_block(struct runner *r, unsigned function, const void *pc, const uint64_t *args) {
    gather_block(r, function, pc, args);
    if (current_thread() == 0) r->block->broadcast = call_from_thread(r, function, pc, args);
    gather_block(r, function, pc, args);
    return r->block->broadcast;
}

static uint64_t call_from_wave(struct runner *r, uint64_t mask, unsigned function, const void *pc, const uint64_t *args) {
    uint64_t active = simrun_hip_wave(mask, 0, 0, ~(int)function).active, result = 0;
    int leader = __builtin_ctzll(active);
    if ((int)simrun_hip_lane() == leader) result = call_from_thread(r, function, pc, args);
    return simrun_hip_wave(active, result, leader, ~(int)function).value;
}

EXPORT uint64_t simrun_hip_call(unsigned function, enum simrun_hip_scope scope, const void *pc, const uint64_t *args) {
    const char *name = (const char *)args[0];
    switch (scope) {
    case SIMRUN_HIP_BLOCK: return call_from_block(kernel_runner(name, pc), function, pc, args);
    case SIMRUN_HIP_EVERYONE:
        gather_block(kernel_runner(name, pc), function, pc, args);
        return call_from_thread(running, function, pc, args);
    case SIMRUN_HIP_WAVE: return call_from_wave(kernel_runner(name, pc), 0, function, pc, args);
    case SIMRUN_HIP_WARP: return call_from_wave(kernel_runner(name, pc), UINT32_MAX, function, pc, args);
    case SIMRUN_HIP_HOST:
        if (running) misuse(name, "is called in a kernel, and only the host may call it", pc);
        return call_from_host(function, pc, args);
    default: return running ? call_from_thread(running, function, pc, args) : call_from_host(function, pc, args);
    }
}

EXPORT void simrun_hip_grid_barrier(void) {
    simrun_hip_call(MEET_GRID_FUNCTION, SIMRUN_HIP_BLOCK, CALLER, (uint64_t[]){(uint64_t) "grid_group::sync"});
}

SIMRUN_HIP_LOCAL int last_error;

EXPORT hipError_t simrun_hip_set_error(hipError_t error) {
    if (error != hipSuccess && error != hipErrorNotReady) last_error = (int)error;
    return error;
}

void misuse(const char *name, const char *complaint, const void *pc) {
    simrun_hip_call(MISUSE_FUNCTION, SIMRUN_HIP_THREAD, pc, (uint64_t[]){(uint64_t)name, (uint64_t)complaint});
    __builtin_unreachable();
}
