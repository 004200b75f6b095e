/* The points at which a thread that may be spinning lets others run: fences, sleeps, the clock,
 * atomics, and reads of volatile memory. */
#include "runner.h"

#include <string.h>
#include <time.h>

/* A loop that writes can be a wait too. A prime, so that no loop always gives way at the same point. */
enum { EFFECTS_PER_YIELD = 251 };

static void yield(struct runner *r, const void *pc) { step_aside(r, &r->block->polling, pc); }

/* Go sleeps until one of the watched values changes, once it knows that the kernel only spins. */
static void watch(struct runner *r, const volatile void *address, size_t bytes, uint64_t value, const void *pc) {
    struct lane *lane = current_lane(r);
    if (lane->watched == address || is_private(r, address)) return;
    lane->watched = address;
    r->exchange.address = (uintptr_t)address;
    r->exchange.detail = bytes;
    r->exchange.value = value;
    report(r, EVENT_WATCH, pc);
}

void polled(const volatile void *address, size_t bytes, uint64_t value, const void *pc) {
    struct runner *r = running;
    if (!r) return;
    if (r->exchange.watching) watch(r, address, bytes, value, pc);
    yield(r, pc);
}

void poll_before_read(const volatile void *address, size_t bytes, const void *pc) {
    struct runner *r = running;
    if (r) yield(r, pc);
    if (r && r->exchange.watching) {
        uint64_t value = 0;
        memcpy(&value, (const void *)address, bytes);
        watch(r, address, bytes, value, pc);
    }
    if (!checked_runner()) announce_read(address, bytes, pc);
}

void had_effect(const void *pc) {
    struct runner *r = running;
    if (r && ++r->effects % EFFECTS_PER_YIELD == 0) yield(r, pc);
}

EXPORT void simrun_hip_sleep(void) {
    if (running) yield(running, CALLER);
}

/* Giving way also lets the other lanes catch up, which code written for lockstep counts on. */
static void fence(unsigned scope, const void *pc) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    struct runner *r = running;
    if (!r) return;
    /* A thread that has polled nothing may be reading plain memory, which cannot be watched. */
    if (r->exchange.watching && !current_lane(r)->watched) r->effects++;
    yield(r, pc);
    if (r->checked) log_fence(r, scope);
}

EXPORT void simrun_hip_fence_block(void) { fence(SCOPE_BLOCK, CALLER); }
EXPORT void simrun_hip_fence_device(void) { fence(SCOPE_DEVICE, CALLER); }
EXPORT void simrun_hip_fence(void) { fence(SCOPE_SYSTEM, CALLER); }

EXPORT void simrun_hip_fence_in(int order, const char *scope) {
    (void)order;
    fence(!*scope ? SCOPE_SYSTEM : *scope == 'a' ? SCOPE_DEVICE : strstr(scope, "workgroup") ? SCOPE_BLOCK : SCOPE_WAVE, CALLER); /* "agent" */
}

EXPORT long long simrun_hip_clock(void) {
    had_effect(CALLER);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}
