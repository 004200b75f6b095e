/* The runtime's part in -race. The checker's library is there only in a program that was built for it. Flags on the host, and
 * in kernels that are not checked, go to that library. */
#include "runner.h"

#include <layouts/race_atomics.h>

void simrun_race_before_flag_write(const volatile void *address) __attribute__((weak));
void simrun_race_flag_read(const volatile void *address, size_t bytes, const void *pc) __attribute__((weak));
void simrun_race_drain(void) __attribute__((weak));

static bool matters(const volatile void *address) { return simrun_race_drain && !(running && is_private(running, address)); }

void announce_write(const volatile void *address) {
    if (matters(address)) simrun_race_before_flag_write(address);
}

void announce_read(const volatile void *address, size_t bytes, const void *pc) {
    if (matters(address)) simrun_race_flag_read(address, bytes, pc);
}

unsigned scope_of(int hip_scope) { return hip_scope <= SIMRUN_HIP_WAVE_SCOPE ? SCOPE_WAVE : (unsigned)(hip_scope - SIMRUN_HIP_WAVE_SCOPE) & MARK_SCOPE_BITS; }

/* The compiler's atomics have no scope, so cuda::atomic_ref states its own first. */
static SIMRUN_HIP_LOCAL int next_scope = SIMRUN_HIP_SYSTEM_SCOPE;

EXPORT void simrun_hip_scope_next(int hip_scope) { next_scope = hip_scope; }

static unsigned take_scope(void) {
    unsigned scope = scope_of(next_scope);
    next_scope = SIMRUN_HIP_SYSTEM_SCOPE;
    return scope;
}

/* The checker's hooks take the place of those in hooks.c for the compiler's own atomics. */
EXPORT void simrun_hip_before_atomic(const volatile void *address, size_t bytes, unsigned does, const void *pc) {
    unsigned marks = take_scope() | (does & ATOMIC_COMPARES ? MARK_COMPARES : 0);
    struct runner *r = running;
    if (!r) return;
    if (!r->checked) announce_write(address);
    poll_before_read(address, bytes, pc);
    if (!r->checked) return;
    if (does & ATOMIC_RELEASES) log_fence(r, marks & MARK_SCOPE_BITS);
    if (does & ATOMIC_WRITES) log_strong_write(r, ACT_ATOMIC_WRITE, marks, does & ATOMIC_READS, address, bytes, pc);
    else log_strong_read(r, ACT_ATOMIC_LOAD, marks, address, bytes, pc);
    if (does & ATOMIC_READS) r->log.hearing = marks & MARK_SCOPE_BITS;
}

EXPORT void simrun_hip_after_atomic(const volatile void *address, size_t bytes) { log_heard(running, running->log.hearing, address, bytes); }

EXPORT void simrun_hip_log_fence(bool releases) {
    unsigned scope = take_scope();
    if (releases) log_fence(running, scope);
}

EXPORT bool simrun_hip_drain(void) {
    if (running) report(running, EVENT_DRAIN, NULL);
    return running;
}

/* HIP has no finalize, at which the last accesses would be checked. */
__attribute__((destructor)) static void check_last_accesses(void) {
    if (simrun_race_drain) simrun_race_drain();
}
