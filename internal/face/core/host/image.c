// Copies the program and its libraries for a rank. The dynamic linker has bound the originals, so a copy
// only needs each pointer that leads into one of them moved along.
#include "host.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, LARGEST_COPIED = 256 << 10 };
enum { PACKED_SIZE = 35, PACKED = 36 }; // DT_RELRSZ and DT_RELR, which older headers lack
#define PAGE_START(address) ((address) & ~(uintptr_t)(PAGE - 1))
#define PAGE_END(address) PAGE_START((address) + PAGE - 1)

// These keep nothing for a rank but in its thread's memory, or what they keep is replaced, or internal/toolchain has refused it.
static const char *const shared_libraries[] = {
    "linux-vdso.so*", "*/ld-linux*", "*/libc.so*", "*/libm.so*", "*/libmvec.so*", "*/libdl.so*", "*/librt.so*", "*/libpthread.so*",
    "*/libgcc_s.so*", "*/libsimrun_heap.so*", "*/lib/hosted/*",
};

// A rank's CPU time is counted from its start if it can ask for it. The runtimes import these whether it does or not.
static const char *const cpu_clocks[] = {"clock", "clock_gettime", "getrusage", "_gfortran_cpu_time*", "_gfortran_[de]time*", "_gfortran_second*", "_gfortran_mclock*"};
static const char *const runtimes[] = {"*/libgfortran.so*", "*/libstdc++.so*", "*/libsimrun_*", "*/libmpi_abi.so*"};

static bool matches(const char *name, const char *const *patterns, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], name, 0) == 0) return true;
    return false;
}

static void *const own_variables[] = {&stdin, &stdout, &stderr, &environ, &optarg, &optind, &opterr, &optopt};
_Static_assert(sizeof own_variables == sizeof self->variables, "each needs a word");

static struct module {
    struct dl_phdr_info loaded;
    uintptr_t start, end, offset; // the last is the copy's, from the struct rank
    uintptr_t dynamic[PACKED + 1];
    const Elf64_Dyn *tags;
    const Elf64_Phdr *thread_locals;
    ptrdiff_t thread_offset;
    int file;
} *modules;
static size_t module_count, *order, ordered;

// A patch sets one word of a copy. Offsets are from the struct rank.
static struct patch {
    uintptr_t offset, value;
    bool relative;
} *patches;
static size_t patch_count;

struct image image = {.size = RECORD, .alignment = PAGE};

#define EACH_MODULE(m) for (struct module *m = modules; m < modules + module_count; m++)
#define EACH_HEADER(h, m) for (const Elf64_Phdr *h = m->loaded.dlpi_phdr; h < m->loaded.dlpi_phdr + m->loaded.dlpi_phnum; h++)

static const void *table(const struct module *m, int tag) { // the dynamic linker has moved some addresses and not others
    return (const void *)(m->dynamic[tag] + (m->dynamic[tag] < m->start ? m->loaded.dlpi_addr : 0));
}

static void read_tags(struct module *m, Elf64_Dyn *tag) {
    for (m->tags = tag; tag->d_tag != DT_NULL; tag++) {
        if (tag->d_tag <= PACKED) m->dynamic[tag->d_tag] = tag->d_un.d_val;
        if (tag->d_tag == DT_INIT_ARRAYSZ && mprotect((void *)PAGE_START((uintptr_t)tag), PAGE, PROT_READ | PROT_WRITE) == 0)
            tag->d_un.d_val = 0; // so that no constructor runs in the original
    }
}

static int add_module(struct dl_phdr_info *loaded, size_t size, void *unused) {
    (void)size, (void)unused;
    if (matches(loaded->dlpi_name, shared_libraries, LENGTH(shared_libraries))) return 0;
    modules = realloc(modules, ++module_count * sizeof *modules);
    struct module *m = &modules[module_count - 1];
    *m = (struct module){.loaded = *loaded, .start = loaded->dlpi_addr, .thread_offset = (char *)loaded->dlpi_tls_data - thread_pointer()};
    EACH_HEADER(h, m) {
        if (h->p_type == PT_DYNAMIC) read_tags(m, (Elf64_Dyn *)(m->start + h->p_vaddr));
        if (h->p_type == PT_TLS) m->thread_locals = h;
        if (h->p_type == PT_GNU_STACK && h->p_flags & PF_X) image.executes_stack = true;
        if (h->p_type != PT_LOAD) continue;
        m->end = PAGE_END(m->start + h->p_vaddr + h->p_memsz);
        if (h->p_align > image.alignment) image.alignment = h->p_align;
    }
    m->offset = image.size + (m->start - (image.size - RECORD)) % image.alignment;
    image.size = m->offset + m->end - m->start;
    return 0;
}

