/* Stands before the C library's allocator in a checked run, so it sees the blocks of every library, and those of
 * new and allocate. It keeps their bounds, and the frees that Go has asked to hear of. */
#define _GNU_SOURCE
#include "layouts/heap.h"

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

#define CALLER ((uintptr_t)__builtin_return_address(0))
#define LENGTH(array) (sizeof(array) / sizeof *(array))

enum { FEWEST_SLOTS = 1 << 10, MOST_SLOTS = 1 << 22, LARGEST_HELD = 1 << 20, MOST_HELD = 4 << 20 };

/* A block of level n takes at least 2^n bytes of the heap, and less than twice that. So no two of one level start in
 * the same 2^n bytes, which are their key, and the block around an address is three probes away for each level. */
static struct {
    struct block *slots;
    size_t room, count;
    uint64_t levels; /* a bit for each that has been used */
    bool on, locked, incomplete;
    uintptr_t first_break;
    struct block freed[1024]; /* the latest, each with the caller of free */
    size_t frees;
    struct { void *start; size_t size; } held[1024]; /* the quarantine */
    size_t first_held, next_held, held_bytes;
    struct heap_free watched_frees[64];
} heap;

struct heap_link simrun_heap;

/* Keeps out a signal handler that makes a call, and what dlsym allocates. */
static _Thread_local bool busy __attribute__((tls_model("initial-exec")));

static bool lock(void) {
    if (!heap.on || busy) return false;
    busy = true;
    while (__atomic_test_and_set(&heap.locked, __ATOMIC_ACQUIRE)) sched_yield();
    return true;
}

static void unlock(void) {
    __atomic_clear(&heap.locked, __ATOMIC_RELEASE);
    busy = false;
}

/* The C library keeps the room that a block takes in the word before it. */
static unsigned level_of(const void *block) { return 63 - (unsigned)__builtin_clzl(((const size_t *)block)[-1] | 1); }

static size_t home(uintptr_t address, unsigned level) { return ((address >> level) * 64 + level) * 0x9e3779b97f4a7c15 >> 32 & (heap.room - 1); }

/* The slot that has the key, or else the empty one that would. */
static struct block *slot(uintptr_t address, unsigned level) {
    for (size_t i = home(address, level);; i = (i + 1) & (heap.room - 1)) {
        struct block *b = &heap.slots[i];
        if (!b->start || (b->level == level && b->start >> level == address >> level)) return b;
    }
}

