/* Faults in a kernel. They go to Go, which names the kernel, the block and the thread. */
#define _GNU_SOURCE
#include "runner.h"

#include <assert.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>

enum { FRAMES = 32, INTERRUPTED_FRAME = 2 }; /* after the handler and the signal's trampoline */

static struct sigaction previous[NSIG];

static const void *module_of(const void *pc) {
    Dl_info info;
    return dladdr(pc, &info) ? info.dli_fbase : NULL;
}

static void pass_on(int number, siginfo_t *info, void *context) {
    const struct sigaction *action = &previous[number];
    if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN) {
        sigaction(number, action, NULL);
        raise(number);
    } else if (action->sa_flags & SA_SIGINFO) {
        action->sa_sigaction(number, info, context);
    } else {
        action->sa_handler(number);
    }
}

static void on_fault(int number, siginfo_t *info, void *context) {
    struct runner *r = running;
    if (!r || !r->current) {
        pass_on(number, info, context);
        return;
    }
    /* The fault may be in a library; the user's line is the first one in the kernel's own module. */
    void *frames[FRAMES];
    int count = backtrace(frames, FRAMES);
    const char *pc = NULL;
    const void *kernels = module_of((const void *)(uintptr_t)r->launch.kernel.run_threads);
    for (int i = INTERRUPTED_FRAME; i < count && !pc; i++)
        if (module_of(frames[i]) == kernels) pc = (char *)frames[i] + (i == INTERRUPTED_FRAME); /* as a return address */

    r->exchange.detail = (uint64_t)number;
    r->exchange.address = (uintptr_t)info->si_addr;
    sigprocmask(SIG_SETMASK, &((ucontext_t *)context)->uc_sigmask, NULL);
    fail(r, number == SIGSEGV && in_stacks(r, info->si_addr) ? EVENT_OVERFLOW : EVENT_SIGNAL, pc);
}

void catch_faults(void) {
    void *frame;
    backtrace(&frame, 1); /* loads the unwinder now, which a handler must not do */

    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigfillset(&action.sa_mask);
    const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigaction(faults[i], &action, &previous[faults[i]]);
}

EXPORT void simrun_hip_assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
    if (!running) __assert_fail(condition, file, line, function);
    running->exchange.address = (uintptr_t)condition;
    fail(running, EVENT_ASSERT, CALLER);
}
