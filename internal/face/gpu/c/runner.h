/* The kernel runtime. A runner executes the blocks of one launch on one operating-system thread.
 *
 * A block's threads run as a plain loop on a fiber. One that has to wait keeps that fiber, and the loop
 * goes on in a new one. Go decides which block runs: it calls step, which returns whenever the block needs
 * something from it. So Go never runs on a fiber's stack.
 *
 * Nothing here is a rank's: a variable is a thread's, or the process's as the spare runners are. */
#ifndef SIMRUN_HIP_RUNNER_H
#define SIMRUN_HIP_RUNNER_H

#include <sched.h>
#include <hip/simrun/kernel_abi.h>
#include <layouts/runner.h>

#define EXPORT __attribute__((visibility("default")))
#define INTERNAL __attribute__((visibility("hidden")))
#define CALLER __builtin_return_address(0)

enum {
    MAX_WAVES = MAX_THREADS_PER_BLOCK / 32,
    GUARD_BYTES = 64 << 10,
};

enum fiber_state { FIBER_READY, FIBER_AT_BARRIER, FIBER_OVER };

struct fiber {
    void *sp;
    const void *pc;
    const char *name; /* of the library call at whose barrier it is */
    simrun_hip_index index;
    uint16_t thread;
    uint8_t state;
    unsigned path;
    int site; /* of a barrier or wave operation: its line, or ~function for a library call */
};

struct lane {
    uint64_t mask;
    simrun_hip_wave_result result; /* its value is the lane's own until the wave meets */
    int source;
    int depth;     /* the regions that it is in */
    uint64_t path; /* a hash of which they are */
    uint16_t fiber;
    const volatile void *watched;
};

struct wave {
    uint64_t gathered; /* lanes at a wave operation */
    uint64_t away;     /* lanes that poll or are parked, and may yet come to one */
};

struct list {
    unsigned count;
    uint16_t *fibers;
};

struct span {
    void *start;
    size_t bytes;
};

struct block {
    simrun_hip_index index;
    uint64_t stamp;
    unsigned fiber_count, next_ready;
    struct list ready, polling, parked;
    unsigned at_barrier, votes, last_votes;
    uint64_t broadcast; /* what a call made for the whole block returned */
    bool any_gathered;
    bool communicates; /* it has fenced or polled global memory, so its atomics may be signals */
    unsigned started_waves; /* while their order is drawn */
    struct wave waves[MAX_WAVES];
    struct lane *lanes; /* by thread; allocated when first needed */
    struct span *shared;
    unsigned shared_count;
    size_t shared_bytes;
    void *saved; /* stacks and shared memory, while another block has the runner */
    struct fiber fibers[];
};

struct log {
    unsigned thread, path, hearing; /* the running one, its callers, and the scope of its atomic */
    uintptr_t locals, locals_bytes;
    struct last_store {
        uintptr_t address;
        size_t size;
        uint64_t before;
        struct action *action; /* null if it is to the thread's own memory */
        unsigned thread;
        bool is_run; /* of bytes, which may be unset */
    } last_store;
    char overwritten[256]; /* by a last store of more than 8 bytes */
    struct action expected;
};

struct runner {
    struct exchange exchange;
    simrun_hip_launch launch;
    unsigned threads;
    struct block *block, *spare;
    struct fiber *current;
    void *go_sp;
    int event;
    enum command command;
    unsigned idle_rounds;
    uint64_t effects; /* counts what makes a loop more than a spin: writes, and looks at the clock */
    bool checked;
    struct log log;
    char *stacks;
    size_t stacks_bytes;
    unsigned guarded; /* how many stacks have been made usable */
    struct runner *next_free;
};

/* Not null while this thread runs a kernel's code. */
extern INTERNAL SIMRUN_HIP_LOCAL struct runner *running;

extern SIMRUN_HIP_LOCAL simrun_hip_index simrun_hip_thread_index, simrun_hip_block_index, simrun_hip_block_size,
    simrun_hip_grid_size;
extern int simrun_hip_wave_size;

/* Of the launch that this thread runs. */
extern INTERNAL SIMRUN_HIP_LOCAL int wave_size;

