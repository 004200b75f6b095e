// Ends only the rank that has crashed, and leaves its stack for Go.
#include "host.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>
#include <unwind.h>

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *argument) {
    enum { BELOW = 256, ABOVE = 1024 };
    struct fiber *f = argument;
    int interrupted = 0;
    uintptr_t pc = _Unwind_GetIPInfo(frame, &interrupted);
    if (f->depth == 0 && !interrupted) return _URC_NO_REASON; // still in the handler
    // A fault at the stack pointer is an overflow, and no pointer's doing.
    if (f->depth == 0 && f->bad_address - (_Unwind_GetCFA(frame) - BELOW) < BELOW + ABOVE) f->bad_address = 0;
    f->stack[f->depth++] = pc + (uintptr_t)interrupted;
    return f->depth < LENGTH(f->stack) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void on_crash(int number, siginfo_t *info, void *context) {
    (void)context;
    enum { PATIENCE = 10 }; // seconds, for the rank may hold a lock of the C library's
    if (!self && number == SIGILL && info->si_code == SI_TKILL) return;
    if (!self) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    alarm(PATIENCE);
    struct fiber *f = &self->fiber;
    if (!f->wait_status) { // or else the unwinder has met a damaged stack
        f->wait_status = number;
        if ((number == SIGSEGV || number == SIGBUS) && info->si_code > 0) f->bad_address = (uintptr_t)info->si_addr;
        _Unwind_Backtrace(visit_frame, f);
    }
    leave(f->wait_status);
}

void catch_crashes(void) {
    const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    for (size_t i = 0; i < LENGTH(fatal); i++)
        sigaction(fatal[i], &(struct sigaction){.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER}, NULL);
}

// While the rank runs, the other side is the thread that it runs on. Otherwise that is the fiber, whose ID no thread has.
void interrupt(struct rank *rank) { pthread_kill((pthread_t)rank->other.thread_pointer, SIGILL); }
