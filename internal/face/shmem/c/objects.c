// Finds a symmetric object in the table that Go publishes, and may be changing.
#include "shared.h"

__thread struct thread simrun_shmem_thread;

void simrun_shmem_find_object(uintptr_t address) {
    uint64_t version = PEEK(this_rank()->objects.version);
    size_t count = PEEK(this_rank()->objects.count), first = 0;
    if (!count) return;
    const struct object *objects = this_rank()->objects.objects;
    for (size_t half; (half = count / 2) > 0; count -= half) {
        if (objects[first + half].start <= address) first += half;
    }
    struct object found = objects[first];
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    if (!found.stride || version % 2 != 0 || version != PEEK(this_rank()->objects.version)) return;
    simrun_shmem_thread.object = found;
    simrun_shmem_thread.version = version;
}
