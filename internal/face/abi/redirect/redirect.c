// An auditor for the dynamic linker (see rtld-audit(7)). It leads a module that is loaded late, as mpi4py
// is, to simrun's MPI in spite of its run path. Preloading would do that too, but would also force one
// ABI's symbols on every program that the rank starts. It is linked without the C library.
#define _GNU_SOURCE
#include <link.h>
#include <stdbool.h>
#include <stddef.h>

#define PREFIX "simrun-"

// These second names are on LD_LIBRARY_PATH, and on no run path.
static const char *const replacements[] = {PREFIX "libmpi.so.12", PREFIX "libmpich.so.12", PREFIX "libmpi_abi.so.1"};

static bool names_file(const char *path, const char *file) {
    for (const char *c = path; *c; c++)
        if (*c == '/') path = c + 1;
    while (*path && *path == *file) path++, file++;
    return *path == *file;
}

unsigned la_version(unsigned version) { return version; }

char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
    (void)cookie;
    for (size_t i = 0; flag == LA_SER_ORIG && i < sizeof replacements / sizeof *replacements; i++)
        if (names_file(name, replacements[i] + sizeof PREFIX - 1)) return (char *)replacements[i];
    return (char *)name;
}
