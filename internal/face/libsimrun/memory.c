//go:build linux

// Go's heap grows through mmap, and Go cannot go on when that fails.
#include "guest.h"

#include <errno.h>
#include <sys/mman.h>

void *__real_mmap(void *address, size_t size, int protection, int flags, int file, off_t position);

__attribute__((visibility("hidden"))) void *__wrap_mmap(void *address, size_t size, int protection, int flags, int file, off_t position) {
    void *mapped = __real_mmap(address, size, protection, flags, file, position);
    if (mapped == MAP_FAILED && (errno == ENOMEM || errno == EAGAIN))
        simrun_give_up(errno == ENOMEM ? "a rank is out of memory (see ulimit -v and -d), or has passed a huge count"
                                       : "a rank has locked more memory than it may (see ulimit -l)");
    return mapped;
}
