/* The library that stands in for libtsan in a program built with -race. It only collects: loads and stores
 * of watched memory, and the synchronization of threads, go into one queue that Go reads at each call. */
#ifndef SIMRUN_RACE_H
#define SIMRUN_RACE_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "layouts/race.h"
#include "layouts/race_atomics.h"

#define EXPORT __attribute__((visibility("default")))
#define CALLER ((uintptr_t)__builtin_return_address(0))
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

struct queue {
    struct event *events;
    size_t count, room;
};

enum { FILLERS = 1021 };

/* All that the hooks keep for a rank, beside its threads. Go finds it as simrun_race. */
struct rank {
    struct link link;
    struct queue filling, taken;
    bool queue_locked, queue_is_long, several_threads, tasks_depend;
    uint32_t threads, section_takers;
    uintptr_t fillers[FILLERS]; /* by hash: instructions that have stored too many words to be setting flags */
};

/* Keys that are no address. */
enum { KEY_CREATED = 1, KEY_ENDED, KEY_FORKED, KEY_FINISHED, KEY_BARRIER, KEY_CRITICAL = KEY_BARRIER + 2, KEY_ORDERED };

enum { OPEN_RANGES = 64, LOG_SIZE = 1024 };

struct thread {
    uint32_t number, count;
    uint64_t is_open; /* a bit for each of open */
    struct event open[OPEN_RANGES]; /* the range that an instruction is still extending */
    uintptr_t hashes[OPEN_RANGES];  /* of each one's instruction and callers, or 0 if it is closed */
    struct event flag; /* a read that may not have happened yet, unless its end is 0 */
    struct event log[LOG_SIZE];
};

enum { SHADOW_DEPTH = 1024 };
#define HASH_FACTOR 0x9e3779b97f4a7c15

/* The functions that a thread is in, from frames[1] on. Past those that fit, they are only counted. */
struct shadow_stack {
    unsigned depth, excess;
    uintptr_t hash;
    struct { uintptr_t caller, sp, hash; } *frames; /* thread-local memory is scarce in a library that is loaded late */
};

#pragma GCC visibility push(hidden)

extern THREAD_LOCAL struct thread *self;
extern THREAD_LOCAL struct shadow_stack shadow;
extern THREAD_LOCAL struct kernel_memory { uintptr_t stacks, stacks_bytes, locals, locals_bytes; } kernel_memory; /* that of its threads */
#define in_checked_kernel (kernel_memory.stacks_bytes != 0) /* whose accesses go to the HIP runtime */
extern struct rank only_rank;

/* Gives what Go takes for the pc of an access. */
uintptr_t with_callers(uintptr_t pc);
void map_shadow_stack(void);
void *must(void *memory);
void open_range(uintptr_t address, size_t size, unsigned kind, uintptr_t pc, unsigned slot);
void log_range(const volatile void *address, size_t size, unsigned kind, uintptr_t pc);
void log_flag(uintptr_t address, size_t size, uintptr_t pc);
void log_free(uintptr_t address, size_t size, uintptr_t pc);
void set_self(struct thread *t);
void log_now(struct event event);
void order_ranks(unsigned kind, const volatile void *address, size_t size, bool fences);
bool log_flag_store(uintptr_t address, size_t size, uintptr_t pc);
void release(uintptr_t key);
void acquire(uintptr_t key);
void drain(void);
void watch(uintptr_t start, uintptr_t end);
void *next_symbol(const char *name);

#pragma GCC visibility pop

/* The HIP runtime's, if the program has it. Both do nothing outside a kernel. */
void simrun_hip_before_atomic(const volatile void *address, size_t size, unsigned does, const void *pc) __attribute__((weak));
bool simrun_hip_drain(void) __attribute__((weak));

/* These are only for a checked kernel. */
#if __has_attribute(noplt)
#define IN_HIP __attribute__((weak, noplt))
#else
#define IN_HIP __attribute__((weak))
#endif
void simrun_hip_log_load(uintptr_t address, size_t size, uintptr_t pc) IN_HIP;
void simrun_hip_log_store(uintptr_t address, size_t size, uintptr_t pc) IN_HIP;
void simrun_hip_log_bytes(uintptr_t address, size_t size, bool writes, uintptr_t pc) IN_HIP;
void simrun_hip_log_fence(bool releases) IN_HIP;
void simrun_hip_after_atomic(const volatile void *address, size_t size) IN_HIP;
void simrun_hip_enter_function(uintptr_t caller) IN_HIP;
void simrun_hip_leave_function(void) IN_HIP;

static inline void log_in_kernel(uintptr_t address, size_t size, unsigned kind, uintptr_t pc) {
    if (kind == EVENT_STORE) simrun_hip_log_store(address, size, pc);
    else if (address - kernel_memory.stacks >= kernel_memory.stacks_bytes && address - kernel_memory.locals >= kernel_memory.locals_bytes)
        simrun_hip_log_load(address, size, pc);
}

static inline struct rank *this_rank(void) { return &only_rank; }

static inline bool watched(uintptr_t address) { return this_rank()->link.filter[(address >> GRANULE_BITS) % FILTER_SIZE]; }

static inline void push_caller(uintptr_t caller, uintptr_t sp) {
    if (!shadow.frames) map_shadow_stack();
    while (shadow.depth && shadow.frames[shadow.depth].sp <= sp) shadow.depth--, shadow.excess = 0; /* left by longjmp */
    if (shadow.depth == SHADOW_DEPTH - 1) {
        shadow.excess++;
        return;
    }
    shadow.hash = (shadow.frames[shadow.depth].hash + caller) * HASH_FACTOR;
    __auto_type frame = &shadow.frames[++shadow.depth];
    frame->caller = caller, frame->sp = sp, frame->hash = shadow.hash;
}

static inline void pop_caller(void) {
    if (shadow.excess) shadow.excess--;
    else if (shadow.depth) shadow.hash = shadow.frames[--shadow.depth].hash;
}

static inline uintptr_t access_hash(uintptr_t pc) { return pc + shadow.hash; }

static inline bool is_shared(uintptr_t address) { return this_rank()->link.shared[(address >> GRANULE_BITS) % FILTER_SIZE]; }

static inline void log_in_slot(uintptr_t address, size_t size, unsigned kind, uintptr_t pc, unsigned slot) {
    struct thread *t = self;
    if (t) {
        struct event *range = &t->open[slot];
        if (t->hashes[slot] == access_hash(pc) && address <= range->end && address + size >= range->start) {
            if (address < range->start) range->start = address;
            if (address + size > range->end) range->end = address + size;
            return;
        }
    }
    open_range(address, size, kind, pc, slot);
}

static inline void log_access(uintptr_t address, size_t size, unsigned kind, uintptr_t pc) {
    uintptr_t hash = access_hash(pc);
    log_in_slot(address, size, kind, pc, ((hash >> 2 ^ hash >> 8) + kind) % OPEN_RANGES);
}

/* NEXT is the function that a wrapper of the same name hides. */
#define NEXT(name) \
    ({ \
        static __typeof__(&name) next_; \
        if (!next_) next_ = (__typeof__(&name))next_symbol(#name); \
        next_; \
    })

#endif
