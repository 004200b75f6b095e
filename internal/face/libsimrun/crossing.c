//go:build linux

// Every passage between the program's code and Go's.
#include "_cgo_export.h"
#include "floats.h"
#include "guest.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

__thread volatile struct thread simrun_thread;

void simrun_give_up(const char *why) {
    dprintf(STDERR_FILENO, "simrun: error: %s\n", why);
    _exit(EXIT_FAILURE);
}

static __attribute__((noinline)) void restore_traps(void) {
    set_floats(get_floats() ^ simrun_thread.traps);
    simrun_thread.traps = 0;
}

static inline void cross_to_go(void) { simrun_thread.side = IN_GO; }

static inline void cross_from_go(enum side side) {
    if (RARELY(simrun_thread.traps)) restore_traps();
    simrun_thread.side = side;
    if (RARELY(simrun_thread.held) && side == IN_PROGRAM) simrun_release_signals();
}

void simrun_begin_in_go(void) {
    set_floats(get_floats() ^ traps_in(get_floats()));
    simrun_thread.known = true;
    cross_to_go();
}

// A stack that is about to overflow does so here, where the program's frames can still be found.
static __attribute__((noinline)) void probe_stack(void) {
    volatile char room[2048];
    room[0] = 0;
    (void)room;
}

static inline __attribute__((always_inline)) void note_crossing(void) {
    uintptr_t pc, sp, fp;
#if defined(__x86_64__)
    __asm__ volatile("mov %%rbp, %2; mov %%rsp, %1; lea 0(%%rip), %0" : "=r"(pc), "=r"(sp), "=r"(fp));
#elif defined(__aarch64__)
    __asm__ volatile("mov %2, x29; mov %1, sp; adr %0, . + 4" : "=r"(pc), "=r"(sp), "=r"(fp) : : "x30");
#endif
    simrun_thread.crossing.pc = pc, simrun_thread.crossing.sp = sp, simrun_thread.crossing.fp = fp;
}

struct crossing simrun_last_crossing(void) { return simrun_thread.crossing; }

static __attribute__((noinline)) uint64_t call_through_cgo(int api, int function, const void *caller, uint64_t *args) {
    if (simrun_thread.may_stay) simrun_move_out();
    uint64_t result = simrun_dispatch(api, function, (uintptr_t)caller, args);
    if (simrun_thread.may_stay && !simrun_followed.on) simrun_consider_staying();
    return result;
}

static inline uint64_t call_shortest_way(int api, int function, const void *caller, uint64_t *args) {
    volatile struct resident *r = &simrun_resident;
    if (RARELY(!simrun_thread.may_stay || r->in_call || simrun_followed.on)) return call_through_cgo(api, function, caller, args);
    r->in_call = true;
    if (RARELY(!r->open)) return r->in_call = false, call_through_cgo(api, function, caller, args);
    r->api = api, r->function = function, r->caller = (uintptr_t)caller, r->args = args, r->calls++;
    simrun_resume();
    r->in_call = false;
    if (RARELY(!r->open)) simrun_move_out();
    return r->result;
}

static inline __attribute__((always_inline)) uint64_t call_go(int api, int function, const void *caller, uint64_t *args) {
    probe_stack();
    note_crossing();
    enum side side = simrun_thread.side;
    cross_to_go();
    uint64_t result = call_shortest_way(api, function, caller, args);
    cross_from_go(side);
    return result;
}

static void first_caller_ends(void *unused) {
    (void)unused;
    simrun_call(CORE, OUTLIVE, NULL, (uint64_t[]){(uint64_t)exit});
}

// The program cannot run out of threads before any one of them has ended, so one is enough to watch.
static void watch_first_caller(void) {
    static pthread_key_t key;
    simrun_allow_staying();
    if (pthread_key_create(&key, first_caller_ends) == 0) pthread_setspecific(key, &key);
}

