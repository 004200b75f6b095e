// Fortran's strings have no terminator, and are padded with blanks.
#include "call.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static size_t without_trailing_blanks(const char *text, size_t length) {
    while (length > 0 && text[length - 1] == ' ') length--;
    return length;
}

static char *terminated(const char *text, size_t length) {
    length = without_trailing_blanks(text, length);
    char *copy = memcpy(f_allocate(length + 1), text, length);
    copy[length] = '\0';
    return copy;
}

static char *stripped(const char *text, size_t length) {
    while (length > 0 && *text == ' ') text++, length--;
    return terminated(text, length);
}

static void free_string(struct call *c, struct task *t) {
    (void)c;
    free(t->temporary);
}

char *f_string(struct call *c, const char *text, size_t length) {
    return f_later(c, (struct task){free_string, .temporary = stripped(text, length)})->temporary;
}

char *f_name(struct call *c, const char *text, size_t length) {
    return f_later(c, (struct task){free_string, .temporary = terminated(text, length)})->temporary;
}

// A string that C has not written has no terminator, and leaves Fortran's as it was.
static void pad_string(struct call *c, struct task *t) {
    ptrdiff_t length = strnlen(t->temporary, t->capacity);
    if (length < t->capacity) {
        memset(t->place, ' ', t->length);
        memcpy(t->place, t->temporary, length < t->length ? length : t->length);
    }
    free_string(c, t);
}

char *f_string_out(struct call *c, char *text, size_t length, size_t capacity) {
    char *room = memset(f_allocate(capacity), ' ', capacity);
    f_later(c, (struct task){pad_string, .place = text, .temporary = room, .length = length, .capacity = capacity});
    return room;
}

static void uncount_terminator(struct call *c, struct task *t) {
    (void)c;
    int length = *(int *)&t->length;
    *(int *)t->place = length > 0 ? length - 1 : length;
}

// C counts the terminator in both directions.
int *f_string_length(struct call *c, int *length) {
    struct task *t = f_later(c, (struct task){uncount_terminator, .place = length});
    int *in_c = (int *)&t->length;
    *in_c = *length > 0 && *length < INT_MAX ? *length + 1 : *length;
    return in_c;
}

// The strings are a step apart.
static char **new_list(const char *texts, size_t length, size_t step, int count) {
    char **list = f_allocate((count + 1) * sizeof *list);
    for (int i = 0; i < count; i++) list[i] = stripped(texts + i * step, length);
    list[count] = NULL;
    return list;
}

// A blank string ends a program's arguments.
static char **new_argv(const char *texts, size_t length, size_t step) {
    int count = 0;
    while (without_trailing_blanks(texts + count * step, length) > 0) count++;
    return new_list(texts, length, step, count);
}

static void free_list(char **list) {
    for (char **next = list; *next; next++) free(*next);
    free(list);
}

static void free_strings(struct call *c, struct task *t) {
    (void)c;
    free_list(t->temporary);
}

static void free_argvs(struct call *c, struct task *t) {
    char ***lists = t->temporary;
    for (ptrdiff_t i = 0; i < t->length; i++) free_list(lists[i]);
    free_string(c, t);
}

char **f_strings(struct call *c, char *texts, size_t length, int count, bool at_root) {
    if (!at_root || count < 0) return NULL;
    return f_later(c, (struct task){free_strings, .temporary = new_list(texts, length, length, count)})->temporary;
}

char **f_argv(struct call *c, char *texts, size_t length, bool at_root) {
    if (!at_root || !f_pointer(texts)) return MPI_ARGV_NULL;
    return f_later(c, (struct task){free_strings, .temporary = new_argv(texts, length, length)})->temporary;
}

// Each program's arguments are a row of the array.
char ***f_argvs(struct call *c, char *texts, size_t length, int count, bool at_root) {
    if (!at_root || count < 0 || !f_pointer(texts)) return MPI_ARGVS_NULL;
    char ***lists = f_allocate(count * sizeof *lists);
    for (int i = 0; i < count; i++) lists[i] = new_argv(texts + i * length, length, count * length);
    f_later(c, (struct task){free_argvs, .temporary = lists, .length = count});
    return lists;
}
