// The frame of every Fortran call.
#include "call.h"

#include <stdio.h>
#include <stdlib.h>

#include "mpi/c/call.h"

struct f_rank *f_this_rank(void) {
    static struct f_rank only = {.attributes_lock = PTHREAD_MUTEX_INITIALIZER, .copies_lock = PTHREAD_MUTEX_INITIALIZER};
    return &only;
}

void f_begin(struct call *c, const char *name, const void *caller) {
    c->name = name;
    c->caller = simrun_caller = caller;
    c->subject = c->error = c->task_count = 0;
    c->has_few_handles = false;
}

struct task *f_later(struct call *c, struct task task) {
    c->tasks[c->task_count] = task;
    return &c->tasks[c->task_count++];
}

void f_end(struct call *c, int error, int *ierror) {
    c->error = error;
    // The last comes first, so a new request's handle is in place for the tasks of its buffers.
    for (int i = c->task_count - 1; i >= 0; i--) c->tasks[i].finish(c, &c->tasks[i]);
    simrun_caller = NULL;
    if (ierror) *ierror = error;
}

void *f_allocate(size_t size) {
    void *memory = malloc(size ? size : 1);
    if (memory) return memory;
    fprintf(stderr, "simrun: error: no memory left for a copy of %zu bytes of a Fortran argument\n", size);
    exit(1);
}

intptr_t f_ask(struct call *c, int question, struct question_details details) {
    details.name = c->name, details.subject = f_standard_subject((int)details.subject);
    uint64_t args[2] = {(uint64_t)&details};
    int code = simrun_mpi_outcome(simrun_enter(SIMRUN_FORTRAN, question, c->caller, args), args);
    if (code != MPI_SUCCESS) c->error = f_own_code(code);
    return details.answer;
}

int f_ask_about(struct call *c, int question, int handle) {
    return (int)f_ask(c, question, (struct question_details){.subject = handle});
}

void f_missing(const char *name, const void *caller) {
    simrun_mpi_call(SIMRUN_MISSING_FUNCTION, caller, (uint64_t[]){(uint64_t)name, 0});
    simrun_caller = caller;
    PMPI_Abort(MPI_COMM_WORLD, 1);
}
