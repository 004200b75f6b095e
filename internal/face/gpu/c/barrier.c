/* The block barrier. */
#include "runner.h"

unsigned barrier(struct runner *r, int site, bool vote, const void *pc) {
    struct block *b = r->block;
    r->current->state = FIBER_AT_BARRIER;
    r->current->site = site;
    b->at_barrier++;
    b->votes += vote;
    suspend(r, pc);
    return b->last_votes;
}

static uintptr_t name_of(const struct fiber *f) { return (uintptr_t)(f->site < 0 ? f->name : "__syncthreads"); }

__attribute__((noinline)) static void describe_divergence(struct runner *r) {
    const struct block *b = r->block;
    const struct fiber *waiting[MAX_THREADS_PER_BLOCK] = {0}, *first = NULL;
    for (unsigned i = 0; i < b->fiber_count; i++) {
        if (b->fibers[i].state != FIBER_AT_BARRIER) continue;
        waiting[b->fibers[i].thread] = &b->fibers[i];
        if (!first) first = &b->fibers[i];
    }
    struct exchange *x = &r->exchange;
    x->thread = first->thread;
    x->pc = (uintptr_t)first->pc;
    x->address = name_of(first);
    x->value = 0;
    for (unsigned thread = r->threads; thread-- > 0;) {
        const struct fiber *f = waiting[thread];
        if (f && f->site == first->site) {
            x->value++;
            continue;
        }
        x->other_thread = thread;
        x->other_pc = f ? (uintptr_t)f->pc : 0;
        x->other_name = f ? name_of(f) : 0;
    }
    r->event = EVENT_DIVERGED;
}

__attribute__((noinline)) static void note_early_return(struct runner *r) {
    const struct block *b = r->block;
    bool arrived[MAX_THREADS_PER_BLOCK] = {0};
    for (unsigned i = 0; i < b->ready.count; i++) arrived[b->fibers[b->ready.fibers[i]].thread] = true;
    const struct fiber *first = &b->fibers[b->ready.fibers[0]];
    struct early_return *early = &r->exchange.early;
    *early = (struct early_return){.arrived = b->ready.count, .thread = first->thread, .pc = (uintptr_t)first->pc};
    while (arrived[early->returned]) early->returned++;
}

/* Called when every thread has ended or is at a barrier. Only a library call needs those that have ended. */
void release_barrier(struct runner *r) {
    struct block *b = r->block;
    unsigned count = 0;
    for (unsigned i = 0; i < b->fiber_count; i++)
        if (b->fibers[i].state == FIBER_AT_BARRIER) b->ready.fibers[count++] = (uint16_t)i;
    int site = b->fibers[b->ready.fibers[0]].site;
    bool opens = count == r->threads || site >= 0;
    for (unsigned i = 1; opens && i < count; i++) opens = b->fibers[b->ready.fibers[i]].site == site;
    if (!opens) {
        describe_divergence(r);
        return;
    }
    for (unsigned i = 0; i < count; i++) b->fibers[b->ready.fibers[i]].state = FIBER_READY;
    b->ready.count = count;
    if (count < r->threads && !r->exchange.early.arrived) note_early_return(r);
    if (r->checked) log_meeting(r, ACT_BARRIER, 0, 0);
    b->last_votes = b->votes;
    b->at_barrier = b->votes = 0;
}

EXPORT void simrun_hip_barrier(int line) { barrier(kernel_runner("__syncthreads", CALLER), line, false, CALLER); }

EXPORT int simrun_hip_barrier_count(int predicate, int line) {
    return (int)barrier(kernel_runner("__syncthreads_count", CALLER), line, predicate, CALLER);
}

EXPORT int simrun_hip_barrier_and(int predicate, int line) {
    return barrier(kernel_runner("__syncthreads_and", CALLER), line, !predicate, CALLER) == 0;
}

EXPORT int simrun_hip_barrier_or(int predicate, int line) {
    return barrier(kernel_runner("__syncthreads_or", CALLER), line, predicate, CALLER) != 0;
}