// It must come before any other constructor.
void survey_modules(void) { iterate_originals(add_module, NULL); }

void *in_copy(const struct rank *rank, const void *address) {
    EACH_MODULE(m) if ((uintptr_t)address - m->start < m->end - m->start) return (char *)rank + m->offset + ((uintptr_t)address - m->start);
    for (size_t i = 0; i < LENGTH(own_variables); i++)
        if (address == own_variables[i]) return (void *)&rank->variables[i];
    return (void *)address;
}

void *in_original(const struct rank *rank, const void *address) {
    uintptr_t offset = (uintptr_t)address - (uintptr_t)rank;
    EACH_MODULE(m) if (rank && offset - m->offset < m->end - m->start) return (void *)(m->start + offset - m->offset);
    return (void *)address;
}

static void add_patch(uintptr_t at, const char *symbol) {
    static const struct rank origin;
    char *value, name[64];
    memcpy(&value, (void *)at, sizeof value);
    char *moved = in_copy(&origin, value);
    bool relative = moved != value;
    if (*symbol && !relative && snprintf(name, sizeof name, "simrun_own_%s", symbol) < (int)sizeof name) value = dlsym(RTLD_DEFAULT, name) ?: value;
    if (patch_count % PAGE == 0) patches = realloc(patches, (patch_count + PAGE) * sizeof *patches);
    uintptr_t base = (uintptr_t)&origin;
    patches[patch_count++] = (struct patch){(uintptr_t)in_copy(&origin, (void *)at) - base, relative ? (uintptr_t)moved - base : (uintptr_t)value, relative};
}

static void add_relocations(const struct module *m, int tag, int size_tag) {
    const Elf64_Rela *first = table(m, tag);
    bool is_users = !matches(m->loaded.dlpi_name, runtimes, LENGTH(runtimes));
    for (const Elf64_Rela *r = first; r < first + m->dynamic[size_tag] / sizeof *r; r++) {
        const Elf64_Sym *symbol = (const Elf64_Sym *)table(m, DT_SYMTAB) + ELF64_R_SYM(r->r_info);
        const char *name = (const char *)table(m, DT_STRTAB) + symbol->st_name;
        uintptr_t at = m->start + r->r_offset, type = ELF64_R_TYPE(r->r_info);
        if (type == R_X86_64_COPY || type == R_X86_64_TLSDESC) {
            for (uintptr_t word = at & ~7ul; word < at + (type == R_X86_64_COPY ? symbol->st_size : 16); word += 8) add_patch(word, "");
        } else if (type != R_X86_64_NONE) {
            add_patch(at, name);
        }
        if (is_users && matches(name, cpu_clocks, LENGTH(cpu_clocks))) image.reads_cpu_time = true;
        if (is_users && (!strcmp(name, "environ") || !strcmp(name, "__environ"))) image.reads_environ = true;
    }
}

// An even entry is an address, and an odd one has a bit for each of the next 63 words.
static void add_packed_relocations(const struct module *m) {
    const uint64_t *entries = table(m, PACKED);
    for (uintptr_t i = 0, at = 0; i < m->dynamic[PACKED_SIZE] / 8; i++) {
        if (entries[i] % 2 == 0) add_patch(at = m->start + entries[i], "");
        for (int bit = 1; entries[i] % 2 && bit < 64; bit++)
            if (at += 8, entries[i] >> bit & 1) add_patch(at, "");
    }
}

// A module's constructors run after those of the libraries that it needs.
static void put_in_order(struct module *m) {
    const Elf64_Dyn *tag = m->tags;
    if (!tag) return;
    for (m->tags = NULL; tag->d_tag != DT_NULL; tag++)
        EACH_MODULE(other)
            if (tag->d_tag == DT_NEEDED && !strcmp(basename(other->loaded.dlpi_name), basename((const char *)table(m, DT_STRTAB) + tag->d_un.d_val)))
                put_in_order(other);
    order[ordered++] = (size_t)(m - modules);
}

