// Attributes and generalized requests, whose callbacks take every argument by reference in Fortran.
#define _GNU_SOURCE
#include "call.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

// C reads an attribute that Fortran has set as a pointer to the integer, so the integer gets a box.
struct box {
    MPI_Aint value;
    int keyval;
};

static int compare_addresses(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

void *f_attribute(int keyval, MPI_Aint value) {
    struct box *box = f_allocate(sizeof *box);
    *box = (struct box){value, keyval};
    pthread_mutex_lock(&f_this_rank()->attributes_lock);
    tsearch(box, &f_this_rank()->boxes, compare_addresses);
    pthread_mutex_unlock(&f_this_rank()->attributes_lock);
    return box;
}

static bool is_box(int keyval, void *attribute) {
    pthread_mutex_lock(&f_this_rank()->attributes_lock);
    bool found = tfind(attribute, &f_this_rank()->boxes, compare_addresses) && ((struct box *)attribute)->keyval == keyval;
    pthread_mutex_unlock(&f_this_rank()->attributes_lock);
    return found;
}

static void free_box(void *box) {
    pthread_mutex_lock(&f_this_rank()->attributes_lock);
    tdelete(box, &f_this_rank()->boxes, compare_addresses);
    pthread_mutex_unlock(&f_this_rank()->attributes_lock);
    free(box);
}

static MPI_Aint attribute_value(int keyval, void *attribute) {
    switch (f_keyval_in_c(keyval)) {
    case MPI_WIN_BASE:
        return (MPI_Aint)attribute;
    case MPI_WIN_SIZE:
        return *(MPI_Aint *)attribute;
    case MPI_TAG_UB: case MPI_IO: case MPI_HOST: case MPI_WTIME_IS_GLOBAL: case MPI_APPNUM: case MPI_LASTUSEDCODE: case MPI_UNIVERSE_SIZE:
    case MPI_WIN_DISP_UNIT: case MPI_WIN_CREATE_FLAVOR: case MPI_WIN_MODEL:
        return *(int *)attribute;
    default:
        return is_box(keyval, attribute) ? ((struct box *)attribute)->value : (MPI_Aint)attribute;
    }
}

static void return_attribute(struct call *c, struct task *t) {
    if (c->error != MPI_SUCCESS || !*t->other) return;
    MPI_Aint value = attribute_value((int)t->capacity, t->temporary);
    memcpy(t->place, &value, t->length);
}

void *f_attribute_out(struct call *c, void *value, size_t width, int keyval, const int *found) {
    struct task task = {return_attribute, .place = value, .other = found, .length = width, .capacity = keyval};
    return &f_later(c, task)->temporary;
}

struct key_state {
    void (*copy)(int *object, int *keyval, MPI_Aint *state, MPI_Aint *value, MPI_Aint *copy, int *keep, int *ierror);
    void (*delete)(int *object, int *keyval, MPI_Aint *value, MPI_Aint *state, int *ierror);
    MPI_Aint state;
    size_t width;
};

static int compare_key_states(const void *a, const void *b) { return memcmp(a, b, sizeof(struct key_state)); }

// Nothing tells C when a key is gone, so keys that are alike share one state for good.
void *f_key_state(void *copy, void *delete, MPI_Aint state, size_t width) {
    struct key_state *made = f_allocate(sizeof *made);
    *made = (struct key_state){copy, delete, state, width};
    pthread_mutex_lock(&f_this_rank()->attributes_lock);
    struct key_state **kept = tsearch(made, &f_this_rank()->key_states, compare_key_states), *shared = kept ? *kept : made;
    pthread_mutex_unlock(&f_this_rank()->attributes_lock);
    if (shared != made) free(made);
    return shared;
}

int f_copy_attribute(void *object, int keyval, void *state, void *value, void **copy, int *keep) {
    struct key_state key = *(struct key_state *)state;
    int handle = (int)(intptr_t)object, error = MPI_SUCCESS;
    MPI_Aint in = attribute_value(keyval, value), out = 0;
    key.copy(&handle, &keyval, &key.state, &in, &out, keep, &error);
    if (key.width == sizeof(int)) out = (int)out;
    if (error == MPI_SUCCESS && *keep) *copy = is_box(keyval, value) ? f_attribute(keyval, out) : (void *)out;
    return error;
}

int f_delete_attribute(void *object, int keyval, void *value, void *state) {
    struct key_state key = *(struct key_state *)state;
    int handle = (int)(intptr_t)object, error = MPI_SUCCESS;
    MPI_Aint in = attribute_value(keyval, value);
    key.delete(&handle, &keyval, &in, &key.state, &error);
    if (error == MPI_SUCCESS && is_box(keyval, value)) free_box(value);
    return error;
}

// The predefined callbacks are real routines, since a user's own may call them.

ROUTINE void copy_nothing(int *object, int *keyval, void *state, void *value, void *copy, int *keep, int *ierror) {
    (void)object, (void)keyval, (void)state, (void)value, (void)copy;
    *keep = false, *ierror = MPI_SUCCESS;
}
F77_NAMES(copy_nothing, "null_copy_fn", "NULL_COPY_FN")
F77_NAMES(copy_nothing, "comm_null_copy_fn", "COMM_NULL_COPY_FN")
F77_NAMES(copy_nothing, "type_null_copy_fn", "TYPE_NULL_COPY_FN")
F77_NAMES(copy_nothing, "win_null_copy_fn", "WIN_NULL_COPY_FN")

ROUTINE void copy_integer(int *object, int *keyval, int *state, int *value, int *copy, int *keep, int *ierror) {
    (void)object, (void)keyval, (void)state;
    *copy = *value, *keep = true, *ierror = MPI_SUCCESS;
}
F77_NAMES(copy_integer, "dup_fn", "DUP_FN")

ROUTINE void copy_address(int *object, int *keyval, MPI_Aint *state, MPI_Aint *value, MPI_Aint *copy, int *keep, int *ierror) {
    (void)object, (void)keyval, (void)state;
    *copy = *value, *keep = true, *ierror = MPI_SUCCESS;
}
F77_NAMES(copy_address, "comm_dup_fn", "COMM_DUP_FN")
F77_NAMES(copy_address, "type_dup_fn", "TYPE_DUP_FN")
F77_NAMES(copy_address, "win_dup_fn", "WIN_DUP_FN")

ROUTINE void delete_nothing(int *object, int *keyval, void *value, void *state, int *ierror) {
    (void)object, (void)keyval, (void)value, (void)state;
    *ierror = MPI_SUCCESS;
}
F77_NAMES(delete_nothing, "null_delete_fn", "NULL_DELETE_FN")
F77_NAMES(delete_nothing, "comm_null_delete_fn", "COMM_NULL_DELETE_FN")
F77_NAMES(delete_nothing, "type_null_delete_fn", "TYPE_NULL_DELETE_FN")
F77_NAMES(delete_nothing, "win_null_delete_fn", "WIN_NULL_DELETE_FN")

// This one is only a name to pass to MPI_Register_datarep.
ROUTINE void convert_nothing(void) {}
F77_NAMES(convert_nothing, "conversion_fn_null", "CONVERSION_FN_NULL")
NAMES(convert_nothing, "conversion_fn_null_c")

#ifdef FOREIGN_ABI // whose mpi_f08 has them as procedures of a module
#define IN_MODULE(function, lower) SYMBOL(function, "__mpi_f08_callbacks_MOD_mpi_" lower)
#define CALLBACKS_OF(object) \
    IN_MODULE(copy_nothing, object "_null_copy_fn") IN_MODULE(copy_address, object "_dup_fn") IN_MODULE(delete_nothing, object "_null_delete_fn")
CALLBACKS_OF("comm")
CALLBACKS_OF("type")
CALLBACKS_OF("win")
IN_MODULE(convert_nothing, "conversion_fn_null")
IN_MODULE(convert_nothing, "conversion_fn_null_c")
#endif

struct generalized {
    void (*query)(MPI_Aint *state, MPI_Status *status, int *ierror);
    void (*free)(MPI_Aint *state, int *ierror);
    void (*cancel)(MPI_Aint *state, int *complete, int *ierror);
    MPI_Aint *state; // the user's own variable, as in MPICH
};

void *f_request_state(void *query, void *free, void *cancel, MPI_Aint *state) {
    struct generalized *request = f_allocate(sizeof *request);
    *request = (struct generalized){query, free, cancel, state};
    return request;
}

int f_query_request(void *state, MPI_Status *status) {
    struct generalized *request = state;
    int error = MPI_SUCCESS;
    request->query(request->state, status, &error);
    return error;
}

int f_cancel_request(void *state, int complete) {
    struct generalized *request = state;
    int error = MPI_SUCCESS;
    request->cancel(request->state, &complete, &error);
    return error;
}

int f_free_request(void *state) {
    struct generalized *request = state;
    int error = MPI_SUCCESS;
    request->free(request->state, &error);
    free(request);
    return error;
}
