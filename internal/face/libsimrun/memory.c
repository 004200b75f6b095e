//go:build linux

// Go's heap grows through mmap, and Go cannot go on when that fails.
#include "guest.h"

#include <errno.h>
#include <sys/mman.h>

struct claims simrun_claims;

void simrun_claim(struct claim claim) {
    uint64_t index = __atomic_fetch_add(&simrun_claims.count, 1, __ATOMIC_SEQ_CST);
    if (index < sizeof simrun_claims.list / sizeof claim) simrun_claims.list[index] = claim;
}

int __real_munmap(void *address, size_t size);

__attribute__((visibility("hidden"))) int __wrap_munmap(void *address, size_t size) {
    simrun_claim((struct claim){.start = (uintptr_t)address, .end = (uintptr_t)address + size, .undone = true});
    return __real_munmap(address, size);
}

void *__real_mmap(void *address, size_t size, int protection, int flags, int file, off_t position);

__attribute__((visibility("hidden"))) void *__wrap_mmap(void *address, size_t size, int protection, int flags, int file, off_t position) {
    void *mapped = __real_mmap(address, size, protection, flags, file, position);
    if (mapped == MAP_FAILED && (errno == ENOMEM || errno == EAGAIN))
        simrun_give_up(errno == ENOMEM ? "a rank is out of memory (see ulimit -v and -d), or has passed a huge count"
                                       : "a rank has locked more memory than it may (see ulimit -l)");
    if (mapped != MAP_FAILED && !(flags & MAP_FIXED)) simrun_claim((struct claim){.start = (uintptr_t)mapped, .end = (uintptr_t)mapped + size});
    return mapped;
}
