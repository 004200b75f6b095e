/* What orders OpenMP's threads. libgomp has no tool interface, so its entry points are hidden here. The body
 * of a region or task needs no wrapper: it is the function that libgomp calls. */
#include "race.h"

#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_NESTING = 64 };

static uintptr_t runtime_start, runtime_size; /* the process's libgomp */

static THREAD_LOCAL unsigned depth, nesting;
/* For each body that the thread is in: its depth, and how many barriers it has passed. */
static THREAD_LOCAL struct { unsigned depth, barriers; bool in_sections; } bodies[MAX_NESTING + 1];

/* Its name says nothing: conda's libgomp may be LLVM's libomp, and be loaded as that. */
static int find_runtime(struct dl_phdr_info *module, size_t size, void *entry_point) {
    (void)size;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &module->dlpi_phdr[i];
        uintptr_t start = module->dlpi_addr + part->p_vaddr;
        if (part->p_type != PT_LOAD || (uintptr_t)entry_point - start >= part->p_memsz) continue;
        runtime_start = start, runtime_size = part->p_memsz;
        return 1;
    }
    return 0;
}

/* libomp's tool Archer would take these hooks for ThreadSanitizer, and complain of what they lack. */
__attribute__((constructor)) static void dismiss_archer(void) { setenv("ARCHER_OPTIONS", "enable=0", false); }

EXPORT void __tsan_func_entry(uintptr_t caller) {
    if (in_checked_kernel) {
        simrun_hip_enter_function(caller);
        return;
    }
    push_caller(caller, (uintptr_t)__builtin_frame_address(0));
    depth++;
    if (caller - runtime_start < runtime_size && nesting < MAX_NESTING) {
        nesting++;
        bodies[nesting].depth = depth, bodies[nesting].barriers = 0, bodies[nesting].in_sections = false;
        acquire(KEY_FORKED);
        if (this_rank()->tasks_depend) acquire(KEY_FINISHED);
    }
    if (this_rank()->queue_is_long) drain();
}

EXPORT void __tsan_func_exit(void) {
    if (in_checked_kernel) {
        simrun_hip_leave_function();
        return;
    }
    if (nesting && bodies[nesting].depth == depth) {
        nesting--;
        release(KEY_FINISHED);
    }
    depth--;
    pop_caller();
}

/* No entry point takes more than this many words, or any float. Passing on too many does no harm. */
typedef uintptr_t word;
#define WORDS word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k
#define WRAP(name, before, after) \
    EXPORT word name(WORDS) { \
        before; \
        word result = NEXT(name)(a, b, c, d, e, f, g, h, i, j, k); \
        after; \
        return result; \
    }

/* A region's threads share the variables in the frames above it, and may pass them to the library. */
static void share_stack(void) {
    static THREAD_LOCAL uintptr_t shared_from;
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (!this_rank()->link.drain || (shared_from && shared_from <= here)) return;
    if (!shared_from) {
        pthread_attr_t attributes;
        void *lowest;
        size_t size;
        if (getpid() != syscall(SYS_gettid) || pthread_getattr_np(pthread_self(), &attributes) != 0) return;
        pthread_attr_getstack(&attributes, &lowest, &size);
        pthread_attr_destroy(&attributes);
        shared_from = (uintptr_t)lowest + size;
    }
    watch(here, shared_from);
    shared_from = here;
}

static void fork_bodies(void) {
    if (!runtime_size) dl_iterate_phdr(find_runtime, next_symbol("GOMP_parallel"));
    this_rank()->several_threads = true;
    if (!nesting) share_stack();
    release(KEY_FORKED);
}

#define REGION(name) WRAP(name, fork_bodies(), acquire(KEY_FINISHED))