static inline unsigned current_thread(void) {
    return simrun_hip_thread_index.x + simrun_hip_block_size.x * (simrun_hip_thread_index.y + simrun_hip_block_size.y * simrun_hip_thread_index.z);
}

static inline bool in_stacks(const struct runner *r, const volatile void *address) { return (uintptr_t)address - (uintptr_t)r->stacks < r->stacks_bytes; }

static inline struct runner *checked_runner(void) { return running && running->checked ? running : NULL; }

/* fiber.c */
INTERNAL void switch_stack(void **save_sp, void *sp);
INTERNAL bool reserve_stacks(struct runner *r);
INTERNAL char *stack_top(const struct runner *r, unsigned fiber);
INTERNAL void *new_stack(struct runner *r, unsigned fiber, void (*entry)(void));

/* block.c */
INTERNAL uint64_t step(struct runner *r, uint64_t command);
INTERNAL void suspend(struct runner *r, const void *pc);
INTERNAL enum command report(struct runner *r, int event, const void *pc);
INTERNAL __attribute__((noreturn)) void fail(struct runner *r, int event, const void *pc);
INTERNAL void step_aside(struct runner *r, struct list *list, const void *pc);
INTERNAL struct runner *kernel_runner(const char *function, const void *pc);

/* barrier.c */
INTERNAL unsigned barrier(struct runner *r, int site, bool vote, const void *pc);
INTERNAL void release_barrier(struct runner *r);

/* wave.c */
INTERNAL struct lane *current_lane(struct runner *r);
INTERNAL void settle_waves(struct runner *r);

/* storage.c */
INTERNAL bool start_block(struct runner *r);
INTERNAL bool resume_block(struct runner *r, struct block *b);
INTERNAL void retire_block(struct runner *r);
INTERNAL uint64_t fingerprint(const struct runner *r);
INTERNAL bool is_private(const struct runner *r, const volatile void *address);
INTERNAL struct runner *open_runner(const simrun_hip_launch *launch, uintptr_t checked);
INTERNAL void close_runner(struct runner *r);

/* poll.c */
INTERNAL void polled(const volatile void *address, size_t bytes, uint64_t value, const void *pc);
INTERNAL void poll_before_read(const volatile void *address, size_t bytes, const void *pc);
INTERNAL void had_effect(const void *pc);

/* log.c */
INTERNAL bool open_log(struct runner *r);
INTERNAL void divert_hooks(const struct runner *to); /* null for the host */
INTERNAL void make_room(struct runner *r);
INTERNAL void settle_log(struct runner *r);
INTERNAL void expect_checked_access(struct runner *r, const void *address, size_t size, const void *pc);
INTERNAL void log_strong_read(struct runner *r, unsigned act, unsigned marks, const volatile void *address, size_t size, const void *pc);
INTERNAL void log_strong_write(struct runner *r, unsigned act, unsigned marks, bool reads, const volatile void *address, size_t size, const void *pc);
INTERNAL void log_heard(struct runner *r, unsigned scope, const volatile void *address, size_t size);
INTERNAL void log_fence(struct runner *r, unsigned scope);
INTERNAL void log_meeting(struct runner *r, unsigned act, unsigned first_thread, uint64_t lanes);
INTERNAL uintptr_t find_module_part(uintptr_t address, struct module_part *found);

/* -race would take a mutex for the program's own, and so for an order between all kernels. */
static inline void lock_unseen(bool *lock) {
    while (__atomic_test_and_set(lock, __ATOMIC_ACQUIRE)) sched_yield();
}

static inline void unlock_unseen(bool *lock) { __atomic_clear(lock, __ATOMIC_RELEASE); }

static inline void expect_access(const void *address, size_t size, const void *pc) {
    if (checked_runner()) expect_checked_access(running, address, size, pc);
}

/* shared.c */
INTERNAL uintptr_t shared_slots(void);
INTERNAL void unset_shared(const volatile void *start, size_t bytes);

/* race.c */
INTERNAL unsigned scope_of(int hip_scope);
INTERNAL void announce_write(const volatile void *address);
INTERNAL void announce_read(const volatile void *address, size_t bytes, const void *pc);

/* fault.c */
INTERNAL void catch_faults(void);

/* call.c */
INTERNAL __attribute__((noreturn)) void misuse(const char *name, const char *complaint, const void *pc);

#endif
