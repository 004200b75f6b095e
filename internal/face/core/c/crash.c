// Leaves a crashing rank's stack in the launcher's crash log, in the form that internal/launch reads.
#define _GNU_SOURCE
#include "core.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <unwind.h>

enum { MAX_FRAMES = 24 };

static struct {
    int fd;
    unsigned long long inode;
    pid_t rank_process;
    char rank[64];
} crash_log;

static bool log_is_open(void) {
    struct stat file;
    return fstat(crash_log.fd, &file) == 0 && file.st_ino == crash_log.inode;
}

static void log_frame(uintptr_t return_address) {
    static char executable[PATH_MAX], line[PATH_MAX + 128]; // the signal stack may be small
    Dl_info info;
    struct link_map *module;
    if (!dladdr1((void *)(return_address - 1), &info, (void **)&module, RTLD_DL_LINKMAP)) return;
    const char *path = module->l_name;
    if (!*path && readlink("/proc/self/exe", executable, sizeof executable - 1) > 0) path = executable;
    int length = snprintf(line, sizeof line, "%s %s+0x%zx\n", crash_log.rank, path, (size_t)(return_address - module->l_addr));
    if (length < (int)sizeof line && write(crash_log.fd, line, (size_t)length) < 0) return;
}

// A fault at the stack pointer is an overflow, and no pointer's doing.
static void log_bad_address(uintptr_t address, uintptr_t stack) {
    enum { BELOW = 256, ABOVE = 1024 };
    char line[128];
    if (!address || address - (stack - BELOW) < BELOW + ABOVE) return;
    if (write(crash_log.fd, line, (size_t)snprintf(line, sizeof line, "%s at 0x%zx\n", crash_log.rank, (size_t)address)) < 0) return;
}

struct walk {
    int frames;
    uintptr_t bad_address; // or 0
};

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *argument) {
    struct walk *walk = argument;
    int interrupted = 0;
    uintptr_t pc = _Unwind_GetIPInfo(frame, &interrupted);
    if (walk->frames == 0 && !interrupted) return _URC_NO_REASON; // still in the handler
    if (walk->frames == 0) log_bad_address(walk->bad_address, _Unwind_GetCFA(frame));
    log_frame(pc + (uintptr_t)interrupted);
    return ++walk->frames < MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void simrun_log_stack(void) {
    if (log_is_open()) _Unwind_Backtrace(visit_frame, &(struct walk){0});
}

static void on_crash(int number, siginfo_t *info, void *context) {
    (void)context;
    static bool crashed;
    if (!__atomic_exchange_n(&crashed, true, __ATOMIC_SEQ_CST) && getpid() == crash_log.rank_process && log_is_open()) {
        bool of_memory = (number == SIGSEGV || number == SIGBUS) && info && info->si_code > 0;
        _Unwind_Backtrace(visit_frame, &(struct walk){.bad_address = of_memory ? (uintptr_t)info->si_addr : 0});
    }
    signal(number, SIG_DFL);
    raise(number);
    if (getpid() == 1) _exit(128 + number); // the first process of a PID namespace cannot signal itself
}

// A stack overflow leaves the handler no room. The program's handlers may run here too, so it is as large as
// a usual stack, and ends in a guard.
static void give_thread_a_signal_stack(void) {
    enum { GUARD = 1 << 20, ROOM = 8 << 20 };
    stack_t current;
    if (sigaltstack(NULL, &current) != 0 || !(current.ss_flags & SS_DISABLE)) return;
    char *guard = mmap(NULL, GUARD + ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (guard != MAP_FAILED && mprotect(guard + GUARD, ROOM, PROT_READ | PROT_WRITE) == 0)
        sigaltstack(&(stack_t){.ss_sp = guard + GUARD, .ss_size = ROOM}, NULL);
}

static bool is_gfortrans(sighandler_t handler) {
    Dl_info info;
    return dladdr((void *)handler, &info) && strstr(info.dli_fname, "libgfortran");
}

// A handler that is already there, such as a sanitizer's, a JVM's or another face's, stays. gfortran's does
// not, since every Fortran program has it, and the launcher's report names the rank.
__attribute__((constructor)) void simrun_catch_crashes(void) {
    const char *log = getenv("SIMRUN_CRASH_LOG"), *rank = getenv("SIMRUN_JOB");
    if (!log || !rank || sscanf(log, "%d:%llu", &crash_log.fd, &crash_log.inode) != 2) return;
    snprintf(crash_log.rank, sizeof crash_log.rank, "%s", rank);
    crash_log.rank_process = getpid();

    const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        struct sigaction current;
        if (sigaction(fatal[i], NULL, &current) != 0 || (current.sa_handler != SIG_DFL && !is_gfortrans(current.sa_handler))) continue;
        sigaction(fatal[i], &(struct sigaction){.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
        if (fatal[i] == SIGSEGV) give_thread_a_signal_stack();
    }
}
