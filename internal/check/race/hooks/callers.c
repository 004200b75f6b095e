/* The callers of a load or a store. Function entries keep a shadow stack, since unwinding at each access would cost too much. */
#include "race.h"

#include <pthread.h>
#include <sys/mman.h>

THREAD_LOCAL struct shadow_stack shadow;
extern EXPORT THREAD_LOCAL struct shadow_stack simrun_race_shadow __attribute__((alias("shadow")));
static pthread_key_t end_of_thread;

static void unmap_shadow_stack(void *frames) {
    shadow = (struct shadow_stack){0};
    munmap(frames, SHADOW_DEPTH * sizeof *shadow.frames);
}

__attribute__((constructor)) static void start(void) { pthread_key_create(&end_of_thread, unmap_shadow_stack); }

/* The program may have a malloc of its own, whose entry would come here again. */
void map_shadow_stack(void) {
    void *frames = mmap(NULL, SHADOW_DEPTH * sizeof *shadow.frames, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_setspecific(end_of_thread, shadow.frames = must(frames == MAP_FAILED ? NULL : frames));
}

/* Stacks are kept for good, by their hashes. Once a slot's neighbours are taken, an access goes without its callers. */
enum { KEPT_STACKS = 1 << 16, NEIGHBOURS = 8 };
static struct {
    uintptr_t hash;
    struct kept_stack *stack;
} slots[KEPT_STACKS];
static struct kept_stack stacks[KEPT_STACKS];
static unsigned stack_count;

static struct kept_stack *keep(uintptr_t pc) {
    struct kept_stack *stack = &stacks[__atomic_fetch_add(&stack_count, 1, __ATOMIC_RELAXED)];
    stack->pcs[stack->count++] = pc;
    for (unsigned depth = shadow.depth; depth > 0 && stack->count < sizeof stack->pcs / sizeof *stack->pcs; depth--)
        if (shadow.frames[depth].sp > (uintptr_t)__builtin_frame_address(0)) stack->pcs[stack->count++] = shadow.frames[depth].caller;
    return stack;
}

uintptr_t with_callers(uintptr_t pc) {
    /* A kernel's threads take turns on one thread, in the middle of their functions. */
    if (simrun_hip_drain || shadow.depth == 0 || shadow.excess) return pc;
    uintptr_t hash = access_hash(pc);
    for (unsigned i = 0; i < NEIGHBOURS; i++) {
        __auto_type slot = &slots[((hash * HASH_FACTOR >> 48) + i) % KEPT_STACKS];
        uintptr_t found = __atomic_load_n(&slot->hash, __ATOMIC_RELAXED);
        if (!found && __atomic_compare_exchange_n(&slot->hash, &found, hash, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            __atomic_store_n(&slot->stack, keep(pc), __ATOMIC_RELEASE), found = hash;
        struct kept_stack *stack = found == hash ? __atomic_load_n(&slot->stack, __ATOMIC_ACQUIRE) : NULL;
        if (stack) return (uintptr_t)stack | (uintptr_t)1 << KEPT_STACK_BIT;
    }
    return pc;
}
