//go:build linux

// Go's monitor thread polls every 20 microseconds whenever a rank has been outside Go for that long, which
// can treble the cost of a job with more ranks than cores. A thread inherits its timer slack, so the monitor is
// started with a long one. The other threads keep theirs, for they pause briefly when they look for work.
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>

enum { MONITOR = 2 }; // the first thread starts the runtime

// Each look also preempts a rank that waits, so the monitors of all ranks together must not look too often.
static long quiet_slack(void) {
    enum { MILLISECOND = 1000 * 1000, LEAST = 10, MOST = 200 };
    const char *ranks = getenv("SIMRUN_SIZE");
    long milliseconds = ranks ? atol(ranks) / 2 : 0;
    return MILLISECOND * (milliseconds < LEAST ? LEAST : milliseconds > MOST ? MOST : milliseconds);
}

int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument);

__attribute__((visibility("hidden"))) int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                                                void *(*run)(void *), void *argument) {
    static int threads;
    if (__atomic_add_fetch(&threads, 1, __ATOMIC_RELAXED) != MONITOR) return __real_pthread_create(thread, attributes, run, argument);
    int slack = prctl(PR_GET_TIMERSLACK);
    prctl(PR_SET_TIMERSLACK, quiet_slack());
    int error = __real_pthread_create(thread, attributes, run, argument);
    prctl(PR_SET_TIMERSLACK, slack);
    return error;
}