static bool make_room(void) {
    if (2 * heap.count < heap.room) return true;
    struct block *old = heap.slots;
    size_t old_room = heap.room, room = old ? 2 * old_room : FEWEST_SLOTS;
    void *slots = room > MOST_SLOTS ? MAP_FAILED : mmap(NULL, room * sizeof *old, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (slots == MAP_FAILED) return false;
    heap.slots = slots, heap.room = room;
    for (size_t i = 0; i < old_room; i++)
        if (old[i].start) *slot(old[i].start, old[i].level) = old[i];
    if (old) munmap(old, old_room * sizeof *old);
    return true;
}

static void empty(struct block *b) {
    size_t gap = (size_t)(b - heap.slots), mask = heap.room - 1;
    for (size_t i = (gap + 1) & mask; heap.slots[i].start; i = (i + 1) & mask)
        if (((i - home(heap.slots[i].start, heap.slots[i].level)) & mask) >= ((i - gap) & mask)) heap.slots[gap] = heap.slots[i], gap = i;
    heap.slots[gap].start = 0;
    heap.count--;
}

/* The HIP runtime's, for what kernels allocate. */
void simrun_hip_allocated(void *block, size_t size) __attribute__((weak));
void simrun_hip_freeing(void *block) __attribute__((weak));

static void *add(void *block, size_t size, uintptr_t caller) {
    if (block && simrun_hip_allocated) simrun_hip_allocated(block, size);
    if (!block || !lock()) return block;
    if (make_room()) {
        struct block added = {.start = (uintptr_t)block, .size = size, .caller = caller, .level = level_of(block)};
        *slot(added.start, added.level) = added;
        heap.count++, heap.levels |= 1ull << added.level;
    } else {
        heap.incomplete = true;
    }
    unlock();
    return block;
}

static _Unwind_Reason_Code add_caller(struct _Unwind_Context *frame, void *argument) {
    struct heap_free *f = argument;
    uintptr_t pc = _Unwind_GetIP(frame);
    if (pc && (f->depth > 0 || pc == f->callers[0])) f->callers[f->depth++] = pc;
    return f->depth < LENGTH(f->callers) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void report_free(struct block block, uintptr_t caller, bool resized) {
    struct heap_free f = {.block = block, .thread = pthread_self(), .resized = resized, .callers = {caller}};
    _Unwind_Backtrace(add_caller, &f);
    if (!lock()) return;
    if (simrun_heap.frees < LENGTH(heap.watched_frees)) heap.watched_frees[simrun_heap.frees++] = f;
    unlock();
}

/* It comes before the block is given back, since another thread may then get it. Returns what was known of it. */
static struct block forget(void *block, uintptr_t caller, bool resized) {
    struct block known = {0};
    if (block && simrun_hip_freeing) simrun_hip_freeing(block);
    if (!block || !heap.room || !lock()) return known;
    struct block *b = slot((uintptr_t)block, level_of(block));
    if (b->start == (uintptr_t)block) {
        known = *b;
        heap.freed[heap.frees++ % LENGTH(heap.freed)] = (struct block){.start = b->start, .size = b->size, .caller = caller};
        empty(b);
    }
    unlock();
    if (known.watchers) report_free(known, caller, resized);
    return known;
}

/* The address just past a block is in no other. */
static bool holds(const struct block *b, uintptr_t address) { return b->start && address - b->start <= b->size; }

static struct block *live_block(uintptr_t address) {
    for (uint64_t levels = heap.levels; levels; levels &= levels - 1) {
        unsigned level = (unsigned)__builtin_ctzll(levels);
        for (uintptr_t back = 0; back < 3; back++) {
            struct block *b = slot(address - (back << level), level);
            if (holds(b, address)) return b;
        }
    }
    return NULL;
}

/* Only memory below the program's break is sure not to have been mapped again for something else. */
static uintptr_t dead_block(uintptr_t address, struct block *found) {
    if (heap.incomplete || address < heap.first_break || address >= (uintptr_t)sbrk(0)) return HEAP_ELSEWHERE;
    for (size_t age = 1; age <= LENGTH(heap.freed); age++)
        if (*found = heap.freed[(heap.frees - age) % LENGTH(heap.freed)], holds(found, address)) return HEAP_FREED;
    return HEAP_GAP;
}

static uintptr_t find(uintptr_t address, intptr_t watchers, struct block *found) {
    if (!lock()) return HEAP_ELSEWHERE;
    struct block *b = live_block(address);
    if (b && b->watchers + watchers >= 0) b->watchers += (int32_t)watchers;
    uintptr_t state = b ? (*found = *b, HEAP_LIVE) : dead_block(address, found);
    unlock();
    return state;
}

/* Takes the oldest of one thread, or for 0 of any. */
static uintptr_t take_free(uintptr_t thread, struct heap_free *oldest) {
    if (!lock()) return false;
    struct heap_free *f = heap.watched_frees, *end = f + simrun_heap.frees;
    while (f < end && thread && f->thread != thread) f++;
    if (f < end) *oldest = *f, memmove(f, f + 1, (size_t)(end - f - 1) * sizeof *f), simrun_heap.frees--;
    unlock();
    return f < end;
}

#define EACH_FUNCTION(X) X(malloc) X(calloc) X(realloc) X(free) X(posix_memalign) X(aligned_alloc) X(memalign) X(valloc) X(pvalloc) X(malloc_usable_size)
#define DECLARE(name) __typeof__(&name) name;
#define LOOK_UP(name) next.name = (__typeof__(&name))dlsym(RTLD_NEXT, #name);

static struct { EACH_FUNCTION(DECLARE) } next;

/* Another allocator has ways to free a block that would go unseen, so its blocks are left alone. */
static bool ready(void) {
    if (next.malloc_usable_size) return true;
    if (busy) return false;
    busy = true;
    EACH_FUNCTION(LOOK_UP)
    heap.on = (void *)next.malloc == dlsym(RTLD_NEXT, "__libc_malloc") && dlsym(RTLD_DEFAULT, "free") == dlsym(RTLD_DEFAULT, "simrun_heap_free");
    heap.first_break = (uintptr_t)sbrk(0);
    busy = false;
    return true;
}

#define ALLOCATOR(name, parameters, arguments, bytes) \
    void *name parameters { return ready() ? add(next.name arguments, bytes, CALLER) : NULL; }

ALLOCATOR(malloc, (size_t size), (size), size)
ALLOCATOR(calloc, (size_t count, size_t size), (count, size), count * size)
ALLOCATOR(aligned_alloc, (size_t alignment, size_t size), (alignment, size), size)
ALLOCATOR(memalign, (size_t alignment, size_t size), (alignment, size), size)
ALLOCATOR(valloc, (size_t size), (size), size)
ALLOCATOR(pvalloc, (size_t size), (size), size + -size % (size_t)getpagesize())

int posix_memalign(void **block, size_t alignment, size_t size) {
    ready();
    int error = next.posix_memalign(block, alignment, size);
    if (!error) add(*block, size, CALLER);
    return error;
}

void *realloc(void *block, size_t size) {
    if (!ready()) return NULL;
    struct block old = forget(block, CALLER, true);
    void *moved = next.realloc(block, size);
    if (!moved && size && old.start) add(block, old.size, old.caller);
    return add(moved, size, CALLER);
}

static void release_oldest(void) {
    size_t i = heap.first_held++ % LENGTH(heap.held);
    heap.held_bytes -= heap.held[i].size;
    next.free(heap.held[i].start);
}

/* Delays a block's reuse, so that a stale pointer leads to a freed block, and does not lend its type to a new one. */
static bool quarantine(void *block, size_t size) {
    if (size > LARGEST_HELD || !lock()) return false;
    while (heap.next_held - heap.first_held == LENGTH(heap.held) || heap.held_bytes + size > MOST_HELD) release_oldest();
    size_t i = heap.next_held++ % LENGTH(heap.held);
    heap.held[i].start = block, heap.held[i].size = size, heap.held_bytes += size;
    unlock();
    return true;
}

/* Lets the C library see the first free of a block before it gets a second. */
static void end_quarantine(void *block) {
    if (!block || !lock()) return;
    for (size_t n = heap.first_held; n < heap.next_held && !heap.incomplete; n++)
        if (heap.held[n % LENGTH(heap.held)].start == block) heap.held[n % LENGTH(heap.held)].start = NULL, next.free(block);
    unlock();
}

void simrun_heap_free(void *block) {
    if (!ready()) return;
    struct block known = forget(block, CALLER, false);
    if (!known.start) end_quarantine(block);
    if (!known.start || !quarantine(block, known.size)) next.free(block);
}

void free(void *) __attribute__((alias("simrun_heap_free")));

/* A program may use all that this tells it of. */
size_t malloc_usable_size(void *block) {
    struct block known;
    ready();
    return block && find((uintptr_t)block, 0, &known) == HEAP_LIVE ? known.size : next.malloc_usable_size(block);
}

static void stop(void) { heap.on = false; }

/* The launcher has put this library last among those to preload. What the rank starts does without it. */
static void leave_environment(void) {
    char *list = getenv("LD_PRELOAD"), *last = list ? strrchr(list, ':') : NULL;
    if (!list || !strstr(last ? last : list, "libsimrun_heap.so")) return;
    if (last) *last = '\0';
    else unsetenv("LD_PRELOAD");
}

__attribute__((constructor)) static void start(void) {
    simrun_heap.find = find, simrun_heap.take_free = take_free;
    pthread_atfork(NULL, NULL, stop);
    leave_environment();
}
