// Loads the Go core at the first call, and keeps a forked child out of it.
#define _GNU_SOURCE
#include "core.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static simrun_entry load_and_enter;
simrun_entry *simrun_enter = load_and_enter;
bool simrun_forked, simrun_for_open_mpi;
static bool alone;
__thread const void *simrun_caller;

// A rank writes to a pipe, and would lose what it has buffered when the job is ended.
__attribute__((constructor)) static void buffer_by_line(void) {
    if (getenv("SIMRUN_JOB")) setvbuf(stdout, NULL, _IOLBF, 0);
}

struct search {
    uintptr_t address, bias;
    const char *path;
};

static int search_module(struct dl_phdr_info *module, size_t size, void *argument) {
    (void)size;
    struct search *search = argument;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum; part++)
        if (part->p_type == PT_LOAD && search->address - module->dlpi_addr - part->p_vaddr < part->p_memsz)
            search->path = module->dlpi_name, search->bias = module->dlpi_addr;
    return search->path != NULL;
}

// dladdr would also go through all of the module's symbols.
const char *simrun_find_module(const void *address, uintptr_t *bias) {
    struct search search = {.address = (uintptr_t)address};
    dl_iterate_phdr(search_module, &search);
    *bias = search.bias;
    return search.path;
}

// A forked child has none of Go's threads, so it has its parent report the call.
static int fork_pipe[2] = {-1, -1};

static uint64_t enter_in_child(int api, int function, const void *caller, uint64_t *args) {
    (void)api, (void)function, (void)args;
    if (write(fork_pipe[1], &caller, sizeof caller) == sizeof caller) sleep(1);
    dprintf(STDERR_FILENO, "simrun: misuse: a forked child of a rank calls the library\n");
    _exit(STATUS_FINDING);
}

static void before_fork(void) {
    if (fork_pipe[0] >= 0 || pipe2(fork_pipe, O_CLOEXEC) != 0) return;
    simrun_enter(SIMRUN_CORE, SIMRUN_WATCH_FORKS, NULL, (uint64_t[]){(uint64_t)fork_pipe[0]});
}

static void after_fork_in_child(void) { simrun_enter = enter_in_child, simrun_forked = true; }

// The core lies beside the face. The face's own path may be relative to a folder that the program has left.
static void *open_core(void) {
    static char path[PATH_MAX + sizeof "/libsimrun.so"]; // the thread's stack may be small
    Dl_info info;
    struct link_map *face;
    if (!dladdr1(fork_pipe, &info, (void **)&face, RTLD_DL_LINKMAP) || dlinfo(face, RTLD_DI_ORIGIN, path) != 0) return NULL;
    return dlopen(strcat(path, "/libsimrun.so"), RTLD_NOW);
}

extern char simrun_heap __attribute__((weak)); // of the hooks that a checked run loads
static simrun_entry *core_entry;

// Puts the program's registers where the unwinder finds them, since some of its pointers are nowhere else.
static uint64_t enter_saving_registers(int api, int function, const void *caller, uint64_t *args) {
    __builtin_unwind_init();
    volatile uint64_t result = core_entry(api, function, caller, args);
    return result;
}

static void load(void) {
    simrun_catch_crashes();

    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    void *core = open_core();
    simrun_entry *entry = core ? (simrun_entry *)dlsym(core, "simrun_call") : NULL;
    if (!entry) {
        dprintf(STDERR_FILENO, "simrun: error: cannot load its library: %s\n", dlerror());
        _exit(STATUS_CANNOT_START);
    }
    entry(SIMRUN_CORE, SIMRUN_SET_HELPERS, NULL, (uint64_t[]){(uint64_t)simrun_find_module, (uint64_t)fflush, (uint64_t)simrun_unwind, (uint64_t)&simrun_heap});
    *(void (**)(void))dlsym(core, "simrun_stack_logger") = simrun_log_stack;
    setrlimit(RLIMIT_NOFILE, &files); // Go has raised it, past what select can take
    core_entry = entry;
    __atomic_store_n(&simrun_enter, &simrun_heap ? enter_saving_registers : entry, __ATOMIC_RELEASE);
    alone = !getenv("SIMRUN_JOB");
    pthread_atfork(before_fork, NULL, after_fork_in_child);
}

static uint64_t load_and_enter(int api, int function, const void *caller, uint64_t *args) {
    static pthread_once_t loaded = PTHREAD_ONCE_INIT;
    int error = errno;
    // Go's threads inherit this mask, which keeps the program's signals on the program's threads.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_once(&loaded, load);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = error;
    return simrun_enter(api, function, caller, args);
}

// A program that simrun did not start waits for those that it has spawned. This comes after its exit handlers,
// one of which may finalize.
__attribute__((destructor)) static void exit_alone(void) {
    if (alone && !simrun_forked) simrun_enter(SIMRUN_CORE, SIMRUN_EXIT_ALONE, NULL, (uint64_t[]){0});
}

void simrun_set_locator(simrun_locator *locator) {
    simrun_enter(SIMRUN_CORE, SIMRUN_SET_LOCATOR, NULL, (uint64_t[]){(uint64_t)locator});
}
