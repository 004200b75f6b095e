// The library that makes one process the host of all ranks. It is preloaded into the program, which the dynamic linker
// loads as ever, but which then never runs: each rank runs a copy of it, on a fiber that has a thread's memory to itself.
// So a thread-local variable here is a rank's own. simrun_own_X takes the place of the C library's X in every copy.
#ifndef SIMRUN_HOST_H
#define SIMRUN_HOST_H

#define _GNU_SOURCE
#include "core.h"

struct rank;
#include "layouts/host.h"

#include <link.h>
#include <stdio.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define ALSO(name, other) extern __typeof__(simrun_own_##name) simrun_own_##other __attribute__((alias("simrun_own_" #name)))
// The rank's own instance of one of the C library's variables that image.c lists.
#define OWN_VARIABLE(name) (*(__typeof__(&name))in_copy(self, &name))

extern char simrun_heap __attribute__((weak)); // of the hooks that a checked run loads

#pragma GCC visibility push(hidden)

// The side of a fiber that is not running.
struct context {
    void *sp, *thread_pointer;
};

// Adds up a rank's CPU time on all the threads that run it, once it has asked for that or is known to.
struct stopwatch {
    bool is_used;
    int64_t total, since;
};

// A rank's slot holds a gap, its stack, its thread's memory, this, its copies of the modules, and the state of MPI's face.
struct rank {
    struct fiber fiber;
    struct context other;
    void *variables[8];
    struct stopwatch stopwatch;
};

// The struct ends a page, which it shares with the thread's memory.
enum { RECORD = (sizeof(struct rank) + 63) / 64 * 64 };

extern __thread struct rank *self; // null outside a fiber

static inline char *thread_pointer(void) {
    char *pointer;
    __asm__ volatile("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

// image.c
extern struct image {
    size_t size, alignment; // from the struct rank on
    size_t mappings;        // that a copy takes
    bool reads_cpu_time, reads_environ;
    bool executes_stack; // as a nested function or an internal procedure does when it is passed on
} image;

void survey_modules(void);
bool plan_copies(void);
bool copy_modules(struct rank *rank);
void *in_copy(const struct rank *rank, const void *address);
void *in_original(const struct rank *rank, const void *address);
void construct_modules(int argc, char **argv, char **environment);

// slots.c
const char *reserve_slots(size_t ranks);
struct rank *fill_slot(size_t number);
struct rank *rank_around(const void *address);
void *face_state(struct rank *rank);
void clear_slots(void);

// fiber.c
size_t thread_memory_size(void);
bool start_fiber(struct rank *rank, void (*run)(void));
simrun_entry enter;
void resume(struct rank *rank);
void end_fiber(struct rank *rank);
_Noreturn void leave(int wait_status);

// time.c
void start_stopwatch(struct stopwatch *watch);
void stop_stopwatch(struct stopwatch *watch);
int64_t cpu_time(void);

// crash.c
void catch_crashes(void);
void interrupt(struct rank *rank);

// unwind.c
extern int (*iterate_originals)(int (*)(struct dl_phdr_info *, size_t, void *), void *);
const char *find_module(const void *address, uintptr_t *bias);
size_t unwind(uintptr_t pc, uintptr_t sp, uintptr_t fp, struct unwound *frames, size_t room);

// descriptors.c
bool open_stand_ins(void);
bool is_standard(int fd);
bool is_stand_in(int fd);
bool names_output(const char *path);
const char *own_path(const char *path);
int note_opened(int fd, const char *path);
void note_closed(int fd);

// libc.c
void read_file_mask(void);

// streams.c
void open_streams(void);
void close_streams(void);

#pragma GCC visibility pop

ssize_t simrun_own_read(int fd, void *data, size_t size);
ssize_t simrun_own_write(int fd, const void *data, size_t size);
off_t simrun_own_lseek(int fd, off_t offset, int whence);
int simrun_own_open(const char *path, int flags, mode_t mode);
int simrun_own_close(int fd);
_Noreturn void simrun_own_exit(int status);
int simrun_own___cxa_atexit(void (*function)(void *), void *argument, void *module);

#endif
