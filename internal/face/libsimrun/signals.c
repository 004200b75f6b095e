//go:build linux

// The signals are the program's. Go installs no handler, and gets only the faults of its own code.
//
// The kernel knows one handler, relay, with the flags and the mask that the program asked for. A signal that
// interrupts Go is held until the thread is back in the program or has nothing to do but wait. So a handler runs on
// the stack that it expects, and is free to make calls, exit or longjmp.
#include "floats.h"
#include "guest.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

typedef void handler(int number, siginfo_t *info, void *context);

static handler relay, *gos_handler;
static struct sigaction programs[NSIG]; // of the signals that the kernel gives to relay
static pid_t rank_process;

static uint64_t bit(int number) { return UINT64_C(1) << (number - 1); }

static bool go_recovers_from(int number) { return number == SIGSEGV || number == SIGBUS || number == SIGFPE; }

static bool is_fault(int number) { return go_recovers_from(number) || number == SIGILL || number == SIGTRAP || number == SIGSYS; }

static bool is_function(const struct sigaction *action) { return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN; }

// The C library keeps two signals for its threads.
static bool is_programs(int number) { return number > 0 && number < NSIG && (number <= SIGSYS || number >= __SIGRTMIN + 2); }

// What the system call takes, since the C library's function now leads here.
struct kernel_action {
    handler *run;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

enum { HAS_RESTORER = 0x04000000 };
static void (*restorer)(void); // the C library's, if it needs one

static int ask_kernel(int number, const struct sigaction *action, struct sigaction *previous) {
    struct kernel_action new, old;
    if (action) {
        new = (struct kernel_action){action->sa_sigaction, (unsigned)action->sa_flags | (restorer ? HAS_RESTORER : 0), restorer, 0};
        memcpy(&new.mask, &action->sa_mask, sizeof new.mask);
    }
    if (syscall(SYS_rt_sigaction, number, action ? &new : NULL, &old, sizeof old.mask) != 0) return -1;
    *previous = (struct sigaction){.sa_sigaction = old.run, .sa_flags = (int)old.flags, .sa_restorer = old.restorer};
    memcpy(&previous->sa_mask, &old.mask, sizeof old.mask);
    return 0;
}

static struct sigaction relayed(int number, struct sigaction action) {
    action.sa_sigaction = relay;
    action.sa_flags = (int)((unsigned)action.sa_flags & ~(unsigned)SA_RESETHAND) | SA_SIGINFO;
    if (go_recovers_from(number)) action.sa_flags |= SA_ONSTACK; // for Go's own threads, whose stacks are small
    return action;
}

// This is sigaction. A child has no Go to protect, and after vfork it shares the rank's memory.
static int set_action(int number, const struct sigaction *action, struct sigaction *previous) {
    if (!is_programs(number)) return errno = EINVAL, -1;
    struct sigaction before = programs[number], wrapped, kernels;
    if (action && (is_function(action) || go_recovers_from(number)) && getpid() == rank_process) {
        if (action->sa_sigaction != relay) programs[number] = *action;
        wrapped = relayed(number, *action);
        action = &wrapped;
    }
    if (ask_kernel(number, action, &kernels) != 0) return -1;
    if (previous) *previous = kernels.sa_sigaction == relay ? before : kernels;
    return 0;
}

// The signal goes back to the kernel, blocked both here and in the code that it has interrupted.
static void hold(int number, siginfo_t *info, ucontext_t *interrupted) {
    if (simrun_thread.held & bit(number)) { // valgrind has ignored the new mask
        __atomic_or_fetch(&simrun_thread.owed, bit(number), __ATOMIC_SEQ_CST);
        return;
    }
    int error = errno;
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    pthread_sigmask(SIG_BLOCK, &one, NULL);
    sigaddset(&interrupted->uc_sigmask, number);
    syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), number, info);
    __atomic_or_fetch(&simrun_thread.held, bit(number), __ATOMIC_SEQ_CST);
    simrun_thread.wait.tv_sec = simrun_thread.wait.tv_nsec = 0;
    errno = error;
}

