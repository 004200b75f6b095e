// A rank's standard streams, and the files that it has yet to close. Go keeps the ranks' lines apart.
#include "host.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define STDIN OWN_VARIABLE(stdin)
#define STDOUT OWN_VARIABLE(stdout)

static bool is_output(int fd) { return fd == STDOUT_FILENO || fd == STDERR_FILENO; }

// A process has a pipe or nothing there, whatever simrun's own files are.
static bool is_stand_in(int fd) { return is_output(fd) || (fd == STDIN_FILENO && !self->fiber.has_input); }

ssize_t simrun_own_read(int fd, void *data, size_t size) { return is_stand_in(fd) ? 0 : read(fd, data, size); }

ssize_t simrun_own_write(int fd, const void *data, size_t size) {
    if (!is_output(fd)) return write(fd, data, size);
    simrun_enter(FIBER_WRITES, fd, NULL, (uint64_t[]){(uint64_t)data, size});
    return (ssize_t)size;
}

ssize_t simrun_own_writev(int fd, const struct iovec *parts, int count) {
    if (!is_output(fd)) return writev(fd, parts, count);
    ssize_t size = 0;
    for (int i = 0; i < count; i++) size += simrun_own_write(fd, parts[i].iov_base, parts[i].iov_len);
    return size;
}

int simrun_own_close(int fd) { return fd == STDIN_FILENO || is_output(fd) ? 0 : close(fd); }

int simrun_own_isatty(int fd) { return is_stand_in(fd) ? (errno = ENOTTY, 0) : isatty(fd); }

off_t simrun_own_lseek(int fd, off_t offset, int whence) { return is_stand_in(fd) ? (errno = ESPIPE, -1) : lseek(fd, offset, whence); }

int simrun_own_fstat(int fd, struct stat *file) {
    if (!is_stand_in(fd)) return fstat(fd, file);
    *file = (struct stat){.st_mode = S_IFIFO | S_IRUSR | S_IWUSR, .st_ino = (ino_t)fd, .st_blksize = BUFSIZ};
    return 0;
}

static __thread struct open_file {
    struct open_file *next;
    FILE *file;
} *open_files;
static __thread bool closing;

static FILE *opened(FILE *file) {
    struct open_file *entry = file ? malloc(sizeof *entry) : NULL;
    if (entry) *entry = (struct open_file){open_files, file}, open_files = entry;
    return file;
}

int simrun_own_fclose(FILE *file) {
    struct open_file **link = &open_files;
    while (*link && (*link)->file != file) link = &(*link)->next;
    struct open_file *entry = *link;
    if (entry) *link = entry->next, free(entry);
    // A process may go on naming a standard stream that it has closed.
    return entry && fileno(file) >= 0 && fileno(file) <= STDERR_FILENO && !closing ? fflush(opened(file)) : fclose(file);
}

int simrun_own_fflush(FILE *file) {
    if (file) return fflush(file);
    int result = 0;
    for (struct open_file *entry = open_files; entry; entry = entry->next) result |= fflush(entry->file);
    return result;
}

void close_streams(void) {
    for (closing = true; open_files;) simrun_own_fclose(open_files->file);
}

static ssize_t read_stream(void *fd, char *data, size_t size) {
    fflush(STDOUT);
    return simrun_own_read((int)(intptr_t)fd, data, size);
}

static ssize_t write_stream(void *fd, const char *data, size_t size) { return simrun_own_write((int)(intptr_t)fd, data, size); }

static int seek_stream(void *fd, off64_t *offset, int whence) { return (*offset = simrun_own_lseek((int)(intptr_t)fd, *offset, whence)) < 0 ? -1 : 0; }

void _IO_un_link(FILE *file);

static FILE *standard_stream(intptr_t fd) {
    FILE *file = fopencookie((void *)fd, fd ? "w" : "r", (cookie_io_functions_t){read_stream, write_stream, seek_stream, NULL});
    if (!file) abort();
    _IO_un_link(file); // from the list that each fclose searches
    file->_fileno = (int)fd;
    return opened(file);
}

void open_streams(void) {
    STDIN = standard_stream(STDIN_FILENO);
    setvbuf(STDOUT = standard_stream(STDOUT_FILENO), NULL, _IOLBF, 0);
    setvbuf(OWN_VARIABLE(stderr) = standard_stream(STDERR_FILENO), NULL, _IONBF, 0);
}

static void explain_failure(void) {
    static bool told;
    if (errno != EMFILE || __atomic_test_and_set(&told, __ATOMIC_RELAXED)) return;
    dprintf(STDERR_FILENO, "simrun: warning: a file cannot be opened, since goroutine ranks share one limit on open files (see ulimit -Hn)\n");
    errno = EMFILE;
}

FILE *simrun_own_fopen(const char *path, const char *mode) { return opened(fopen(path, mode)) ?: (explain_failure(), NULL); }

int simrun_own_open(const char *path, int flags, mode_t mode) {
    int fd = open(path, flags, mode);
    if (fd < 0) explain_failure();
    return fd;
}

FILE *simrun_own_fdopen(int fd, const char *mode) { return fd == STDIN_FILENO || is_output(fd) ? standard_stream(fd) : opened(fdopen(fd, mode)); }

ALSO(fopen, fopen64);
ALSO(open, open64);
ALSO(lseek, lseek64);
ALSO(fstat, fstat64);

// What follows only names a standard stream.
int __vfprintf_chk(FILE *file, int level, const char *format, va_list arguments);
int __isoc99_vfscanf(FILE *file, const char *format, va_list arguments);
int __isoc23_vfscanf(FILE *file, const char *format, va_list arguments) __attribute__((weak));

#define VARIADIC(name, call, ...)            \
    int simrun_own_##name(__VA_ARGS__, ...) { \
        va_list arguments;                   \
        va_start(arguments, format);         \
        int result = call;                   \
        va_end(arguments);                   \
        return result;                       \
    }

VARIADIC(printf, vfprintf(STDOUT, format, arguments), const char *format)
VARIADIC(__printf_chk, __vfprintf_chk(STDOUT, level, format, arguments), int level, const char *format)
VARIADIC(__isoc99_scanf, __isoc99_vfscanf(STDIN, format, arguments), const char *format)
VARIADIC(__isoc23_scanf, __isoc23_vfscanf(STDIN, format, arguments), const char *format)

int simrun_own_vprintf(const char *format, va_list arguments) { return vfprintf(STDOUT, format, arguments); }
int simrun_own_puts(const char *text) { return fprintf(STDOUT, "%s\n", text); }
int simrun_own_putchar(int c) { return putc(c, STDOUT); }
int simrun_own_getchar(void) { return getc(STDIN); }
void simrun_own_perror(const char *text) { fprintf(OWN_VARIABLE(stderr), "%s%s%m\n", text ?: "", text && *text ? ": " : ""); }
