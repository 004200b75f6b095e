// An auditor for the dynamic linker (see rtld-audit(7)). It leads whatever asks for an MPI library to the one in its own
// folder, in spite of run paths and of scripts that set LD_LIBRARY_PATH. Preloading would force one ABI on every
// program that the rank starts, and would come before a profiling library. It is linked without the C library.
#define _GNU_SOURCE
#include <fcntl.h>
#include <link.h>
#include <linux/limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/syscall.h>

static long system_call(long number, long a, long b, long c, long d) {
#if defined(__x86_64__)
    register long r10 __asm__("r10") = d;
    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(r10) : "rcx", "r11", "memory");
    return number;
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c, x3 __asm__("x3") = d;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
    return x0;
#endif
}

// Returns the rest of the text, or NULL.
static const char *after(const char *text, const char *start) {
    while (*start && *text == *start) text++, start++;
    return *start ? NULL : text;
}

static const char *file_name(const char *path) {
    for (const char *c = path; *c; c++)
        if (*c == '/') path = c + 1;
    return path;
}

// The linker holds its lock while it asks.
static char stand_in[PATH_MAX + NAME_MAX + 1], *stand_in_name;

// This library's own path is in the list that loaded it.
__attribute__((constructor)) static void find_own_folder(int argc, char **argv, char **environment) {
    (void)argc, (void)argv;
    for (; *environment; environment++) {
        char *end = stand_in;
        for (const char *c = after(*environment, "LD_AUDIT="); c && *c && end < stand_in + PATH_MAX; c++) {
            if (after(c, "libsimrun_redirect.so")) {
                stand_in_name = end;
                return;
            }
            *end = *c;
            end = *c == ':' ? stand_in : end + 1;
        }
    }
}

// A file may be asked for by its whole version, as in libmpi.so.40.30.4.
static bool find_stand_in(const char *path) {
    static const char *const sonames[] = {SONAMES};
    for (size_t i = 0; i < sizeof sonames / sizeof *sonames; i++) {
        const char *rest = after(file_name(path), sonames[i]);
        if (!rest || (*rest && *rest != '.')) continue;
        for (size_t at = 0; (stand_in_name[at] = sonames[i][at]); at++) {}
        return system_call(SYS_faccessat, AT_FDCWD, (long)stand_in, 0, 0) == 0;
    }
    return false;
}

// A name with no version, such as libmpi.so, is a link that says which ABI is meant.
static bool find_stand_in_for_link(const char *path) {
    static char descriptor[] = "/proc/self/fd/0123456789", target[PATH_MAX];
    long fd = system_call(SYS_openat, AT_FDCWD, (long)path, O_PATH | O_CLOEXEC, 0), scale = 1;
    if (fd < 0) return false;
    char *digit = (char *)file_name(descriptor);
    while (scale * 10 <= fd) scale *= 10;
    for (; scale > 0; scale /= 10) *digit++ = (char)('0' + fd / scale % 10);
    *digit = '\0';
    long length = system_call(SYS_readlinkat, AT_FDCWD, (long)descriptor, (long)target, sizeof target - 1);
    system_call(SYS_close, fd, 0, 0, 0);
    if (length <= 0) return false;
    target[length] = '\0';
    return find_stand_in(target);
}

unsigned la_version(unsigned version) { return version; }

char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
    (void)cookie, (void)flag;
    const char *file = file_name(name);
    bool found = stand_in_name && (find_stand_in(name) || (file != name && after(file, "libmpi") && find_stand_in_for_link(name)));
    return found ? stand_in : (char *)name;
}
