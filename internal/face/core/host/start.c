// Takes the process over from the program, and hands it to Go.
#include "host.h"

#include <dlfcn.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
    int (*main)(int, char **, char **);
    int argc;
    char **argv;
} program;

// The library is linked to be initialized first.
__attribute__((constructor)) static void before_all(void) {
    iterate_originals = dlsym(RTLD_NEXT, "dl_iterate_phdr");
    survey_modules();
}

// A rank may change its arguments and the list of its settings, so it gets both on its stack, as a process does.
static void run_program(void) {
    size_t size = self->fiber.settings_size, count = (size_t)program.argc + 2;
    for (int i = 0; i < program.argc; i++) size += strlen(program.argv[i]) + 1;
    for (size_t i = 0; i < self->fiber.settings_size; i++) count += !self->fiber.settings[i];
    for (char **setting = environ; *setting; setting++) count++;
    char text[size], *end = text, *words[count], **word = words;
    for (int i = 0; i < program.argc; i++) *word++ = end, end = stpcpy(end, program.argv[i]) + 1;
    *word++ = NULL;
    char **environment = word;
    for (char **setting = environ; *setting;) *word++ = image.reads_environ ? strdup(*setting++) : *setting++;
    for (memcpy(end, self->fiber.settings, self->fiber.settings_size); end < text + size; end += strlen(end) + 1) *word++ = end;
    *word = NULL;

    OWN_VARIABLE(environ) = environment, OWN_VARIABLE(optarg) = NULL;
    OWN_VARIABLE(optind) = OWN_VARIABLE(opterr) = 1, OWN_VARIABLE(optopt) = '?';
    open_streams();
    construct_modules(program.argc, words, environment);
    simrun_own_exit(((__typeof__(program.main))in_copy(self, program.main))(program.argc, words, environment));
}

static struct rank *create(size_t number) {
    struct rank *rank = fill_slot(number);
    return rank && start_fiber(rank, run_program) ? rank : NULL;
}

static void *race_link(struct rank *rank) { return in_copy(rank, dlsym(RTLD_DEFAULT, "simrun_race")); }

static void drain_races(void) { simrun_enter(SIMRUN_CORE, DRAIN_RACES, NULL, NULL); }

static void fail(const char *problem) {
    dprintf(STDERR_FILENO, "simrun: error: cannot run the ranks as goroutines: %s\n", problem);
    _exit(STATUS_CANNOT_START);
}

int __libc_start_main(int (*main)(int, char **, char **), int argc, char **argv) {
    program.main = main, program.argc = argc, program.argv = argv;
    if (!plan_copies()) fail("the program or one of its libraries cannot be read");
    if (!open_stand_ins()) fail("no more files can be opened");
    read_file_mask();
    catch_crashes();
    if (&simrun_heap) mallopt(M_ARENA_MAX, 1); // only in the first can the checks tell freed memory

    // Go's threads inherit this mask, so a signal from outside comes to this one, and ends the process.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    void *core = dlopen("libsimrun.so", RTLD_NOW);
    if (!core) fail(dlerror());
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    ((void (*)(struct host_link *))dlsym(core, "simrun_host"))(&(struct host_link){
        reserve_slots, clear_slots, create, resume, interrupt, close_streams, race_link, drain_races, find_module, unwind, enter, &simrun_heap,
    });
    return 0;
}
