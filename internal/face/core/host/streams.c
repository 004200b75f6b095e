// A rank's standard streams, and the files that it has yet to close.
#include "host.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#define STDIN OWN_VARIABLE(stdin)
#define STDOUT OWN_VARIABLE(stdout)

static __thread struct open_file {
    struct open_file *next;
    FILE *file;
} *open_files;
static __thread FILE *first_output; // the program may set stdout to a file, and close that

static struct open_file *new_entry(void) {
    struct open_file *entry = malloc(sizeof *entry);
    if (!entry) abort();
    *entry = (struct open_file){.next = open_files};
    return open_files = entry;
}

static FILE *listed(FILE *file) { return file ? new_entry()->file = file : NULL; }

static FILE *opened(FILE *file, const char *path) {
    note_opened(file ? fileno(file) : -1, path);
    return listed(file);
}

static int close_file(FILE *file) {
    struct open_file **link = &open_files;
    while (*link && (*link)->file != file) link = &(*link)->next;
    struct open_file *entry = *link;
    if (entry) *link = entry->next;
    int result = fclose(file);
    free(entry);
    return result;
}

int simrun_own_fclose(FILE *file) {
    int fd = file->_fileno;
    if (fd > STDERR_FILENO) note_closed(fd);
    if (!is_standard(fd)) return close_file(file);
    // A process may go on naming a standard stream that it has closed, and each use fails.
    int failed = fflush(file);
    setvbuf(file, NULL, _IONBF, 0);
    file->_fileno = -1;
    return simrun_own_close(fd) | failed;
}

int simrun_own_fflush(FILE *file) {
    if (file) return fflush(file);
    int result = 0;
    for (struct open_file *entry = open_files; entry; entry = entry->next) result |= fflush(entry->file);
    return result;
}

void close_streams(void) {
    simrun_own_fflush(NULL); // one may write through the descriptor of another
    while (open_files) close_file(open_files->file);
}

static int descriptor_of(const struct open_file *entry) { return entry->file->_fileno; }

static ssize_t read_stream(void *entry, char *data, size_t size) {
    fflush(first_output);
    return simrun_own_read(descriptor_of(entry), data, size);
}

static ssize_t write_stream(void *entry, const char *data, size_t size) {
    ssize_t written = simrun_own_write(descriptor_of(entry), data, size);
    return written < 0 ? 0 : written;
}

static int seek_stream(void *entry, off64_t *offset, int whence) { return (*offset = simrun_own_lseek(descriptor_of(entry), *offset, whence)) < 0 ? -1 : 0; }

void _IO_un_link(FILE *file);

static FILE *standard_stream(int fd) {
    struct open_file *entry = new_entry();
    FILE *file = fopencookie(entry, fd ? "w" : "r", (cookie_io_functions_t){read_stream, write_stream, seek_stream, NULL});
    if (!file) abort();
    _IO_un_link(file); // from the list that each fclose searches
    file->_fileno = fd;
    return entry->file = file;
}

void open_streams(void) {
    STDIN = standard_stream(STDIN_FILENO);
    setvbuf(STDOUT = first_output = standard_stream(STDOUT_FILENO), NULL, _IOLBF, 0);
    setvbuf(OWN_VARIABLE(stderr) = standard_stream(STDERR_FILENO), NULL, _IONBF, 0);
}

FILE *simrun_own_fopen(const char *path, const char *mode) {
    return names_output(path) ? standard_stream(simrun_own_open(path, O_WRONLY, 0)) : opened(fopen(own_path(path), mode), path);
}

FILE *simrun_own_tmpfile(void) { return opened(tmpfile(), NULL); }
FILE *simrun_own_fmemopen(void *memory, size_t size, const char *mode) { return listed(fmemopen(memory, size, mode)); }
FILE *simrun_own_fdopen(int fd, const char *mode) { return is_standard(fd) || is_stand_in(fd) ? standard_stream(fd) : listed(fdopen(fd, mode)); }

ALSO(fopen, fopen64);
ALSO(tmpfile, tmpfile64);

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
