/* Which thread of a block runs next. Threads run in rounds: each that is ready runs until it ends
 * or waits, and between rounds waves meet, a full barrier opens, and polling threads are let in again. */
#include "runner.h"

/* After this many rounds of polling in which no thread ended, other blocks get their turn. */
enum { PATIENCE_ROUNDS = 64 };

SIMRUN_HIP_LOCAL struct runner *running;
EXPORT SIMRUN_HIP_LOCAL simrun_hip_index simrun_hip_thread_index, simrun_hip_block_index, simrun_hip_block_size,
    simrun_hip_grid_size;
EXPORT int simrun_hip_wave_size = 64;
SIMRUN_HIP_LOCAL int wave_size;
EXPORT SIMRUN_HIP_LOCAL simrun_hip_threads simrun_hip_unstarted;

struct runner *kernel_runner(const char *function, const void *pc) {
    if (!running) misuse(function, "is called on the host, and only a kernel may call it", pc);
    return running;
}

static void run_next(struct runner *r, void **save_sp);

/* Reports whether threads have yet to start. In a seeded run they do so a wave at a time, in the order that Go has drawn. */
static bool has_unstarted(struct runner *r) {
    struct block *b = r->block;
    if (simrun_hip_unstarted.count == 0 && b->started_waves < r->exchange.drawn_waves) {
        unsigned first = r->exchange.wave_order[b->started_waves++] * wave_size, left = r->threads - first;
        simrun_hip_index size = r->launch.block;
        simrun_hip_unstarted = (simrun_hip_threads){left < (unsigned)wave_size ? left : (unsigned)wave_size, {first % size.x, first / size.x % size.y, first / size.x / size.y}};
    }
    return simrun_hip_unstarted.count > 0;
}

static void carry_threads(void) {
    struct runner *r = running;
    r->log.path = 0;
    while (has_unstarted(r)) r->launch.kernel.run_threads(r->launch.kernel.closure);
    r->current->state = FIBER_OVER;
    r->idle_rounds = 0;
    run_next(r, &r->current->sp);
}

static void admit(struct runner *r, struct list *list) {
    struct block *b = r->block;
    for (unsigned i = 0; i < list->count; i++) {
        unsigned thread = b->fibers[list->fibers[i]].thread;
        b->waves[thread / wave_size].away &= ~(UINT64_C(1) << thread % wave_size);
        b->ready.fibers[b->ready.count++] = list->fibers[i];
    }
    list->count = 0;
}

/* Returns false, with the reason in r->event, when Go has to take over. */
static bool begin_round(struct runner *r) {
    struct block *b = r->block;
    b->ready.count = b->next_ready = 0;
    if (b->polling.count > 0 && ++r->idle_rounds > PATIENCE_ROUNDS) {
        const struct fiber *first = &b->fibers[b->polling.fibers[0]];
        r->exchange.thread = first->thread;
        r->exchange.pc = (uintptr_t)first->pc;
        r->event = EVENT_POLLING;
        return false;
    }
    if (b->any_gathered) settle_waves(r);
    admit(r, &b->polling);
    r->event = b->parked.count > 0 ? EVENT_WAITING : EVENT_FINISHED;
    if (b->ready.count == 0 && b->parked.count == 0 && b->at_barrier > 0) release_barrier(r);
    return b->ready.count > 0;
}

static void run_next(struct runner *r, void **save_sp) {
    struct block *b = r->block;
    struct fiber *next;
    if (has_unstarted(r)) {
        next = &b->fibers[b->fiber_count];
        next->state = FIBER_READY;
        next->sp = new_stack(r, b->fiber_count++, carry_threads);
        if (!next->sp) {
            r->event = EVENT_NO_MEMORY;
            next = NULL;
        }
    } else if (b->next_ready < b->ready.count || begin_round(r)) {
        next = &b->fibers[b->ready.fibers[b->next_ready++]];
        simrun_hip_thread_index = next->index;
        r->log.path = next->path, r->log.thread = next->thread;
        if (b->next_ready < b->ready.count) __builtin_prefetch(b->fibers[b->ready.fibers[b->next_ready]].sp);
    } else {
        next = NULL;
    }
    void **next_sp = next ? &next->sp : &r->go_sp;
    r->current = next;
    if (next_sp != save_sp) switch_stack(save_sp, *next_sp);
}

void suspend(struct runner *r, const void *pc) {
    struct fiber *f = r->current;
    if (r->checked) make_room(r);
    f->path = r->log.path;
    f->index = simrun_hip_thread_index;
    f->thread = (uint16_t)current_thread();
    f->pc = pc;
    run_next(r, &f->sp);
}

void step_aside(struct runner *r, struct list *list, const void *pc) {
    struct block *b = r->block;
    unsigned thread = current_thread();
    if (r->checked && r->exchange.watching) report(r, EVENT_DRAIN, NULL); /* or stacks would differ by stale addresses in the log */
    b->waves[thread / wave_size].away |= UINT64_C(1) << thread % wave_size;
    list->fibers[list->count++] = (uint16_t)(r->current - b->fibers);
    suspend(r, pc);
}

enum command report(struct runner *r, int event, const void *pc) {
    r->event = event;
    r->exchange.thread = current_thread();
    r->exchange.pc = (uintptr_t)pc;
    switch_stack(&r->current->sp, r->go_sp);
    return r->command;
}

void fail(struct runner *r, int event, const void *pc) {
    report(r, event, pc);
    __builtin_unreachable();
}

uint64_t step(struct runner *r, uint64_t command) {
    r->command = command;
    running = r;
    if (r->checked) divert_hooks(r);
    if (command == COMMAND_START) {
        simrun_hip_unstarted = (simrun_hip_threads){.count = r->exchange.drawn_waves ? 0 : r->threads};
        r->log.path = 0;
        r->idle_rounds = 0;
        r->event = EVENT_NO_MEMORY;
        if (start_block(r)) run_next(r, &r->go_sp);
    } else if (command == COMMAND_RESUME) {
        r->log.path = 0;
        r->idle_rounds = 0;
        r->event = EVENT_NO_MEMORY;
        if (resume_block(r, (struct block *)r->exchange.block)) {
            admit(r, &r->block->parked);
            admit(r, &r->block->polling);
            run_next(r, &r->go_sp);
        }
    } else {
        switch_stack(&r->go_sp, r->current->sp);
    }
    if (r->checked) settle_log(r), divert_hooks(NULL);
    running = NULL;
    r->exchange.block = (uintptr_t)r->block;
    if (r->event == EVENT_POLLING && r->exchange.watching) r->exchange.value = fingerprint(r);
    if (r->event == EVENT_FINISHED) retire_block(r);
    return r->event;
}
