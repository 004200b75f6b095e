/* The __shared__ variables of kernels that were built with -race, and the dynamic ones of all. Each thread of the system has
 * its own. They lie far apart, so that an access past one is in no other. */
#include "runner.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

static SIMRUN_HIP_LOCAL struct shared_slot *slots;

EXPORT void *simrun_hip_place_shared(const char *name, size_t bytes) {
    struct shared_slot *slot = mmap(NULL, SLOT_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (slot == MAP_FAILED) {
        fputs("simrun: error: no memory is left for a __shared__ variable\n", stderr);
        _Exit(1);
    }
    *slot = (struct shared_slot){.start = (uintptr_t)slot + SLOT_MARGIN, .bytes = bytes, .name = (uintptr_t)name, .dynamic = !name, .next = (uintptr_t)slots};
    slots = slot;
    return (void *)slot->start;
}

EXPORT void simrun_hip_name_dynamic(const char *name) { ((struct shared_slot *)((char *)simrun_hip_dynamic_shared - SLOT_MARGIN))->name = (uintptr_t)name; }

uintptr_t shared_slots(void) { return (uintptr_t)slots; }

void unset_shared(const volatile void *start, size_t bytes) {
    for (const struct shared_slot *slot = slots; slot; slot = (const struct shared_slot *)slot->next) {
        if (slot->start != (uintptr_t)start) continue;
        for (size_t word = 0; word < (bytes + 3) / 4; word++) ((uint32_t *)slot->start)[word] = UNSET_PATTERN;
        return;
    }
}