// Large data is mapped, so that ranks share what they only read.
static bool is_mapped(const Elf64_Phdr *h) { return !(h->p_flags & PF_W) || h->p_filesz > LARGEST_COPIED; }

// Text and constants that follow each other take one mapping.
static const Elf64_Phdr *last_of_mapping(const Elf64_Phdr *h) {
    while (h[1].p_type == PT_LOAD && !((h->p_flags | h[1].p_flags) & PF_W) && h[1].p_vaddr - h[1].p_offset == h->p_vaddr - h->p_offset) h++;
    return h;
}

bool plan_copies(void) {
    order = calloc(module_count, sizeof *order);
    for (struct module *m = modules + module_count; m-- > modules;) {
        if ((m->file = open(m == modules ? "/proc/self/exe" : m->loaded.dlpi_name, O_RDONLY | O_CLOEXEC)) < 0) return false;
        add_relocations(m, DT_RELA, DT_RELASZ);
        add_relocations(m, DT_JMPREL, DT_PLTRELSZ);
        add_packed_relocations(m);
        put_in_order(m);
        EACH_HEADER(h, m) if (h->p_type == PT_LOAD && is_mapped(h)) image.mappings++, h = last_of_mapping(h);
        image.mappings += strstr(m->loaded.dlpi_name, "/libsimrun_shmem.so") ? 3 : 1; // which moves the program's variables
    }
    return true;
}

bool copy_modules(struct rank *rank) {
    EACH_MODULE(m) EACH_HEADER(h, m) {
        if (h->p_type != PT_LOAD) continue;
        uintptr_t base = (uintptr_t)rank + m->offset, start = PAGE_START(base + h->p_vaddr), position = PAGE_START(h->p_offset);
        if (!is_mapped(h)) {
            memcpy((void *)(base + h->p_vaddr), (void *)(m->start + h->p_vaddr), h->p_filesz);
            continue;
        }
        h = last_of_mapping(h);
        uintptr_t end = base + h->p_vaddr + h->p_filesz;
        int protection = PROT_READ | (h->p_flags & PF_W ? PROT_WRITE : PROT_EXEC);
        if (mmap((void *)start, end - start, protection, MAP_PRIVATE | MAP_FIXED, m->file, (off_t)position) == MAP_FAILED) return false;
        if (h->p_flags & PF_W) memset((void *)end, 0, PAGE_END(end) - end);
    }
    for (const struct patch *p = patches; p < patches + patch_count; p++)
        memcpy((char *)rank + p->offset, &(uintptr_t){p->value + (p->relative ? (uintptr_t)rank : 0)}, sizeof p->value);
    return true;
}

typedef void constructor(int argc, char **argv, char **environment);

static void destroy_modules(void *unused) {
    (void)unused;
    for (size_t i = module_count; i-- > 0;) {
        const struct module *m = &modules[order[i]];
        void (**destructors)(void) = in_copy(self, table(m, DT_FINI_ARRAY));
        for (size_t n = m->dynamic[DT_FINI_ARRAYSZ] / sizeof *destructors; n-- > 0;) destructors[n]();
        if (m->dynamic[DT_FINI]) ((void (*)(void))in_copy(self, table(m, DT_FINI)))();
    }
}

void construct_modules(int argc, char **argv, char **environment) {
    EACH_MODULE(m) if (m->thread_locals)
        memcpy(thread_pointer() + m->thread_offset, in_copy(self, (void *)(m->start + m->thread_locals->p_vaddr)), m->thread_locals->p_filesz);
    for (size_t i = 0; i < module_count; i++) {
        const struct module *m = &modules[order[i]];
        constructor **constructors = in_copy(self, table(m, DT_INIT_ARRAY));
        if (m == modules) simrun_own___cxa_atexit(destroy_modules, NULL, NULL);
        if (m->dynamic[DT_INIT]) ((constructor *)in_copy(self, table(m, DT_INIT)))(argc, argv, environment);
        for (size_t n = 0; n < m->dynamic[DT_INIT_ARRAYSZ] / sizeof *constructors; n++) constructors[n](argc, argv, environment);
    }
}
