/* The memory of runners and blocks. All blocks of a runner use the same stacks and the same __shared__
 * variables. A block that waits has the bytes it uses copied out when another needs them, so a resident
 * thread costs the few hundred bytes on its stack, and no page or mapping of its own. */
#define _GNU_SOURCE
#include "runner.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

EXPORT SIMRUN_HIP_LOCAL uint64_t simrun_hip_block_stamp;

/* `extern __shared__` arrays are bound once for each thread, so this outlives the runner. */
EXPORT SIMRUN_HIP_LOCAL void *simrun_hip_dynamic_shared;

static SIMRUN_HIP_LOCAL uint64_t last_stamp;

/* A __shared__ variable outside any function, which every block may use. */
static struct global {
    const volatile void *(*locate)(void);
    size_t bytes;
    struct global *next;
} *globals;

static bool free_lock;
static struct runner *free_runners;

void __asan_unpoison_memory_region(const volatile void *start, size_t bytes) __attribute__((weak));

EXPORT int simrun_hip_share_always(const volatile void *(*locate)(void), size_t bytes) {
    struct global *g = malloc(sizeof *g);
    if (!g) abort();
    *g = (struct global){locate, bytes, globals};
    globals = g;
    return 0;
}

static bool add_shared(struct block *b, const volatile void *start, size_t bytes) {
    if (running->exchange.unsets_shared) unset_shared(start, bytes);
    struct span *grown = realloc(b->shared, (b->shared_count + 1) * sizeof *grown);
    if (!grown) return false;
    b->shared = grown;
    b->shared[b->shared_count++] = (struct span){(void *)start, bytes};
    return true;
}

EXPORT void simrun_hip_share(const volatile void *variable, size_t bytes) {
    struct runner *r = running;
    struct block *b = r->block;
    for (unsigned i = 0; i < b->shared_count; i++)
        if (b->shared[i].start == variable) return;
    if (!add_shared(b, variable, bytes)) fail(r, EVENT_NO_MEMORY, NULL);
    b->shared_bytes += bytes;
    if (b->shared_bytes <= SIMRUN_HIP_SHARED_BYTES) return;
    r->exchange.value = b->shared_bytes;
    fail(r, EVENT_SHARED, NULL);
}

bool is_private(const struct runner *r, const volatile void *address) {
    const struct block *b = r->block;
    for (unsigned i = 0; i < b->shared_count; i++)
        if ((uintptr_t)address - (uintptr_t)b->shared[i].start < b->shared[i].bytes) return true;
    return in_stacks(r, address);
}

static unsigned span_count(const struct block *b) { return b->shared_count + b->fiber_count; }

/* A block's state is its shared variables, then the used part of each stack. */
static struct span span_at(const struct runner *r, const struct block *b, unsigned i) {
    if (i < b->shared_count) return b->shared[i];
    i -= b->shared_count;
    const struct fiber *f = &b->fibers[i];
    return (struct span){f->sp, f->state == FIBER_OVER ? 0 : (size_t)(stack_top(r, i) - (char *)f->sp)};
}

uint64_t fingerprint(const struct runner *r) {
    uint64_t hash = r->effects;
    for (unsigned i = 0; i < span_count(r->block); i++) {
        struct span s = span_at(r, r->block, i);
        for (size_t at = 0; at < s.bytes; at += sizeof hash) {
            uint64_t word = 0;
            if (s.bytes - at >= sizeof word) memcpy(&word, (char *)s.start + at, sizeof word);
            else memcpy(&word, (char *)s.start + at, s.bytes - at);
            hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
            hash ^= hash >> 32;
        }
    }
    return hash;
}

static bool set_aside(struct runner *r) {
    struct block *b = r->block;
    if (!b) return true;
    size_t bytes = 1;
    for (unsigned i = 0; i < span_count(b); i++) bytes += span_at(r, b, i).bytes;
    char *to = b->saved = malloc(bytes);
    if (!to) return false;
    for (unsigned i = 0; i < span_count(b); i++) {
        struct span s = span_at(r, b, i);
        if (__asan_unpoison_memory_region) __asan_unpoison_memory_region(s.start, s.bytes);
        to = mempcpy(to, s.start, s.bytes);
    }
    r->block = NULL;
    return true;
}

