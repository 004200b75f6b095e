// A rank's three standard descriptors. Go keeps the ranks' lines apart.
#include "host.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum { STANDARD = 3, CLOSED = -1 };

// A process has nothing or a pipe there, whatever simrun's own files are. These answer every call but a write,
// and are what a rank gets that opens its output by name.
static int stand_ins[STANDARD];

// Once the rank has closed one, this is CLOSED, and then the next file that it opens.
static __thread int successors[STANDARD];

bool open_stand_ins(void) {
    for (int fd = STDOUT_FILENO, ends[2]; fd < STANDARD; fd++) {
        if (pipe2(ends, O_CLOEXEC) != 0) return false;
        close(ends[0]), stand_ins[fd] = ends[1];
    }
    return (stand_ins[STDIN_FILENO] = open("/dev/null", O_RDONLY | O_CLOEXEC)) >= 0;
}

bool is_standard(int fd) { return (unsigned)fd < STANDARD; }

bool is_stand_in(int fd) { return fd == stand_ins[STDOUT_FILENO] || fd == stand_ins[STDERR_FILENO]; }

static int actual(int fd) {
    if (!is_standard(fd)) return fd;
    return successors[fd] ?: fd == STDIN_FILENO && self && self->fiber.has_input ? fd : stand_ins[fd];
}

ssize_t simrun_own_read(int fd, void *data, size_t size) { return read(actual(fd), data, size); }
int simrun_own_isatty(int fd) { return isatty(actual(fd)); }
off_t simrun_own_lseek(int fd, off_t offset, int whence) { return lseek(actual(fd), offset, whence); }
int simrun_own_fstat(int fd, struct stat *file) { return fstat(actual(fd), file); }
int simrun_own_ioctl(int fd, unsigned long request, void *argument) { return ioctl(actual(fd), request, argument); } // for cin
int simrun_own_fsync(int fd) { return fsync(actual(fd)); }
int simrun_own_ftruncate(int fd, off_t size) { return ftruncate(actual(fd), size); }

ssize_t simrun_own_write(int fd, const void *data, size_t size) {
    if (!is_stand_in(fd = actual(fd))) return write(fd, data, size);
    simrun_enter(FIBER_WRITES, fd == stand_ins[STDOUT_FILENO] ? STDOUT_FILENO : STDERR_FILENO, NULL, (uint64_t[]){(uint64_t)data, size});
    return (ssize_t)size;
}

ssize_t simrun_own_writev(int fd, const struct iovec *parts, int count) {
    if (!is_stand_in(fd = actual(fd))) return writev(fd, parts, count);
    ssize_t size = 0;
    for (int i = 0; i < count; i++) size += simrun_own_write(fd, parts[i].iov_base, parts[i].iov_len);
    return size;
}

void note_closed(int fd) {
    for (int i = 0; i < STANDARD; i++)
        if (successors[i] == fd) successors[i] = CLOSED;
}

int simrun_own_close(int fd) {
    if (is_standard(fd) && !successors[fd]) return successors[fd] = CLOSED, 0;
    note_closed(fd = actual(fd));
    return is_stand_in(fd) ? 0 : close(fd);
}

// internal/toolchain has looked for the names of a process's own files in the program, but not in what it reads or puts together.
static int named_descriptor(const char *path) {
    const char *const names[STANDARD][3] = {
        {"/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"}, {"/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"}, {"/dev/stderr", "/dev/fd/2", "/proc/self/fd/2"},
    };
    for (int fd = 0; path && fd < STANDARD; fd++)
        for (size_t i = 0; i < LENGTH(*names); i++)
            if (!strcmp(path, names[fd][i])) return actual(fd);
    return CLOSED;
}

bool names_output(const char *path) { return is_stand_in(named_descriptor(path)); }

const char *own_path(const char *path) { return named_descriptor(path) == stand_ins[STDIN_FILENO] ? "/dev/null" : path; }

static bool describes_process(const char *path) { return path && fnmatch("/proc/self/*", path, FNM_PATHNAME) == 0 && strcmp(path, "/proc/self/exe") != 0; }

int note_opened(int fd, const char *path) {
    static bool told_limit, told_path;
    int error = errno;
    if (fd < 0 && error == EMFILE && !__atomic_test_and_set(&told_limit, __ATOMIC_RELAXED))
        dprintf(STDERR_FILENO, "simrun: warning: a file cannot be opened, since goroutine ranks share one limit on open files (see ulimit -Hn)\n");
    if (fd >= 0 && describes_process(path) && !__atomic_test_and_set(&told_path, __ATOMIC_RELAXED))
        dprintf(STDERR_FILENO, "simrun: warning: a rank opens %s, which goroutine ranks share; pass -mode process\n", path);
    errno = error;
    for (int i = 0; fd >= 0 && i < STANDARD; i++)
        if (successors[i] == CLOSED) return successors[i] = fd;
    return fd;
}

int simrun_own_openat(int folder, const char *path, int flags, mode_t mode) {
    return note_opened(names_output(path) ? named_descriptor(path) : openat(folder, own_path(path), flags, mode), path);
}

int simrun_own_open(const char *path, int flags, mode_t mode) { return simrun_own_openat(AT_FDCWD, path, flags, mode); }
int simrun_own_creat(const char *path, mode_t mode) { return simrun_own_open(path, O_CREAT | O_WRONLY | O_TRUNC, mode); }
int simrun_own___open_2(const char *path, int flags) { return simrun_own_open(path, flags, 0); }

ALSO(open, open64);
ALSO(openat, openat64);
ALSO(creat, creat64);
ALSO(__open_2, __open64_2);
ALSO(lseek, lseek64);
ALSO(fstat, fstat64);
ALSO(ftruncate, ftruncate64);
