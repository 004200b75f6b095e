/* What the threads of a kernel that was built with -race do, for Go's checker. The log goes to Go whenever step returns. */
#define _GNU_SOURCE
#include "runner.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

void simrun_race_divert(uintptr_t stacks, size_t stacks_bytes, uintptr_t locals, size_t locals_bytes) __attribute__((weak));

/* A load may be the second half of a struct's copy, whose store is complete only after it. So loads have more room. */
enum { FULL_FOR_LOADS = FULL_LOG + 8, DEEPEST_PATH = 30, UNNUMBERED = 1 << 16 };

static inline bool is_pattern(uint32_t word) { return word == UNSET_PATTERN || word == HEAP_PATTERN; }

static inline uint64_t peek(uintptr_t address, size_t size) {
    uint64_t value = 0;
    if (size >= 8) memcpy(&value, (void *)address, 8);
    else memcpy(&value, (void *)(address & ~(uintptr_t)3), 4);
    return value;
}

static inline bool holds_pattern(uint64_t value, size_t size) { return is_pattern((uint32_t)value) && (size < 8 || is_pattern(value >> 32)); }

static inline struct action *append(struct runner *r, unsigned act, unsigned marks, uintptr_t address, size_t size, uint64_t where) {
    struct action *a = &r->exchange.actions[r->exchange.logged++];
    *a = (struct action){.address = address, .where = where, .size = size, .thread = r->log.thread, .act = act, .marks = marks};
    return a;
}

static inline void begin_store(struct runner *r, struct action *a, uintptr_t address, size_t size, bool is_run) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (size > 8 && a) memcpy(r->log.overwritten, (void *)address, size);
    r->log.last_store = (struct last_store){address, size, peek(address, size), a, r->log.thread, is_run};
}

/* A hook comes before its store, so what that has written is seen at the next. */
static inline void settle_store(struct runner *r) {
    struct last_store *s = &r->log.last_store;
    if (!s->address) return;
    uint64_t value = peek(s->address, s->size);
    bool unset = holds_pattern(value, s->size) && !s->is_run;
    if (!s->action && unset) append(r, ACT_KEEP_UNSET, 0, 0, 0, 0)->thread = s->thread;
    if (s->action) s->action->marks |= (unset ? MARK_UNSET : 0) | (value == s->before && (s->size <= 8 || !memcmp(r->log.overwritten, (void *)s->address, s->size)) ? MARK_SILENT : 0);
    s->address = 0;
}

void settle_log(struct runner *r) {
    settle_store(r);
    const struct action *expected = &r->log.expected;
    if (r->event == EVENT_SIGNAL && r->exchange.address - expected->address < expected->size)
        append(r, ACT_ATOMIC_LOAD, 0, expected->address, expected->size, expected->where);
}

__attribute__((noinline)) void make_room(struct runner *r) {
    settle_store(r);
    if (r->exchange.logged >= FULL_LOG) report(r, EVENT_DRAIN, NULL);
}

static inline bool is_own(const struct runner *r, uintptr_t address) {
    return address - (uintptr_t)r->stacks < r->stacks_bytes || address - r->log.locals < r->log.locals_bytes || !r->log.path;
}

static inline uint64_t where(const struct runner *r, const void *pc) { return (uintptr_t)pc | (uint64_t)r->log.path << PATH_SHIFT; }

void expect_checked_access(struct runner *r, const void *address, size_t size, const void *pc) {
    r->log.expected = (struct action){.address = (uintptr_t)address, .size = size, .where = where(r, pc)};
}

/* Each access is logged before its memory is looked at, so that Go can explain a fault. */
static inline void log_read(struct runner *r, unsigned act, unsigned marks, uintptr_t address, size_t size, const void *pc) {
    struct action *a = append(r, act, marks, address, size, where(r, pc));
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (holds_pattern(peek(address, size), size)) a->marks |= MARK_UNSET;
}

__attribute__((noinline)) static void log_load_in_new_room(struct runner *r, uintptr_t address, size_t size, const void *pc) {
    make_room(r);
    log_read(r, ACT_LOAD, 0, address, size, pc);
}

