//go:build linux

// Writes a jump over the start of a function, as Open MPI and UCX do to see munmap.
#include "guest.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Each jumps to the address that follows it.
#if defined(__x86_64__)
static const uint8_t jump[] = {0xff, 0x25, 0, 0, 0, 0}; // jmp *0(%rip)

// The processor notices by itself. These instructions do nothing, but tell valgrind.
static void forget_old_code(char *start, char *end) {
    enum { DISCARD_TRANSLATIONS = 0x1002 };
    uint64_t request[6] = {DISCARD_TRANSLATIONS, (uint64_t)start, (uint64_t)(end - start)};
    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi; xchgq %%rbx, %%rbx" ::"a"(request) : "rdx", "cc", "memory");
}
#else
static const uint32_t jump[] = {0x58000050, 0xd61f0200}; // ldr x16, 8; br x16

static void forget_old_code(char *start, char *end) { __builtin___clear_cache(start, end); }
#endif

static void divert_in(const char *soname, const char *name, void *replacement) {
    void *library = dlopen(soname, RTLD_LAZY | RTLD_NOLOAD);
    char *start = library ? dlsym(library, name) : NULL;
    if (!start) return;
    char *page = start - (uintptr_t)start % (uintptr_t)getpagesize(), *end = start + sizeof jump + sizeof replacement;
    if (mprotect(page, (size_t)(end - page), PROT_READ | PROT_WRITE | PROT_EXEC) != 0) return;
    memcpy(start, jump, sizeof jump);
    memcpy(start + sizeof jump, &replacement, sizeof replacement);
    forget_old_code(start, end);
    mprotect(page, (size_t)(end - page), PROT_READ | PROT_EXEC);
}

void simrun_divert(const char *name, void *replacement) {
    divert_in(LIBC_SO, name, replacement);
#if !__GLIBC_PREREQ(2, 34)
    divert_in(LIBPTHREAD_SO, name, replacement); // which has copies of its own
#endif
}