static void make_current(struct runner *r, struct block *b) {
    r->block = b;
    simrun_hip_block_index = b->index;
    simrun_hip_block_stamp = b->stamp;
}

bool resume_block(struct runner *r, struct block *b) {
    if (!r->exchange.watching && b->lanes)
        for (unsigned i = 0; i < r->threads; i++) b->lanes[i].watched = NULL;
    if (b == r->block) return true;
    if (!set_aside(r)) return false;
    const char *from = b->saved;
    for (unsigned i = 0; i < span_count(b); i++) {
        struct span s = span_at(r, b, i);
        memcpy(s.start, from, s.bytes);
        from += s.bytes;
    }
    free(b->saved);
    make_current(r, b);
    return true;
}

bool start_block(struct runner *r) {
    if (!set_aside(r)) return false;
    unsigned n = r->threads;
    struct block *b = r->spare;
    r->spare = NULL;
    if (!b) {
        b = calloc(1, sizeof *b + n * (sizeof(struct fiber) + 3 * sizeof(uint16_t)));
        if (!b) return false;
        b->ready.fibers = (uint16_t *)&b->fibers[n];
        b->polling.fibers = b->ready.fibers + n;
        b->parked.fibers = b->polling.fibers + n;
    }
    const int64_t *index = r->exchange.index;
    b->index = (simrun_hip_index){(unsigned)index[0], (unsigned)index[1], (unsigned)index[2]};
    b->stamp = ++last_stamp;
    b->fiber_count = b->shared_count = b->started_waves = 0;
    b->communicates = false;
    b->shared_bytes = r->launch.shared_bytes;
    if (b->shared_bytes > 0 && !add_shared(b, simrun_hip_dynamic_shared, b->shared_bytes)) return false;
    for (const struct global *g = globals; g; g = g->next)
        if (!add_shared(b, g->locate(), g->bytes)) return false;
    make_current(r, b);
    return true;
}

static void free_block(struct block *b) {
    if (!b) return;
    free(b->lanes);
    free(b->shared);
    free(b);
}

/* A finished block has empty lists and waves, so the next one can start in it. */
void retire_block(struct runner *r) {
    free_block(r->spare);
    r->spare = r->block;
    r->block = NULL;
}

struct runner *open_runner(const simrun_hip_launch *launch, uintptr_t checked) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, catch_faults);
    if (!simrun_hip_dynamic_shared) simrun_hip_dynamic_shared = simrun_hip_place_shared(NULL, SIMRUN_HIP_SHARED_BYTES);
    simrun_hip_name_dynamic("");

    lock_unseen(&free_lock);
    struct runner *r = free_runners;
    if (r) free_runners = r->next_free;
    unlock_unseen(&free_lock);
    if (!r) {
        r = calloc(1, sizeof *r);
        if (!r || !reserve_stacks(r)) {
            free(r);
            return NULL;
        }
    }
    if ((r->checked = checked) && !open_log(r)) return NULL;
    r->launch = *launch;
    r->exchange.early.arrived = 0;
    r->exchange.stray.mask = 0;
    wave_size = launch->flags & SIMRUN_HIP_CUDA ? WARP_SIZE : simrun_hip_wave_size;
    r->threads = launch->block.x * launch->block.y * launch->block.z;
    simrun_hip_block_size = launch->block;
    simrun_hip_grid_size = launch->grid;
    return r;
}

void close_runner(struct runner *r) {
    if (r->launch.kernel.release) r->launch.kernel.release(r->launch.kernel.closure);
    free_block(r->spare);
    r->spare = NULL;
    lock_unseen(&free_lock);
    r->next_free = free_runners;
    free_runners = r;
    unlock_unseen(&free_lock);
}