/* The hook has left out loads from the stacks, and from variables such as threadIdx. */
EXPORT void simrun_hip_log_load(uintptr_t address, size_t size, const void *pc) {
    struct runner *r = running;
    if (!r->log.path) return;
    if (__builtin_expect(r->exchange.logged >= FULL_FOR_LOADS, 0)) log_load_in_new_room(r, address, size, pc);
    else log_read(r, ACT_LOAD, 0, address, size, pc);
}

EXPORT void simrun_hip_log_store(uintptr_t address, size_t size, const void *pc) {
    struct runner *r = running;
    settle_store(r);
    if (r->exchange.logged >= FULL_LOG) report(r, EVENT_DRAIN, NULL);
    begin_store(r, is_own(r, address) ? NULL : append(r, ACT_STORE, 0, address, size, where(r, pc)), address, size, false);
}

/* A run of bytes is only ever copied, so it may be unset. */
EXPORT void simrun_hip_log_bytes(uintptr_t address, size_t size, bool writes, const void *pc) {
    struct runner *r = running;
    if (size == 0 || is_own(r, address)) return;
    if (writes || r->exchange.logged >= FULL_FOR_LOADS) make_room(r);
    struct action *a = append(r, writes ? ACT_STORE : ACT_LOAD, 0, address, size < UINT32_MAX ? size : UINT32_MAX, where(r, pc));
    if (writes && size <= sizeof r->log.overwritten && (size >= 8 || address % 4 + size <= 4)) begin_store(r, a, address, size, true);
}

static unsigned marks_of(const struct runner *r, const volatile void *address, unsigned scope) {
    return scope | (is_private(r, address) ? 0 : MARK_OVERHEARD);
}

void log_strong_read(struct runner *r, unsigned act, unsigned marks, const volatile void *address, size_t size, const void *pc) {
    if (is_own(r, (uintptr_t)address)) return;
    make_room(r);
    marks = marks_of(r, address, marks);
    r->block->communicates |= !!(marks & MARK_OVERHEARD);
    log_read(r, act, marks, (uintptr_t)address, size, pc);
}

/* Another thread of the system may act on the write at once. It must then find all that came before already checked. */
void log_strong_write(struct runner *r, unsigned act, unsigned marks, bool reads, const volatile void *address, size_t size, const void *pc) {
    if (is_own(r, (uintptr_t)address)) return;
    make_room(r);
    if (r->block->communicates || !reads) marks = marks_of(r, address, marks);
    if (reads) log_read(r, act, marks, (uintptr_t)address, size, pc);
    else append(r, act, marks, (uintptr_t)address, size, where(r, pc));
    if (marks & MARK_OVERHEARD) report(r, EVENT_DRAIN, NULL);
}

void log_heard(struct runner *r, unsigned scope, const volatile void *address, size_t size) {
    if (is_own(r, (uintptr_t)address)) return;
    if (r->exchange.logged >= FULL_FOR_LOADS) make_room(r);
    append(r, ACT_HEAR, marks_of(r, address, scope), (uintptr_t)address, size, 0);
}

/* A thread learns nothing from an atomic whose result it throws away. */
EXPORT void simrun_hip_result_unused(void) {
    struct runner *r = checked_runner();
    if (!r || r->exchange.logged == 0) return;
    const struct action *last = &r->exchange.actions[r->exchange.logged - 1];
    if (last->act == ACT_HEAR && last->thread == r->log.thread) r->exchange.logged--;
}

void log_fence(struct runner *r, unsigned scope) {
    make_room(r);
    r->block->communicates |= scope >= SCOPE_DEVICE;
    append(r, ACT_FENCE, scope, 0, 0, 0)->thread = (uint16_t)current_thread();
}

void log_meeting(struct runner *r, unsigned act, unsigned first_thread, uint64_t lanes) {
    settle_store(r);
    append(r, act, 0, 0, 0, lanes)->thread = (uint16_t)first_thread;
}

/* The heap's hooks call these for every block. */
EXPORT void simrun_hip_allocated(void *block, size_t size) {
    struct runner *r = checked_runner();
    if (!r || !r->log.path || size == 0) return;
    make_room(r);
    append(r, ACT_ALLOCATE, 0, (uintptr_t)block, 0, size);
}

EXPORT void simrun_hip_freeing(void *block) {
    struct runner *r = checked_runner();
    if (!r || !r->log.path) return;
    make_room(r);
    append(r, ACT_FREE, 0, (uintptr_t)block, 0, 0);
}

