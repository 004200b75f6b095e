// The way from a face into the Go core. Every face compiles this folder in; the dynamic linker then
// makes all faces of a process share the first one's copy. Its variables are the process's or a thread's.
// What a face keeps for a rank is one struct, which only that face's this_rank finds.
#ifndef SIMRUN_CORE_H
#define SIMRUN_CORE_H

#include <stddef.h>

#include "layouts/core.h"

#define RARELY(condition) __builtin_expect(!!(condition), 0)

// One call into Go. Each argument fills a word, integers with their sign extended. The first call
// loads the core.
typedef uint64_t simrun_entry(int api, int function, const void *caller, uint64_t *args);
extern simrun_entry *simrun_enter;

// This process is a forked child of the rank, which must make no call.
extern bool simrun_forked;

// The program was built for Open MPI, and so expects none of the errors that only MPICH gives.
extern bool simrun_for_open_mpi;

// A face that stands on another sets this to its own caller before it calls down, and clears it afterwards.
extern __thread const void *simrun_caller __attribute__((tls_model("initial-exec")));

static inline const void *simrun_take_caller(const void *return_address) {
    const void *caller = simrun_caller;
    if (!caller) return return_address;
    simrun_caller = NULL; // a callback's own calls come from elsewhere
    return caller;
}

// Where the user's call was. Use it in the function that the user called.
#define SIMRUN_CALLER simrun_take_caller(__builtin_return_address(0))

// Where ranks are goroutines, MPI's face is built with SIMRUN_HOSTED and serves them all. Each has this many zeros for it.
enum { SIMRUN_FACE_ROOM = 4 << 20 };
extern __thread void *simrun_face_state __attribute__((tls_model("initial-exec")));

// Runs when a face is loaded, and again before the core is.
__attribute__((visibility("hidden"))) void simrun_catch_crashes(void), simrun_log_stack(void);

// Returns the path of the module that holds an address, which is empty for the executable, or NULL.
__attribute__((visibility("hidden"))) const char *simrun_find_module(const void *address, uintptr_t *bias);

// Stores the frames that lie outside a point at which this thread is still stopped, and returns their number.
__attribute__((visibility("hidden"))) size_t simrun_unwind(uintptr_t pc, uintptr_t sp, uintptr_t fp, struct unwound *frames, size_t room);

// The caller for a language without return addresses. If the call's place is needed, the locator is asked
// for it, on the calling thread and during the call.
#define SIMRUN_ASK_LOCATOR ((const void *)ASK_LOCATOR)

// A locator stores the places of this thread's frames, innermost first, and returns their number. They come from core/places.
typedef size_t simrun_locator(const char **places, size_t room);
void simrun_set_locator(simrun_locator *locator);

#endif
