//go:build linux

// Starts Go's own threads.
#include "guest.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

// Go's monitor thread polls every 20 microseconds whenever a rank has been outside Go for that long, which
// can treble the cost of a job with more ranks than cores. A thread inherits its timer slack, so the monitor is
// started with a long one. The other threads keep theirs, for they pause briefly when they look for work.
enum { MONITOR = 2 }; // the first thread starts the runtime

// Each look also preempts a rank that waits, so the monitors of all ranks together must not look too often.
long simrun_quiet_period(void) {
    enum { MILLISECOND = 1000 * 1000, LEAST = 10, MOST = 200 };
    static long period; // read once, since the program may be changing its environment later
    if (period) return period;
    const char *ranks = getenv("SIMRUN_SIZE");
    long milliseconds = ranks ? atol(ranks) / 2 : 0;
    return period = MILLISECOND * (milliseconds < LEAST ? LEAST : milliseconds > MOST ? MOST : milliseconds);
}

struct start {
    void *(*run)(void *);
    void *argument;
};

static void *begin(void *record) {
    struct start start = *(struct start *)record;
    simrun_begin_in_go();
    uintptr_t top = ((uintptr_t)pthread_self() | (uintptr_t)(getpagesize() - 1)) + 1; // the C library's record ends the stack
    simrun_claim((struct claim){.start = (uintptr_t)&start, .end = top, .thread = (int)syscall(SYS_gettid)});
    free(record);
    return start.run(start.argument);
}

int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument);

static int add_thread_locals(struct dl_phdr_info *module, size_t size, void *total) {
    (void)size;
    for (int i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_TLS) *(size_t *)total += module->dlpi_phdr[i].p_memsz;
    return 0;
}

// The C library takes the program's thread-local variables out of each thread's stack, and they may fill it.
static pthread_attr_t with_room(const pthread_attr_t *given) {
    static size_t thread_locals; // as the first thread finds them; those of later libraries are on the heap
    if (!thread_locals) dl_iterate_phdr(add_thread_locals, &thread_locals);
    pthread_attr_t attributes;
    if (given) attributes = *given;
    else pthread_attr_init(&attributes);
    size_t size = 0;
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_setstacksize(&attributes, size + (thread_locals & -(size_t)getpagesize())); // whole pages, as begin expects
    return attributes;
}

// Go tries 20 times, in case another process is about to end.
static int create(pthread_t *thread, const pthread_attr_t *attributes, struct start start) {
    enum { TRIES = 20 };
    static int failures;
    struct start *record = malloc(sizeof *record);
    if (record) *record = start;
    pthread_attr_t roomy = with_room(attributes);
    int error = record ? __real_pthread_create(thread, &roomy, begin, record) : ENOMEM;
    if (!error) return 0;
    free(record);
    if (error == EAGAIN && __atomic_add_fetch(&failures, 1, __ATOMIC_RELAXED) < TRIES) return error;
    simrun_give_up("a rank cannot start a thread: there are too many (see ulimit -u), or its stack does not fit (see ulimit -s, -v and -d)");
}

__attribute__((visibility("hidden"))) int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                                                void *(*run)(void *), void *argument) {
    static int threads;
    struct start start = {run, argument};
    if (__atomic_add_fetch(&threads, 1, __ATOMIC_RELAXED) != MONITOR) return create(thread, attributes, start);
    int slack = prctl(PR_GET_TIMERSLACK);
    prctl(PR_SET_TIMERSLACK, simrun_quiet_period());
    int error = create(thread, attributes, start);
    prctl(PR_SET_TIMERSLACK, slack);
    return error;
}