/* A path is the callers that a thread is in, as a number. Past those that have one, they are only counted. */
static struct call_path paths[CALL_PATHS];
static bool paths_lock;

static inline unsigned home_of(unsigned outer, uintptr_t caller) { return (caller + 61 * outer) % CALL_PATHS; }

__attribute__((noinline)) static void enter_new_path(unsigned *path, uintptr_t caller) {
    enum { NEIGHBOURS = 16, APART = 1021 };
    unsigned outer = *path;
    for (unsigned i = 0; i < NEIGHBOURS && outer < UNNUMBERED && paths[outer].depth < DEEPEST_PATH; i++) {
        struct call_path *p = &paths[(home_of(outer, caller) + i * APART) % CALL_PATHS];
        if (p <= &paths[FIRST_PATH]) continue;
        if (!__atomic_load_n(&p->caller, __ATOMIC_ACQUIRE)) {
            lock_unseen(&paths_lock);
            if (!p->caller) p->outer = outer, p->depth = paths[outer].depth + 1, __atomic_store_n(&p->caller, caller, __ATOMIC_RELEASE);
            unlock_unseen(&paths_lock);
        }
        if (p->caller == caller && p->outer == outer) {
            *path = (unsigned)(p - paths);
            return;
        }
    }
    *path += UNNUMBERED;
}

EXPORT void simrun_hip_enter_function(uintptr_t caller) {
    struct log *log = &running->log;
    unsigned home = home_of(log->path, caller);
    if (!log->path) log->path = FIRST_PATH, log->thread = current_thread();
    else if (__atomic_load_n(&paths[home].caller, __ATOMIC_ACQUIRE) == caller && paths[home].outer == log->path) log->path = home;
    else enter_new_path(&log->path, caller);
}

EXPORT void simrun_hip_leave_function(void) {
    unsigned *path = &running->log.path;
    *path = *path >= UNNUMBERED ? *path - UNNUMBERED : paths[*path].outer;
}

struct search {
    uintptr_t address;
    struct module_part *found;
};

static int find_part(struct dl_phdr_info *module, size_t size, void *argument) {
    (void)size;
    struct search *s = argument;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &module->dlpi_phdr[i];
        uintptr_t start = part->p_type == PT_TLS ? (uintptr_t)module->dlpi_tls_data : module->dlpi_addr + part->p_vaddr;
        if ((part->p_type == PT_LOAD || (part->p_type == PT_TLS && start)) && s->address - start < part->p_memsz) {
            *s->found = (struct module_part){start, part->p_memsz, part->p_type == PT_LOAD && part->p_flags & PF_W};
            return 1;
        }
    }
    return 0;
}

uintptr_t find_module_part(uintptr_t address, struct module_part *found) { return (uintptr_t)dl_iterate_phdr(find_part, &(struct search){address, found}); }

static SIMRUN_HIP_LOCAL uintptr_t locals_start, locals_end;

/* The thread-local variables of all that was loaded at the start lie side by side. */
static int add_locals(struct dl_phdr_info *module, size_t size, void *unused) {
    (void)size, (void)unused;
    enum { NEAR = 64 << 10 };
    uintptr_t start = (uintptr_t)module->dlpi_tls_data;
    for (int i = 0; start && i < module->dlpi_phnum; i++) {
        uintptr_t end = start + module->dlpi_phdr[i].p_memsz;
        if (module->dlpi_phdr[i].p_type != PT_TLS || start > locals_end + NEAR || end + NEAR < locals_start) continue;
        if (start < locals_start) locals_start = start;
        if (end > locals_end) locals_end = end;
    }
    return 0;
}

bool open_log(struct runner *r) {
    if (!locals_start) {
        locals_start = locals_end = (uintptr_t)&locals_start;
        dl_iterate_phdr(add_locals, NULL);
    }
    r->log = (struct log){.locals = locals_start, .locals_bytes = locals_end - locals_start};
    r->exchange.paths = paths;
    if (!r->exchange.actions) r->exchange.actions = malloc(LOG_ROOM * sizeof(struct action));
    return r->exchange.actions;
}

void divert_hooks(const struct runner *to) {
    if (to) simrun_race_divert((uintptr_t)to->stacks, to->stacks_bytes, to->log.locals, to->log.locals_bytes);
    else simrun_race_divert(0, 0, 0, 0);
}
