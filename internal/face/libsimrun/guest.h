// Go runs on the program's threads, and this is what keeps the two apart.
#ifndef SIMRUN_GUEST_H
#define SIMRUN_GUEST_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define RARELY(condition) __builtin_expect(!!(condition), 0)

uint64_t simrun_call(int api, int function, const void *caller, uint64_t *args);

#pragma GCC visibility push(hidden)

// The library's own calls into Go. Go builds this without generated headers, so main.go compares the numbers.
enum { CORE = 0, WELCOME = -1, DRAIN_RACES = -2, OUTLIVE = -3 };

// Whose code a thread runs. A helper is C that Go has called in the middle of its work.
enum side { IN_PROGRAM, IN_GO, IN_HELPER };

struct crossing {
    uintptr_t pc, sp, fp;
};

// The thread's own signal handlers share it.
extern __thread volatile struct thread {
    enum side side;
    struct crossing crossing; // where it last left the program, for the unwinder
    bool known;           // Go has set the thread up
    bool may_stay;        // it is the first that has called
    int call_outs;        // that have not returned
    bool on_signal_stack; // or it was, and a handler has left by longjmp
    bool in_handler;      // likewise
    uint64_t held;        // the signals that came outside the program, and wait blocked for its turn
    uint64_t owed;        // those of them that the kernel no longer has
    uint32_t traps;       // the program's floating-point traps that are off while it is in Go
    struct timespec wait; // the longest sleep, which a signal cuts to nothing
} simrun_thread __attribute__((tls_model("initial-exec")));

// The goroutine that stays in Go between the calls of one thread.
extern volatile struct resident {
    uintptr_t programs_sp, sp, fp, pc;
    int api, function;
    uintptr_t caller;
    uint64_t *args, result, calls;
    uint32_t stay; // its number, or one of these two
    bool open;     // to calls
    bool in_call;
    bool ends; // it is resumed to end its long call
} simrun_resident;

enum { ABSENT, MOVING_OUT };

// These are for the thread that may stay, while its side is Go's.
void simrun_allow_staying(void), simrun_consider_staying(void), simrun_resume(void), simrun_move_out(void);

// Runs a function that Go calls, on the stack that the program's call came from.
void simrun_on_programs_stack(void (*run)(void *), void *argument);

// The nanoseconds between the looks of a thread that watches the rank.
long simrun_quiet_period(void);

// The thread that Go suspects of polling for ever. That of a goroutine rank is its fiber, and each has one of these.
extern struct followed {
    bool on, is_fiber;
    volatile bool stepping;
    pthread_t thread;
    uintptr_t entry; // where it begins a call
    uintptr_t stack_start, stack_end, clocks_start, clocks_end;
    uintptr_t registers[7]; // at its latest call, the stack pointer first
    int64_t steps_left;     // of its own code; 0 once an instruction has gone unseen, or may have brought news
} simrun_followed;

// Makes a call while a thread is followed.
uint64_t simrun_follow(struct followed *f, uint64_t call(int, int, const void *, uint64_t *), int api, int function, const void *caller, uint64_t *args);

// Tells the memory and the threads of Go's runtime from the program's.
extern struct claims {
    uint64_t count;
    struct claim {
        uintptr_t start, end;
        int thread; // whose stack this is the top of, or 0
        bool undone;
    } list[1024];
} simrun_claims;

void simrun_claim(struct claim claim);

// The C library's own, which a sanitizer does not hide.
int __sigaction(int number, const struct sigaction *action, struct sigaction *previous) __attribute__((visibility("default")));

// Runs the handlers of the signals that are held.
void simrun_release_signals(void);

// Blocks every signal but the faults.
void simrun_block_signals(sigset_t *before);

// Makes a function of the C library jump to another, whoever calls it. The system may forbid that.
void simrun_divert(const char *name, void *replacement);

// Is for a thread that Go has started.
void simrun_begin_in_go(void);

// Ends the process, where Go would dump its stacks.
_Noreturn void simrun_give_up(const char *why);

// For Go.
uintptr_t simrun_call_out(enum side side, uintptr_t function, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f);
bool simrun_sleep(uint32_t *futex, uint32_t seen, int64_t nanoseconds);
bool simrun_in_handler(void);
struct crossing simrun_last_crossing(void);
void simrun_drain_races(void);

#pragma GCC visibility pop

#endif
