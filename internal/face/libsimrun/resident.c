//go:build linux

// The short way into Go, for the one thread of a rank that calls often.
//
// Most of a call through cgo is spent on telling Go's scheduler that the thread has come and gone. So the thread makes one such
// call, from a stack of its own, and does not end it: the goroutine stays resident, which to Go is running, and each later call
// only changes stacks. Go can neither stop that goroutine nor give its processor to another. So when calls pause, a
// warden thread ends the long call in the thread's place, as Go's monitor takes the processor of a system call.
#include "_cgo_export.h"
#include "guest.h"

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

volatile struct resident simrun_resident;

#if defined(__x86_64__)
enum { CALLS_BEFORE_STAYING = 256 };

static volatile struct resident *const r = &simrun_resident;
static _Alignas(16) char stack[512 << 10]; // for Go's scheduler, and a signal that interrupts it

// The offsets are those of the first four fields.
__asm__(".pushsection .text\n"
        ".globl simrun_resume, simrun_suspend\n"
        ".hidden simrun_resume, simrun_suspend\n"
        ".p2align 6\n"
        "simrun_resume:\n"
        "    push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15\n"
        "    mov %rsp, simrun_resident(%rip)\n"
        "    mov simrun_resident+8(%rip), %rsp\n"
        "    mov simrun_resident+16(%rip), %rbp\n"
        "    jmp *simrun_resident+24(%rip)\n"
        "simrun_suspend:\n"
        "    mov %rsp, simrun_resident+8(%rip)\n"
        "    mov %rbp, simrun_resident+16(%rip)\n"
        "    mov %rax, simrun_resident+24(%rip)\n"
        "    mov simrun_resident(%rip), %rsp\n"
        "    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx\n"
        "    ret\n"
        "call_on_stack:\n"
        "    push %rbp; mov %rsp, %rbp; mov %rdx, %rsp; call *%rsi; leave; ret\n"
        ".popsection");

__attribute__((visibility("hidden"))) void simrun_suspend(void), call_on_stack(void *argument, void (*run)(void *), uintptr_t sp);

void simrun_on_programs_stack(void (*run)(void *), void *argument) {
    if ((uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack < sizeof stack) call_on_stack(argument, run, r->programs_sp & -16);
    else run(argument);
}

static void reside(void) {
    simrun_reside((struct resident *)r, (uintptr_t)simrun_suspend);
    __asm__ volatile("jmp simrun_suspend" ::: "memory");
}

static void end_stay(uint32_t stay) {
    if (stay <= MOVING_OUT || !__atomic_compare_exchange_n(&r->stay, &stay, MOVING_OUT, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) return;
    r->open = false, r->ends = true;
    simrun_resume();
    __atomic_store_n(&r->stay, ABSENT, __ATOMIC_RELEASE);
}

void simrun_move_out(void) {
    if (!r->in_call) end_stay(r->stay);
    while (r->stay == MOVING_OUT) sched_yield();
}

// A call sets in_call and then reads open, with no fence between. The warden's pause stands in for it, since no store takes that long to be seen.
static void *watch(void *unused) {
    const struct timespec period = {.tv_nsec = simrun_quiet_period()}, pause = {.tv_nsec = 1000 * 1000};
    for (;;) {
        uint32_t stay = r->stay;
        uint64_t calls = r->calls;
        if (stay > MOVING_OUT) {
            nanosleep(&period, NULL);
            if (calls != r->calls) continue;
            r->open = false;
            if (nanosleep(&pause, NULL) != 0) continue;
            if (!r->in_call) end_stay(stay); // or else the thread does, after the call
        }
        syscall(SYS_futex, &r->stay, FUTEX_WAIT_PRIVATE, stay, NULL);
    }
    return unused;
}

static bool has_warden(void) {
    static enum { UNTRIED, STARTED, FAILED } warden;
    if (warden == UNTRIED) {
        pthread_t thread;
        sigset_t mask;
        simrun_block_signals(&mask);
        warden = pthread_create(&thread, NULL, watch, NULL) == 0 ? STARTED : FAILED;
        pthread_sigmask(SIG_SETMASK, &mask, NULL);
    }
    return warden == STARTED;
}

void simrun_consider_staying(void) {
    static unsigned calls;
    if (++calls % CALLS_BEFORE_STAYING || simrun_thread.call_outs || r->stay != ABSENT || !simrun_may_reside()) return;
    int error = errno;
    if (has_warden()) {
        r->sp = (uintptr_t)stack + sizeof stack - sizeof(void *), r->fp = 0, r->pc = (uintptr_t)reside, r->ends = false;
        simrun_resume();
        r->open = true;
        r->stay = MOVING_OUT + 1 + calls / CALLS_BEFORE_STAYING;
        syscall(SYS_futex, &r->stay, FUTEX_WAKE_PRIVATE, 1);
    }
    errno = error;
}

static pthread_key_t thread_end;

static void before_thread_ends(void *unused) {
    (void)unused;
    enum side side = simrun_thread.side;
    simrun_thread.side = IN_GO;
    simrun_move_out();
    simrun_thread.side = side, simrun_thread.may_stay = false;
}

// A key that is older than Go's has its destructor run first.
__attribute__((constructor(102))) static void make_key(void) { pthread_key_create(&thread_end, before_thread_ends); }

void simrun_allow_staying(void) { simrun_thread.may_stay = pthread_setspecific(thread_end, &thread_end) == 0; }
#else
void simrun_on_programs_stack(void (*run)(void *), void *argument) { run(argument); }
void simrun_allow_staying(void) {}
void simrun_consider_staying(void) {}
void simrun_move_out(void) {}
void simrun_resume(void) {}
#endif
