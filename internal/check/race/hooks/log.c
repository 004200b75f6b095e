/* Each thread's log of accesses, and the queue that they and its synchronizations go into. */
#include "race.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONG_QUEUE = 1 << 14 };

struct rank only_rank;
extern EXPORT struct rank simrun_race __attribute__((alias("only_rank")));

THREAD_LOCAL struct thread *self;
static THREAD_LOCAL bool busy; /* keeps out signal handlers, and what malloc calls */
static pthread_key_t end_of_thread; /* the process's */

void *must(void *memory) {
    if (memory) return memory;
    fputs("simrun: error: no memory is left for the race checker\n", stderr);
    _Exit(1);
}

static void lock_queue(void) {
    busy = true;
    while (__atomic_test_and_set(&this_rank()->queue_locked, __ATOMIC_ACQUIRE)) sched_yield();
}

static void unlock_queue(void) {
    __atomic_clear(&this_rank()->queue_locked, __ATOMIC_RELEASE);
    busy = false;
}

static void enqueue_log(struct thread *t) {
    struct queue *filling = &this_rank()->filling;
    lock_queue();
    if (filling->count + t->count > filling->room) {
        filling->room = 2 * (filling->count + LOG_SIZE);
        filling->events = must(realloc(filling->events, filling->room * sizeof(struct event)));
    }
    memcpy(filling->events + filling->count, t->log, t->count * sizeof(struct event));
    filling->count += t->count;
    this_rank()->queue_is_long = filling->count > LONG_QUEUE;
    t->count = 0;
    unlock_queue();
}

static void append(struct thread *t, struct event event) {
    event.thread = t->number;
    t->log[t->count++] = event;
    if (t->count == LOG_SIZE) enqueue_log(t);
}

static void close_flag(struct thread *t) {
    if (t->flag.end) append(t, t->flag);
    t->flag.end = 0;
}

static void close_ranges(struct thread *t) {
    close_flag(t);
    for (; t->is_open; t->is_open &= t->is_open - 1) {
        unsigned slot = __builtin_ctzll(t->is_open);
        t->hashes[slot] = 0;
        append(t, t->open[slot]);
    }
}

static struct thread *current(void) {
    if (self) return self;
    busy = true;
    set_self(must(calloc(1, sizeof *self)));
    self->number = __atomic_fetch_add(&this_rank()->threads, 1, __ATOMIC_RELAXED);
    pthread_setspecific(end_of_thread, self);
    busy = false;
    append(self, (struct event){.kind = EVENT_ACQUIRE, .subject = KEY_CREATED});
    return self;
}

static bool listening(void) { return this_rank()->link.drain && !busy; }

static void synchronize(unsigned kind, uintptr_t key) {
    if (!listening()) return;
    struct thread *t = current();
    close_ranges(t);
    append(t, (struct event){.kind = kind, .subject = key});
    enqueue_log(t);
}

/* A lone thread may still share atomics with a kernel, whose checker needs to see one of them. */
static bool is_news_for_kernels(uintptr_t key) {
    enum { PAGE_BITS = 12 };
    static THREAD_LOCAL uintptr_t page;
    if (!simrun_hip_log_bytes || key >> PAGE_BITS == page || !watched(key)) return false;
    page = key >> PAGE_BITS;
    return true;
}

void release(uintptr_t key) {
    if (this_rank()->several_threads || is_news_for_kernels(key)) synchronize(EVENT_RELEASE, key);
}

void acquire(uintptr_t key) {
    if (this_rank()->several_threads) synchronize(EVENT_ACQUIRE, key);
}

void drain(void) {
    /* Go cannot be called on the stack of a kernel's thread. */
    if (listening() && !(simrun_hip_drain && simrun_hip_drain())) this_rank()->link.drain();
}

void log_flag(uintptr_t address, size_t size, uintptr_t pc) {
    if (!listening()) return;
    if (this_rank()->queue_is_long) drain();
    struct thread *t = current();
    close_ranges(t);
    t->flag = (struct event){.kind = EVENT_FLAG, .subject = pc, .start = address, .end = address + size};
}

void log_free(uintptr_t address, size_t size, uintptr_t pc) {
    if (!listening()) return;
    if (this_rank()->queue_is_long) drain();
    struct thread *t = current();
    close_ranges(t);
    append(t, (struct event){.kind = EVENT_FREE, .subject = with_callers(pc), .start = address, .end = address + size});
    enqueue_log(t); /* before another thread can be given the memory */
}

void watch(uintptr_t start, uintptr_t end) {
    if (!listening()) return;
    append(current(), (struct event){.kind = EVENT_WATCH, .start = start, .end = end});
    drain();
}

void log_now(struct event event) {
    if (!listening()) return;
    struct thread *t = current();
    close_ranges(t);
    append(t, event);
    drain();
}

void open_range(uintptr_t address, size_t size, unsigned kind, uintptr_t pc, unsigned slot) {
    if (!listening()) return;
    if (kind == EVENT_STORE && this_rank()->link.flags_left > 0 && log_flag_store(address, size, pc)) return;
    struct thread *t = current();
    close_flag(t);
    if (t->is_open >> slot & 1) append(t, t->open[slot]);
    t->hashes[slot] = access_hash(pc);
    t->open[slot] = (struct event){.kind = kind, .subject = with_callers(pc), .start = address, .end = address + size};
    t->is_open |= 1ull << slot;
    if (this_rank()->queue_is_long) drain();
}

void log_range(const volatile void *memory, size_t size, unsigned kind, uintptr_t pc) {
    uintptr_t start = (uintptr_t)memory;
    if (in_checked_kernel) {
        simrun_hip_log_bytes(start, size, kind == EVENT_STORE, pc);
        return;
    }
    for (uintptr_t at = start; at < start + size; at = (at | ((1 << GRANULE_BITS) - 1)) + 1) {
        if (watched(at)) {
            log_access(start, size, kind, pc);
            return;
        }
    }
}

static struct event *take(uint64_t *count, uint64_t *thread) {
    struct thread *t = current();
    close_ranges(t);
    if (t->count) enqueue_log(t);
    lock_queue();
    struct rank *r = this_rank();
    struct queue full = r->filling;
    r->filling = r->taken, r->filling.count = 0, r->taken = full, r->queue_is_long = false;
    unlock_queue();
    *count = full.count, *thread = t->number;
    return full.events;
}

static void end_thread(void *state) {
    synchronize(EVENT_RELEASE, KEY_ENDED);
    synchronize(EVENT_THREAD_END, 0);
    set_self(NULL);
    free(state);
}

static void leave_job(void) { this_rank()->link.drain = NULL; }

__attribute__((constructor)) static void start(void) {
    this_rank()->link.take = take;
    pthread_key_create(&end_of_thread, end_thread);
    pthread_atfork(NULL, NULL, leave_job);
}

void *next_symbol(const char *name) {
    /* Asked without a version, some C libraries give the condition variables of 2002. */
    void *symbol = strncmp(name, "pthread_cond_", strlen("pthread_cond_")) == 0 ? dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2") : NULL;
    if (!symbol) symbol = dlsym(RTLD_NEXT, name);
    if (symbol) return symbol;
    fprintf(stderr, "simrun: error: the program calls %s, but no library defines it\n", name);
    _Exit(1);
}
