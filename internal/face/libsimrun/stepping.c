//go:build linux

// Follows one thread from call to call, for the proof that it polls for ever. With the processor's trap flag it sees each of the
// program's instructions, and so any that could bring news from outside: a system call, a clock or a random number.
#include "guest.h"

#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>

struct followed simrun_followed;

#if defined(__x86_64__)
enum { TRAP_FLAG = 0x100 };

static struct sigaction programs_action;
static __thread struct followed *stepped __attribute__((tls_model("initial-exec")));

static bool only_sleeps(const greg_t *registers) {
    switch (registers[REG_RAX]) {
    case SYS_sched_yield: case SYS_nanosleep: return true;
    case SYS_clock_nanosleep: case SYS_poll: return (int)registers[REG_RSI] == 0; // not until a time; on no files
    case SYS_select: case SYS_pselect6: return (int)registers[REG_RDI] == 0;
    default: return false;
    }
}

static bool is_prefix(uint8_t byte) { return (byte & 0xf0) == 0x40 || (byte && strchr("\x66\x67\xf2\xf3\x2e\x3e", byte)); }

static bool may_bring_news(const greg_t *registers) {
    enum { PUSHF = 0x9c, INT = 0xcd, ESCAPE = 0x0f };
    enum { RDTSCP = 0x01, SYSCALL = 0x05, RDTSC = 0x31, RDPMC = 0x33, SYSENTER = 0x34, CPUID = 0xa2, RDRAND = 0xc7, REGISTER_FORM = 0xc0 };
    const uint8_t *code = (const uint8_t *)registers[REG_RIP];
    if ((uintptr_t)code >= stepped->clocks_start && (uintptr_t)code < stepped->clocks_end) return true;
    while (is_prefix(*code)) code++;
    if (*code != ESCAPE) return *code == PUSHF || *code == INT; // the first would keep the trap flag
    switch (code[1]) {
    case SYSCALL: return !only_sleeps(registers);
    case RDRAND: return code[2] >= REGISTER_FORM;
    case RDTSCP: case RDTSC: case RDPMC: case SYSENTER: case CPUID: return true;
    default: return false;
    }
}

static void stop_stepping(void) {
    stepped->stepping = false;
    if (!stepped->is_fiber) __sigaction(SIGTRAP, &programs_action, NULL);
}

static void on_step(int number, siginfo_t *info, void *context) {
    (void)number, (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    bool arrived = (uintptr_t)registers[REG_RIP] == stepped->entry;
    if (!arrived && --stepped->steps_left > 0 && !may_bring_news(registers)) return;
    if (!arrived) stepped->steps_left = 0;
    registers[REG_EFL] &= ~TRAP_FLAG;
    stop_stepping();
}

static __attribute__((noinline)) void start_stepping(void) {
    stepped->stepping = __sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO | SA_ONSTACK}, &programs_action) == 0;
    enum { RED_ZONE = 128 };
    if (!stepped->stepping) stepped->steps_left = 0;
    else __asm__ volatile("sub %0, %%rsp; pushfq; orq %1, (%%rsp); popfq; add %0, %%rsp" ::"i"(RED_ZONE), "i"(TRAP_FLAG) : "cc", "memory");
}

// What Go leaves on the stack would turn up in the gaps of later frames, and make equal states differ.
static __attribute__((noinline)) void scrub_stack(void) {
    char used[8 << 10];
    explicit_bzero(used, sizeof used);
}

uint64_t simrun_follow(struct followed *f, uint64_t call(int, int, const void *, uint64_t *), int api, int function, const void *caller, uint64_t *args) {
    if (!pthread_equal(pthread_self(), f->thread)) return call(api, function, caller, args);
    stepped = f;
    if (f->stepping) stop_stepping(), f->steps_left = 0; // an emulator has ignored the flag
    // Those registers that no frame has saved yet.
    __asm__ volatile("mov %%rsp, (%0); mov %%rbx, 8(%0); mov %%rbp, 16(%0); mov %%r12, 24(%0); mov %%r13, 32(%0); mov %%r14, 40(%0); mov %%r15, 48(%0)"
                     ::"a"(f->registers) : "memory");
    uint64_t result = call(api, function, caller, args);
    if (!f->on) return result;
    if (f->registers[0] >= f->stack_start && f->registers[0] < f->stack_end) scrub_stack();
    else f->steps_left = 0; // a coroutine may have no room for a signal
    if (f->steps_left > 0) start_stepping();
    return result;
}
#else
uint64_t simrun_follow(struct followed *f, uint64_t call(int, int, const void *, uint64_t *), int api, int function, const void *caller, uint64_t *args) {
    (void)f;
    return call(api, function, caller, args);
}
#endif
