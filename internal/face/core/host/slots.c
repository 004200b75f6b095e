// Gives each rank a slot in one stretch of addresses.
#include "host.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

// The gap is wide, or a large local array would reach across it. A guard is what can be had without a mapping, since Linux 6.13.
enum { GAP = 248 << 20, GUARD = 64 << 10, INSTALL_GUARD = 102, LARGEST_STACK = 1 << 30, SPARE_MAPPINGS = 1024 };

static struct {
    char *mapped, *start;
    size_t count, stride, stack, below; // the last is what lies under the struct rank
    bool has_gaps;
} slots;

static size_t round_up(size_t size) { return (size + image.alignment - 1) / image.alignment * image.alignment; }

static size_t most_mappings(void) {
    size_t most = 65530;
    FILE *setting = fopen("/proc/sys/vm/max_map_count", "re");
    if (setting && fscanf(setting, "%zu", &most) >= 0) fclose(setting);
    return most;
}

// Returns what has gone wrong, or null.
const char *reserve_slots(size_t ranks) {
    static char problem[128];
    struct rlimit stack;
    getrlimit(RLIMIT_STACK, &stack);
    slots.count = ranks, slots.stack = round_up((stack.rlim_cur < LARGEST_STACK ? stack.rlim_cur : LARGEST_STACK) + thread_memory_size());
    slots.below = round_up(GAP) + slots.stack - RECORD;
    slots.stride = round_up(slots.below + image.size + SIMRUN_FACE_ROOM) | image.alignment; // odd, to spread the ranks over the TLB

    static size_t most;
    size_t room = (most = most ?: most_mappings()) - SPARE_MAPPINGS;
    slots.has_gaps = ranks * (image.mappings + 2) <= room;
    int protection = PROT_READ | PROT_WRITE | (image.executes_stack ? PROT_EXEC : 0);
    slots.mapped = mmap(NULL, ranks * slots.stride + image.alignment, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (slots.mapped == MAP_FAILED) return "the system refuses the address space (see ulimit -v, -d and -s, and vm.overcommit_memory)";
    slots.start = (char *)round_up((size_t)slots.mapped);
    madvise(slots.start, ranks * slots.stride, MADV_NOHUGEPAGE);
    size_t each = image.mappings + (slots.has_gaps || madvise(slots.start, GUARD, INSTALL_GUARD) != 0 ? 2 : 0);
    if (ranks * each <= room) return NULL;
    snprintf(problem, sizeof problem, "each takes %zu mappings, so the limit is %zu (sysctl vm.max_map_count is %zu)", each, room / each, most);
    return problem;
}

struct rank *fill_slot(size_t number) {
    char *slot = slots.start + number * slots.stride, *stack = slot + round_up(GAP);
    struct rank *rank = (struct rank *)(slot + slots.below);
    int failed = slots.has_gaps ? mprotect(slot, (size_t)(stack - slot), PROT_NONE) : madvise(stack - GUARD, GUARD, INSTALL_GUARD);
    uintptr_t start = (uintptr_t)slots.start, record = (uintptr_t)rank;
    rank->fiber.slot_size = slots.stride;
    rank->fiber.own_stack = (struct range){(uintptr_t)stack, record};
    rank->fiber.others[0] = (struct range){start, (uintptr_t)stack};
    rank->fiber.others[1] = (struct range){record, record + sizeof *rank};
    rank->fiber.others[2] = (struct range){(uintptr_t)slot + slots.stride, start + slots.count * slots.stride};
    return !failed && copy_modules(rank) ? rank : NULL;
}

struct rank *rank_around(const void *address) {
    size_t number = slots.count ? (size_t)((char *)address - slots.start) / slots.stride : 0;
    return number < slots.count ? (struct rank *)(slots.start + number * slots.stride + slots.below) : NULL;
}

void *face_state(struct rank *rank) { return (char *)rank + image.size; }

void clear_slots(void) {
    for (size_t number = 0; number < slots.count; number++) end_fiber(rank_around(slots.start + number * slots.stride));
    munmap(slots.mapped, slots.count * slots.stride + image.alignment);
}
