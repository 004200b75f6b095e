// Handles, which are narrower in Fortran, and indices, which count from 1.
#include "call.h"

#include <stdlib.h>

enum { UNWRITTEN = -1 };

// A single handle is kept in the task itself.
static intptr_t *wide_handles(struct task *t) { return t->temporary ? t->temporary : (intptr_t *)&t->capacity; }

static void free_handles(struct call *c, struct task *t) {
    if (t->temporary != c->few_handles) free(t->temporary);
}

static void return_new_handles(struct call *c, struct task *t) {
    int *narrow = t->place;
    intptr_t *wide = wide_handles(t);
    for (ptrdiff_t i = 0; i < t->length; i++)
        if (wide[i] != UNWRITTEN) narrow[i] = (int)wide[i];
    free_handles(c, t);
}

// The argument may be a constant in read-only memory, as in a wait for MPI_REQUEST_NULL.
static void return_changed_handles(struct call *c, struct task *t) {
    int *narrow = t->place;
    intptr_t *wide = wide_handles(t);
    for (ptrdiff_t i = 0; i < t->length; i++)
        if (wide[i] != narrow[i]) narrow[i] = (int)wide[i];
    free_handles(c, t);
}

void *f_wide_handles(struct call *c, int *handles, MPI_Count length, enum direction direction) {
    static void (*const finish[])(struct call *, struct task *) = {
        [IN] = free_handles, [OUT] = return_new_handles, [INOUT] = return_changed_handles};
    struct task *t = f_later(c, (struct task){finish[direction], .place = handles, .length = length});
    if (length > 1 && length <= FEW_HANDLES && !c->has_few_handles) t->temporary = c->few_handles, c->has_few_handles = true;
    else if (length > 1) t->temporary = f_allocate(length * sizeof(intptr_t));
    intptr_t *wide = wide_handles(t);
    for (MPI_Count i = 0; i < length; i++) wide[i] = direction == OUT ? UNWRITTEN : handles[i];
    return wide;
}

void *f_new_request(struct call *c, int *request) {
    c->request = request;
    return f_handles(c, request, 1, OUT);
}

static void count_from_one(struct call *c, struct task *t) {
    (void)c;
    int *indices = t->place, count = t->other ? *t->other : 1;
    for (int i = 0; i < count; i++)
        if (indices[i] != MPI_UNDEFINED) indices[i]++;
}

int *f_index(struct call *c, int *index) {
    *index = MPI_UNDEFINED; // in case the call fails
    f_later(c, (struct task){count_from_one, .place = index});
    return index;
}

int *f_indices(struct call *c, int *indices, int *count) {
    *count = 0; // in case the call fails
    f_later(c, (struct task){count_from_one, .place = indices, .other = count});
    return indices;
}