REGION(GOMP_parallel)
REGION(GOMP_parallel_reductions)
REGION(GOMP_parallel_sections)
REGION(GOMP_parallel_loop_static)
REGION(GOMP_parallel_loop_dynamic)
REGION(GOMP_parallel_loop_guided)
REGION(GOMP_parallel_loop_runtime)
REGION(GOMP_parallel_loop_nonmonotonic_dynamic)
REGION(GOMP_parallel_loop_nonmonotonic_guided)
REGION(GOMP_parallel_loop_nonmonotonic_runtime)
REGION(GOMP_parallel_loop_maybe_nonmonotonic_runtime)
REGION(GOMP_teams_reg)
REGION(GOMP_taskloop)
REGION(GOMP_taskloop_ull)

enum { TASK_DEPENDS = 1 << 3 };

WRAP(GOMP_task, this_rank()->tasks_depend |= (g & TASK_DEPENDS) != 0; fork_bodies(), if (g & TASK_DEPENDS) acquire(KEY_FINISHED))
WRAP(GOMP_taskwait, , acquire(KEY_FINISHED))
WRAP(GOMP_taskwait_depend, , acquire(KEY_FINISHED))
WRAP(GOMP_taskgroup_end, , acquire(KEY_FINISHED))

/* Barriers take turns between two keys, or a slow thread would learn of what a fast one did after it. */
static uintptr_t arrive(void) {
    uintptr_t key = KEY_BARRIER + bodies[nesting].barriers++ % 2;
    release(key);
    return key;
}

#define BARRIER(name) WRAP(name, uintptr_t key = arrive(), acquire(key); acquire(KEY_FINISHED))

BARRIER(GOMP_barrier)
BARRIER(GOMP_barrier_cancel)
BARRIER(GOMP_loop_end)
BARRIER(GOMP_loop_end_cancel)
BARRIER(GOMP_sections_end)
BARRIER(GOMP_sections_end_cancel)

/* Sections that one thread runs in turn look ordered, so none takes a second until all have had their chance. */
static void await_takers(void) {
    enum { PATIENCE = 200, PAUSE_MICROSECONDS = 100 };
    unsigned team = ((int (*)(void))next_symbol("omp_get_num_threads"))();
    for (int i = 0; i < PATIENCE && __atomic_load_n(&this_rank()->section_takers, __ATOMIC_RELAXED) % team; i++) usleep(PAUSE_MICROSECONDS);
}

#define SECTIONS(name) \
    WRAP(name, bool first = !bodies[nesting].in_sections; if (!first) await_takers(), \
         __atomic_fetch_add(&this_rank()->section_takers, first, __ATOMIC_RELAXED); bodies[nesting].in_sections = (unsigned)result != 0)

SECTIONS(GOMP_sections_start)
SECTIONS(GOMP_sections2_start)
SECTIONS(GOMP_sections_next)

#define EXCLUDES(start, end, key) WRAP(start, , acquire(key)) WRAP(end, release(key), )

EXCLUDES(GOMP_critical_start, GOMP_critical_end, KEY_CRITICAL)
EXCLUDES(GOMP_critical_name_start, GOMP_critical_name_end, a)
EXCLUDES(GOMP_atomic_start, GOMP_atomic_end, KEY_CRITICAL)
EXCLUDES(GOMP_ordered_start, GOMP_ordered_end, KEY_ORDERED)
EXCLUDES(GOMP_single_copy_start, GOMP_single_copy_end, KEY_ORDERED)
EXCLUDES(GOMP_doacross_wait, GOMP_doacross_post, KEY_ORDERED)
EXCLUDES(GOMP_doacross_ull_wait, GOMP_doacross_ull_post, KEY_ORDERED)

#define LOCK(kind, suffix) \
    EXCLUDES(omp_set_##kind##suffix, omp_unset_##kind##suffix, a) \
    WRAP(omp_test_##kind##suffix, , acquire(a))

LOCK(lock, )
LOCK(nest_lock, )
LOCK(lock, _) /* Fortran's names */
LOCK(nest_lock, _)
