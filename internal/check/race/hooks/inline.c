/* What the hooks that inline_hooks.s puts into a program rely on. */
#include "race.h"

_Static_assert(offsetof(struct rank, link.filter) == 16 && GRANULE_BITS == 10 && FILTER_SIZE == 0x100000, "the filter has changed");
_Static_assert(sizeof(struct event) == 32 && offsetof(struct event, start) == 16 && offsetof(struct event, end) == 24, "events have changed");
_Static_assert(EVENT_LOAD == 0 && EVENT_STORE == 1 && offsetof(struct shadow_stack, hash) == 8, "accesses have changed");
_Static_assert(OPEN_RANGES == 64 && offsetof(struct thread, open) == 16 && offsetof(struct thread, hashes) == 2064, "threads have changed");

static struct thread idle; /* no range is open */

EXPORT THREAD_LOCAL struct thread *simrun_race_thread = &idle;

void set_self(struct thread *t) { self = t, simrun_race_thread = t ? t : &idle; }

EXPORT void simrun_race_access(uintptr_t address, size_t size, unsigned kind, unsigned slot) {
    if (in_checked_kernel) log_in_kernel(address, size, kind, CALLER);
    else log_in_slot(address, size, kind, CALLER, slot);
}
