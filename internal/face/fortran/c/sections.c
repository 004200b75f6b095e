// Array sections with gaps as the buffers of mpi_f08. A call that returns before its work is done gets a
// datatype for the section if one can describe it. Collectives and blocking calls get a contiguous copy.
#include "call.h"

#include <stdlib.h>
#include <string.h>

// An empty array has no gaps, nor has an assumed-size one, whose last extent reads as negative.
static bool has_gaps(const struct array *a, struct section *s) {
    s->base = a->base, s->rank = 0;
    s->piece_size = s->size = a->element_size;
    for (int i = 0; i < a->rank; i++) {
        ptrdiff_t extent = a->axes[i].last - a->axes[i].first + 1;
        ptrdiff_t stride = a->axes[i].stride * (a->span ? a->span : (ptrdiff_t)a->element_size);
        if (extent <= 0 || !a->base) return false;
        s->size *= extent;
        if (s->rank == 0 && stride == s->piece_size) s->piece_size *= extent;
        else if (extent > 1) s->axes[s->rank++] = (struct axis){extent, stride};
    }
    return s->rank > 0 && s->size > 0;
}

static struct question_details about(struct call *c, struct section *s, MPI_Count count, int datatype) {
    return (struct question_details){.subject = c->subject, .section = s, .count = count, .datatype = f_standard_datatype(datatype)};
}

void *f_contiguous(struct call *c, struct array *a) {
    struct section s;
    if (has_gaps(a, &s)) f_ask(c, ASK_REFUSE_SECTION, about(c, &s, 0, 0));
    return f_pointer(a->base);
}

static void free_datatype(struct call *c, struct task *t) {
    MPI_Datatype datatype = (MPI_Datatype)(intptr_t)t->temporary;
    simrun_caller = c->caller;
    PMPI_Type_free(&datatype);
}

struct data f_described(struct call *c, struct array *a, MPI_Count count, int datatype) {
    struct section s;
    struct data data = {f_pointer(a->base), count, HANDLE(&datatype)};
    if (c->error || !has_gaps(a, &s) || count == 0) return data;
    data.count = 1;
    data.datatype = (MPI_Datatype)f_ask(c, ASK_SECTION_DATATYPE, about(c, &s, count, datatype));
    if (!c->error) f_later(c, (struct task){free_datatype, .temporary = (void *)(intptr_t)data.datatype});
    return data;
}

struct copy {
    struct section section;
    enum direction direction;
    // These are for a copy that outlives its call.
    int request;
    bool in_use;
    struct copy *next;
    _Alignas(max_align_t) char bytes[];
};

// Moves the part of the section that the axes up to the given one span, and returns the end of it in packed.
static char *move(const struct section *s, int axis, char *place, char *packed, enum direction direction) {
    for (ptrdiff_t i = 0; i < s->axes[axis].pieces; i++, place += s->axes[axis].stride) {
        if (axis > 0) {
            packed = move(s, axis - 1, place, packed, direction);
            continue;
        }
        memcpy(direction == IN ? packed : place, direction == IN ? place : packed, s->piece_size);
        packed += s->piece_size;
    }
    return packed;
}

// A receive may fill only a part, so its buffer is copied in too.
static void copy_in(struct copy *copy) { move(&copy->section, copy->section.rank - 1, copy->section.base, copy->bytes, IN); }

static void copy_out(struct copy *copy) {
    if (copy->direction != IN) move(&copy->section, copy->section.rank - 1, copy->section.base, copy->bytes, OUT);
}

static void return_copy(struct call *c, struct task *t) {
    (void)c;
    copy_out(t->temporary);
    free(t->temporary);
}

static void keep_copy(struct call *c, struct task *t) {
    struct copy *copy = t->temporary;
    if (c->error) {
        free(copy);
        return;
    }
    copy->request = *c->request;
    pthread_mutex_lock(&f_this_rank()->copies_lock);
    copy->next = f_this_rank()->lasting_copies;
    f_this_rank()->lasting_copies = copy;
    pthread_mutex_unlock(&f_this_rank()->copies_lock);
}

void *f_packed(struct call *c, struct array *a, enum direction direction, enum lifetime lifetime, MPI_Count count, int datatype) {
    struct section s;
    if (c->error || !has_gaps(a, &s)) return f_pointer(a->base);
    if (count > 0) f_ask(c, ASK_CHECK_SECTION, about(c, &s, count, datatype));
    struct copy *copy = f_allocate(sizeof *copy + s.size);
    copy->section = s, copy->direction = direction, copy->in_use = lifetime != PERSISTENT;
    copy_in(copy);
    f_later(c, (struct task){lifetime == UNTIL_RETURN ? return_copy : keep_copy, .temporary = copy});
    return copy->bytes;
}

static void for_idle_copies_of(const int *requests, ptrdiff_t count, void (*visit)(struct copy *)) {
    pthread_mutex_lock(&f_this_rank()->copies_lock);
    for (struct copy *copy = f_this_rank()->lasting_copies; copy; copy = copy->next)
        for (ptrdiff_t i = 0; i < count; i++)
            if (copy->request == requests[i] && !copy->in_use) visit(copy);
    pthread_mutex_unlock(&f_this_rank()->copies_lock);
}

static void mark_in_use(struct copy *copy) { copy->in_use = true; }

static void after_start(struct call *c, struct task *t) {
    if (!c->error) for_idle_copies_of(t->place, t->length, mark_in_use);
}

void f_starts(struct call *c, int *requests, int count) {
    if (!f_this_rank()->lasting_copies) return;
    for_idle_copies_of(requests, count, copy_in);
    f_later(c, (struct task){after_start, .place = requests, .length = count});
}

static void return_finished_copies(struct call *c, struct task *t) {
    (void)t;
    pthread_mutex_lock(&f_this_rank()->copies_lock);
    struct copy *kept = NULL;
    for (struct copy *copy = f_this_rank()->lasting_copies, *next; copy; copy = next) {
        next = copy->next;
        int state = f_ask_about(c, ASK_REQUEST_STATE, copy->request);
        if (copy->in_use && state != REQUEST_UNDER_WAY) {
            copy_out(copy);
            copy->in_use = false;
        }
        if (state == REQUEST_GONE) free(copy);
        else copy->next = kept, kept = copy;
    }
    f_this_rank()->lasting_copies = kept;
    pthread_mutex_unlock(&f_this_rank()->copies_lock);
}

void f_completes(struct call *c) {
    if (f_this_rank()->lasting_copies) f_later(c, (struct task){.finish = return_finished_copies});
}