// Go changes the mask of a thread that is new to it, and gives it a small signal stack in its own heap.
static void welcome(void) {
    static pthread_once_t first = PTHREAD_ONCE_INIT;
    sigset_t mask;
    stack_t stack;
    simrun_block_signals(&mask);
    sigaltstack(NULL, &stack);
    pthread_once(&first, watch_first_caller);
    call_go(CORE, WELCOME, NULL, NULL);
    simrun_thread.known = true;
    if (stack.ss_flags & SS_DISABLE) sigaltstack(&stack, NULL);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

static __attribute__((noinline)) uint64_t call_with_care(int api, int function, const void *caller, uint64_t *args) {
    if (simrun_thread.side == IN_GO) simrun_give_up("a signal handler that was not set through the C library makes a call in the middle of another");
    if (!simrun_thread.known) welcome();
    stack_t stack;
    simrun_thread.on_signal_stack = sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_ONSTACK;
    if (!simrun_thread.on_signal_stack && simrun_followed.on) return simrun_follow(&simrun_followed, call_go, api, function, caller, args);
    if (!simrun_thread.on_signal_stack) return call_go(api, function, caller, args);

    // Go changes stacks, so the kernel would take the signal stack for free, and overwrite this handler's frames.
    sigset_t mask;
    simrun_block_signals(&mask);
    uint64_t result = call_go(api, function, caller, args);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return result;
}

uint64_t simrun_call(int api, int function, const void *caller, uint64_t *args) {
    if (RARELY(simrun_thread.side == IN_GO || !simrun_thread.known || simrun_thread.on_signal_stack || simrun_followed.on))
        return call_with_care(api, function, caller, args);
    return call_go(api, function, caller, args);
}

// Go's runtime may reach the race checker's hooks through the C library.
void simrun_drain_races(void) {
    if (simrun_thread.side != IN_GO) simrun_call(CORE, DRAIN_RACES, NULL, NULL);
}

struct call_out {
    enum side side;
    uintptr_t (*function)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);
    uintptr_t words[6], result;
};

static void call_out(void *record) {
    struct call_out *c = record;
    struct crossing outer = simrun_thread.crossing;
    simrun_thread.call_outs++;
    cross_from_go(c->side);
    if (c->function) c->result = c->function(c->words[0], c->words[1], c->words[2], c->words[3], c->words[4], c->words[5]);
    cross_to_go();
    simrun_thread.call_outs--;
    simrun_thread.crossing = outer;
}

uintptr_t simrun_call_out(enum side side, uintptr_t function, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f) {
    struct call_out record = {side, (__typeof__(record.function))function, {a, b, c, d, e, f}, 0};
    simrun_on_programs_stack(call_out, &record);
    return record.result;
}

// Sleeps on a futex, and reports whether a signal is held. A sleep with a limit is never restarted after a
// handler, and one that has yet to begin finds its limit cut.
bool simrun_sleep(uint32_t *futex, uint32_t seen, int64_t nanoseconds) {
    enum { SECOND = 1000 * 1000 * 1000, DAY = 24 * 60 * 60 };
    int error = errno;
    simrun_thread.wait.tv_sec = nanoseconds ? nanoseconds / SECOND : DAY;
    simrun_thread.wait.tv_nsec = nanoseconds % SECOND;
    if (!simrun_thread.held) syscall(SYS_futex, futex, FUTEX_WAIT, seen, &simrun_thread.wait);
    errno = error;
    return simrun_thread.held;
}

// Go asks where a caller's stack is, which for the main thread means reading /proc, and asks again at each call from
// a coroutine. It is told that the stack is anywhere. That also lets its fault handler do without a signal stack.
__attribute__((visibility("hidden"))) int __wrap_pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes) {
    enum { FIRST_PAGE = 4096 };
    (void)thread;
    return pthread_attr_setstack(attributes, (void *)FIRST_PAGE, (size_t)1 << 62);
}
