// Shows the copies to whoever asks the dynamic linker, as the unwinder of exceptions does.
#include "host.h"

#include <dlfcn.h>
#include <stddef.h>

int (*iterate_originals)(int (*)(struct dl_phdr_info *, size_t, void *), void *);

static __thread struct rank *unwound; // by Go

struct visit {
    int (*visit)(struct dl_phdr_info *, size_t, void *);
    void *argument;
    struct rank *rank;
};

static int visit_copy(struct dl_phdr_info *original, size_t size, void *argument) {
    (void)size;
    const struct visit *v = argument;
    struct dl_phdr_info copy = *original;
    copy.dlpi_addr += (uintptr_t)in_copy(v->rank, copy.dlpi_phdr) - (uintptr_t)copy.dlpi_phdr;
    copy.dlpi_phdr = in_copy(v->rank, copy.dlpi_phdr);
    return v->visit(&copy, offsetof(struct dl_phdr_info, dlpi_adds), v->argument); // without the counts, nobody keeps a cache
}

int dl_iterate_phdr(int (*visit)(struct dl_phdr_info *, size_t, void *), void *argument) {
    struct rank *rank = self ?: unwound;
    return rank ? iterate_originals(visit_copy, &(struct visit){visit, argument, rank}) : iterate_originals(visit, argument);
}

// The start of glibc's struct dl_find_object, which older headers lack.
struct found_object {
    unsigned long long flags;
    void *start, *end;
    struct link_map *module;
    void *frames;
};

static int find_object(void *address, struct found_object *found) {
    static int (*next)(void *, struct found_object *);
    if (!next) next = dlsym(RTLD_NEXT, "_dl_find_object");
    void *original = in_original(rank_around(address), address);
    if (next(original, found) != 0) return -1;
    ptrdiff_t shift = (char *)address - (char *)original;
    found->start += shift, found->end += shift, found->frames += found->frames ? shift : 0;
    return 0;
}

extern __typeof__(find_object) exported_find_object __asm__("_dl_find_object") __attribute__((alias("find_object")));

const char *find_module(const void *address, uintptr_t *bias) {
    struct found_object found;
    if (find_object((void *)address, &found) != 0) return NULL;
    *bias = found.module->l_addr + (uintptr_t)address - (uintptr_t)in_original(rank_around(address), address);
    return found.module->l_name;
}

size_t unwind(uintptr_t pc, uintptr_t sp, uintptr_t fp, struct unwound *frames, size_t room) {
    unwound = rank_around((void *)sp);
    size_t count = simrun_unwind(pc, sp, fp, frames, room);
    unwound = NULL;
    return count;
}
