#define _GNU_SOURCE
#include "wait.h"

#include <sched.h>
#include <time.h>

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

bool simrun_yield(struct pace *pace, int round) {
    if (pace->several || pace->skips) return false;
    if (pace->is_goroutine) {
        enum { USUAL_ROUNDS = 3 }; // after which it is a thread that lacks a core, and no goroutine
        if (simrun_enter(SIMRUN_CORE, SIMRUN_YIELD, NULL, NULL), round <= USUAL_ROUNDS) return true;
    }
    int64_t began = nanoseconds();
    if (!pace->is_goroutine && began >= pace->next_look_in_c && sched_getcpu() != pace->core) {
        int64_t interval = (int64_t)simrun_enter(SIMRUN_CORE, SIMRUN_MIGRATE, NULL, NULL);
        began = nanoseconds();
        pace->next_look_in_c = began + interval;
    }
    sched_yield();
    if (nanoseconds() - began > SLOW_YIELD + SLOW_YIELD_PER_RANK * PEEK(pace->job->ranks)) {
        simrun_enter(SIMRUN_CORE, SIMRUN_YIELD_WAS_SLOW, NULL, NULL);
    } else {
        pace->penalty -= (pace->penalty + 31) / 32;
    }
    return true;
}
