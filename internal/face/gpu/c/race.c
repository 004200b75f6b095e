/* The runtime's part in -race. The checker's library is there only in a program that was built for it. */
#include "runner.h"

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

/* The checker's hooks take the place of those in hooks.c for the compiler's own atomics. */
EXPORT void simrun_hip_before_atomic(const volatile void *address, size_t bytes, const void *pc) {
    if (!running) return;
    announce_write(address);
    poll_before_read(address, bytes, pc);
}

EXPORT bool simrun_hip_drain(void) {
    if (running) report(running, EVENT_DRAIN, NULL);
    return running;
}

/* HIP has no finalize, at which the last accesses would be checked. */
__attribute__((destructor)) static void check_last_accesses(void) {
    if (simrun_race_drain) simrun_race_drain();
}
