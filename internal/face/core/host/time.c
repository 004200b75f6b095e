// A rank's CPU time and its sleep.
#include "host.h"

#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { SECOND = 1000 * 1000 * 1000, MICROSECOND = 1000 };

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

// A system call costs several switches, so a thread is taken to keep its core for a moment after each.
static int64_t rough_thread_time(void) {
    static __thread int64_t asked, answer;
    int64_t now = read_clock(CLOCK_MONOTONIC);
    if (now - asked > 100 * MICROSECOND) asked = now, answer = read_clock(CLOCK_THREAD_CPUTIME_ID);
    return answer + now - asked;
}

static int64_t advance(struct stopwatch *watch, int64_t thread_time) {
    if (thread_time > watch->since) watch->total += thread_time - watch->since, watch->since = thread_time;
    return watch->total;
}

void start_stopwatch(struct stopwatch *watch) { watch->since = rough_thread_time(); }
void stop_stopwatch(struct stopwatch *watch) { advance(watch, rough_thread_time()); }

int64_t cpu_time(void) {
    int64_t now = read_clock(CLOCK_THREAD_CPUTIME_ID);
    if (!self->stopwatch.is_used) self->stopwatch = (struct stopwatch){.is_used = true, .since = now};
    return advance(&self->stopwatch, now);
}

// A rank that sleeps or yields gives its thread back.
static int sleep_for(int64_t nanoseconds) { return (int)simrun_enter(FIBER_SLEEPS, 0, NULL, (uint64_t[]){(uint64_t)nanoseconds}); }

int simrun_own_sched_yield(void) { return sleep_for(0); }
int simrun_own_usleep(useconds_t length) { return sleep_for((int64_t)length * MICROSECOND); }
unsigned simrun_own_sleep(unsigned length) { return (unsigned)sleep_for((int64_t)length * SECOND); }

int simrun_own_nanosleep(const struct timespec *length) {
    if (!length || length->tv_sec < 0 || length->tv_sec > UINT32_MAX || (unsigned long)length->tv_nsec >= SECOND) return nanosleep(length, NULL);
    return sleep_for(length->tv_sec * SECOND + length->tv_nsec);
}

clock_t simrun_own_clock(void) { return cpu_time() / (SECOND / CLOCKS_PER_SEC); }

int simrun_own_clock_gettime(clockid_t clock, struct timespec *now) {
    if (clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID) return clock_gettime(clock, now);
    int64_t used = cpu_time();
    *now = (struct timespec){used / SECOND, used % SECOND};
    return 0;
}

int simrun_own_getrusage(int who, struct rusage *usage) {
    int failed = getrusage(who, usage);
    if (failed || who == RUSAGE_CHILDREN) return failed;
    int64_t used = cpu_time();
    usage->ru_utime = (struct timeval){used / SECOND, used % SECOND / MICROSECOND}, usage->ru_stime = (struct timeval){0};
    return 0;
}