void simrun_release_signals(void) {
    uint64_t held = __atomic_exchange_n(&simrun_thread.held, 0, __ATOMIC_SEQ_CST);
    uint64_t owed = __atomic_exchange_n(&simrun_thread.owed, 0, __ATOMIC_SEQ_CST);
    sigset_t set;
    sigemptyset(&set);
    memcpy(&set, &held, sizeof held);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    for (; owed; owed &= owed - 1) raise(__builtin_ctzll(owed) + 1);
}

void simrun_block_signals(sigset_t *before) {
    sigset_t set;
    sigfillset(&set);
    for (int number = 1; number <= SIGSYS; number++)
        if (is_fault(number)) sigdelset(&set, number);
    pthread_sigmask(SIG_BLOCK, &set, before);
}

static void act_by_default(int number) {
    struct sigaction action = {.sa_handler = SIG_DFL};
    ask_kernel(number, &action, &action);
    raise(number);
}

enum { STACK_REQUEST = -0x5352 }; // as the launcher sends it at a timeout
void (*simrun_stack_logger)(void);

static void relay(int number, siginfo_t *info, void *context) {
    if (number == SIGBUS && info->si_code == STACK_REQUEST) {
        if (simrun_thread.side != IN_PROGRAM || !simrun_stack_logger) return;
        for (simrun_stack_logger(); info->si_errno == EINTR;) pause();
        return;
    }
    const struct sigaction action = programs[number];
    bool faulted = is_fault(number) && info->si_code > 0;
    bool in_go = simrun_thread.side == IN_GO;
    if (faulted && in_go && number == SIGFPE && traps_in(*floats_of(context))) {
        simrun_thread.traps = traps_in(*floats_of(context));
        *floats_of(context) ^= simrun_thread.traps; // and the instruction runs again
    } else if (faulted && in_go && go_recovers_from(number)) {
        gos_handler(number, info, context);
    } else if (!is_function(&action)) {
        if (faulted || action.sa_handler == SIG_DFL) act_by_default(number);
    } else if (!faulted && simrun_thread.side != IN_PROGRAM) {
        hold(number, info, context);
    } else {
        if (action.sa_flags & SA_RESETHAND) set_action(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        if (relayed(number, action).sa_flags & SA_ONSTACK) simrun_thread.on_signal_stack = true;
        bool nested = simrun_thread.in_handler;
        simrun_thread.in_handler = true;
        action.sa_sigaction(number, info, context); // a handler of one argument ignores the others
        simrun_thread.in_handler = nested;
    }
}

bool simrun_in_handler(void) { return simrun_thread.in_handler; }

// Go is told that no signal has a handler, and what it installs is only noted. It adjusts the C library's two by itself.
__attribute__((visibility("hidden"))) int __wrap_sigaction(int number, const struct sigaction *action, struct sigaction *previous) {
    if (!is_programs(number)) return errno = EINVAL, -1;
    if (number == SIGSEGV && action && is_function(action)) gos_handler = action->sa_sigaction;
    if (action && !is_function(action)) ask_kernel(number, action, &(struct sigaction){0}); // it means to die of the signal
    if (previous) *previous = (struct sigaction){.sa_handler = SIG_DFL};
    return 0;
}

// Putting an action back as it was shows what the C library adds to each.
static void learn_restorer(void) {
    struct sigaction action;
    __sigaction(SIGSEGV, NULL, &action);
    __sigaction(SIGSEGV, &action, NULL);
    if (ask_kernel(SIGSEGV, NULL, &action) == 0 && action.sa_flags & HAS_RESTORER) restorer = action.sa_restorer;
}

// The priority puts this before the start of Go's runtime. Exporting sigaction would not do: the C library
// comes first in the search for it when a face is loaded by dlopen, or by way of another library.
__attribute__((constructor(102))) static void take_over_signals(void) {
    rank_process = getpid();
    learn_restorer();
    simrun_divert("sigaction", set_action);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (set_action(number, NULL, &action) == 0 && (is_function(&action) || go_recovers_from(number))) set_action(number, &action, NULL);
    }
}
