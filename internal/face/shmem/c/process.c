// What the face does for the process as a whole: finding the executable, forking and exiting.
#define _GNU_SOURCE
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "shared.h"

struct shared simrun_shmem_only_rank;

uint64_t simrun_shmem_go(int operation, const void *caller, struct call *call) {
    call->shared = this_rank();
    return simrun_enter(SIMRUN_SHMEM, operation, simrun_take_caller(caller), (uint64_t *)call);
}

static void finalize_at_exit(int status, void *caller) {
    static const struct function function = {.name = "exit", .name_length = 4};
    if (status != 0 || getpid() != this_rank()->starter) return; // a PE that fails waits for nobody
    simrun_shmem_go(DO_FINALIZE, caller, &(struct call){.function = &function, .nonblocking = 1});
}

void simrun_shmem_finalize_at_exit(const void *caller) {
    if (this_rank()->starter) return;
    this_rank()->starter = getpid();
    on_exit(finalize_at_exit, (void *)caller);
}

// A child would share the parent's variables, so the parent copies them just before it forks.
static __thread char *copy_for_child;

static void copy_globals(void) {
    const struct shared *s = this_rank();
    if (!s->globals) return;
    copy_for_child = mmap(NULL, s->globals_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (copy_for_child == MAP_FAILED) return;
    // Reading the file's holes through the mapping would fill them.
    off_t end = s->file_position + (off_t)s->globals_size, from = s->file_position;
    while ((from = lseek(s->file, from, SEEK_DATA)) >= 0 && from < end) {
        off_t hole = lseek(s->file, from, SEEK_HOLE), to = hole < end ? hole : end;
        ssize_t copied = pread(s->file, copy_for_child + (from - s->file_position), to - from, from);
        if (copied <= 0) break;
        from += copied;
    }
}

static void drop_copy(void) {
    if (this_rank()->globals && copy_for_child != MAP_FAILED) munmap(copy_for_child, this_rank()->globals_size);
}

static void adopt_copy(void) {
    struct shared *s = this_rank();
    s->pes = 0;
    if (!s->globals) return;
    if (mremap(copy_for_child, s->globals_size, s->globals_size, MREMAP_MAYMOVE | MREMAP_FIXED, s->globals) == MAP_FAILED) {
        dprintf(STDERR_FILENO, "simrun: error: there is no memory for the variables of a forked child\n");
        _exit(EXIT_FAILURE);
    }
    s->globals = NULL;
}

static int note_executable(struct dl_phdr_info *module, size_t size, void *unused) {
    (void)size, (void)unused;
    this_rank()->program_headers = module->dlpi_phdr;
    this_rank()->program_header_count = module->dlpi_phnum;
    this_rank()->bias = module->dlpi_addr;
    return 1; // the executable comes first
}

__attribute__((constructor)) static void prepare_process(void) {
    dl_iterate_phdr(note_executable, NULL);
    pthread_atfork(copy_globals, drop_copy, adopt_copy);
}
