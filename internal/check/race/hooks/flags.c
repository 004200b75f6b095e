/* What the HIP runtime tells the checker. Kernels synchronize through volatile memory and atomics of their
 * own, so each such access orders threads, and counts as a wait for whatever put its value there. */
#include "race.h"

EXPORT void simrun_race_before_flag_write(const volatile void *address) {
    this_rank()->several_threads = true;
    release((uintptr_t)address);
}

EXPORT void simrun_race_flag_read(const volatile void *address, size_t size, const void *pc) {
    this_rank()->several_threads = true;
    log_flag((uintptr_t)address, size, (uintptr_t)pc);
}

THREAD_LOCAL struct kernel_memory kernel_memory;

EXPORT void simrun_race_divert(uintptr_t stacks, size_t stacks_bytes, uintptr_t locals, size_t locals_bytes) {
    kernel_memory = (struct kernel_memory){stacks, stacks_bytes, locals, locals_bytes};
}

EXPORT void simrun_race_drain(void) { drain(); }
