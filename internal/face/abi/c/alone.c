// Two ABIs have the same names, so a library that is loaded late would have its calls taken by the other ABI's face.
// The launcher has refused what it could see coming.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "face.h"

#if !FOREIGN_IS_PRIVATE

// Names the last module that needs this library's ABI, other than simrun's own.
static const char *find_user(const struct link_map *module, const char *own_path) {
    const char *user = own_path;
    size_t folder = (size_t)(strrchr(own_path, '/') - own_path);
    while ((module = module->l_prev)) {
        const char *strings = NULL;
        for (const ElfW(Dyn) *entry = module->l_ld; entry && entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == DT_STRTAB) strings = (const char *)entry->d_un.d_ptr;
        for (const ElfW(Dyn) *entry = module->l_ld; entry && entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == DT_NEEDED && strncmp(strings + entry->d_un.d_val, "libmpi", strlen("libmpi")) == 0 &&
                strncmp(module->l_name, own_path, folder) != 0 && *module->l_name)
                return module->l_name;
    }
    return user;
}

__attribute__((constructor)) static void refuse_a_second_abi(void) {
    enum { STATUS_CANNOT_START = 2 };
    static const char anchor;
    Dl_info own, first;
    struct link_map *module;
    void *function = dlsym(RTLD_DEFAULT, "PMPI_Init");
    if (!dladdr1(&anchor, &own, (void **)&module, RTLD_DL_LINKMAP) || !function || !dladdr(function, &first)) return;
    // An executable that takes the function's address holds a stub for it.
    if (first.dli_fbase == own.dli_fbase || !strstr(first.dli_fname, "libmpi")) return;
    dprintf(STDERR_FILENO, "simrun: error: %s is built for the ABI of %s, but the program has loaded %s, which has another\n"
            "  Rebuild the program with: simrun cc -abi %s (or c++, or fort)\n",
            find_user(module, own.dli_fname), FOREIGN_NAME, strrchr(first.dli_fname, '/') + 1, FOREIGN_NAME);
    _exit(STATUS_CANNOT_START);
}

#endif
