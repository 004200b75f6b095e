// What the generated Fortran entry points are made of. Each begins a call, translates its arguments with
// the functions below, calls the C function, and ends the call, which translates the results back.
//
// INTEGER and LOGICAL are C's int, and a status is laid out alike in all three languages, so these pass as
// they are. So do operations and error handlers: C passes them a handle by reference too, and on a
// little-endian machine the low half comes first.
//
// This is compiled once for each ABI, against an mpi.h in which a handle's value is the one that Fortran has.
#ifndef SIMRUN_FORTRAN_CALL_H
#define SIMRUN_FORTRAN_CALL_H

#include <pthread.h>

#include "binding.h"
#include "core.h"
#include "layouts/fortran.h"

#pragma GCC visibility push(hidden)

#define SYMBOL(function, name) __asm__(".weak " name "\n.set " name ", " #function);
#define TWINS(function, name) SYMBOL(function, "mpi_" name) SYMBOL(function, "pmpi_" name)
// A routine's names, with and without -fno-underscoring and -fsecond-underscore.
#define NAMES(function, lower) TWINS(function, lower) TWINS(function, lower "_") TWINS(function, lower "__")
#define F77_NAMES(function, lower, upper) \
    NAMES(function, lower) SYMBOL(function, "MPI_" upper) SYMBOL(function, "PMPI_" upper)
#define MPIX_NAMES(function, lower) \
    SYMBOL(function, "mpix_" lower "_") SYMBOL(function, "mpix_" lower "_f08_") SYMBOL(function, "mpix_" lower "_f08ts_") \
    SYMBOL(function, "pmpix_" lower "_") SYMBOL(function, "pmpix_" lower "_f08_")
#define ROUTINE __attribute__((used)) static

// Its ierror cannot be found, so the program goes no further.
#define MISSING(name, lower) \
    ROUTINE void missing_##name(void) { f_missing(#name, __builtin_return_address(0)); } \
    MPIX_NAMES(missing_##name, lower)
void f_missing(const char *name, const void *caller);

// The questions below are asked in the standard ABI.
#ifdef FOREIGN_ABI
int f_standard_subject(int handle), f_standard_datatype(int handle), f_own_code(int standard_code);
int f_keyval_in_c(int keyval);
#else
#define f_standard_subject(handle) (handle)
#define f_standard_datatype(handle) (handle)
#define f_own_code(code) (code)
#define f_keyval_in_c(keyval) (keyval)
#endif

struct call;

// Work for when the C function has returned.
struct task {
    void (*finish)(struct call *, struct task *);
    void *place;     // the Fortran argument
    void *temporary; // what C got in its stead
    const int *other;
    ptrdiff_t length, capacity;
};

enum { FEW_HANDLES = 128 };

struct call {
    const char *name;
    const void *caller;
    int subject; // the object whose handler gets an error in the translation
    int error;
    const int *request; // that the call makes
    int task_count;
    struct task tasks[8];
    bool has_few_handles;
    intptr_t few_handles[FEW_HANDLES]; // a loop of tests can be proved endless only if it leaves the heap alone
};

// All that the face keeps for a rank.
struct f_rank {
    pthread_mutex_t attributes_lock, copies_lock;
    void *boxes, *key_states; // trees
    struct copy *_Atomic lasting_copies;
};
struct f_rank *f_this_rank(void);

#define BEGIN(name) \
    struct call c;  \
    f_begin(&c, name, __builtin_return_address(0))

void f_begin(struct call *c, const char *name, const void *caller);
void f_end(struct call *c, int error, int *ierror); // ierror is null if mpi_f08's caller left it out
struct task *f_later(struct call *c, struct task task);
void *f_allocate(size_t size);

// An error has been raised already when it appears in c->error.
intptr_t f_ask(struct call *c, int question, struct question_details details);
int f_ask_about(struct call *c, int question, int handle);

// Turns a special constant such as MPI_IN_PLACE into C's, and passes anything else.
void *f_pointer(void *argument);

// handles.c
#ifdef FOREIGN_ABI
#define HANDLE(argument) (*(argument))
#define f_handles(c, handles, length, direction) ((void)(c), (void)sizeof(length), (handles))
#else
#define HANDLE(argument) ((void *)(intptr_t)*(argument))
#define f_handles f_wide_handles
#endif
enum direction { IN, OUT, INOUT };
void *f_wide_handles(struct call *c, int *handles, MPI_Count length, enum direction direction);
void *f_new_request(struct call *c, int *request);
int *f_index(struct call *c, int *index);
int *f_indices(struct call *c, int *indices, int *count);

// strings.c
enum { LONGEST_TEXT = 1025 }; // of an info object or a process set, whatever the ABI says
char *f_string(struct call *c, const char *text, size_t length);
char *f_name(struct call *c, const char *text, size_t length); // keeps the leading blanks
char *f_string_out(struct call *c, char *text, size_t length, size_t capacity);
int *f_string_length(struct call *c, int *length);
char **f_strings(struct call *c, char *texts, size_t length, int count, bool at_root);
char **f_argv(struct call *c, char *texts, size_t length, bool at_root);
char ***f_argvs(struct call *c, char *texts, size_t length, int count, bool at_root);

// callbacks.c: width is that of the Fortran integers, which are default ones in the calls of MPI 1.
void *f_attribute(int keyval, MPI_Aint value);
void *f_attribute_out(struct call *c, void *value, size_t width, int keyval, const int *found);
void *f_key_state(void *copy, void *delete, MPI_Aint state, size_t width);
int f_copy_attribute(void *object, int keyval, void *state, void *value, void **copy, int *keep);
int f_delete_attribute(void *object, int keyval, void *value, void *state);
void *f_request_state(void *query, void *free, void *cancel, MPI_Aint *state);
MPI_Grequest_query_function f_query_request;
MPI_Grequest_free_function f_free_request;
MPI_Grequest_cancel_function f_cancel_request;

// sections.c: mpi_f08 passes each buffer in gfortran's array descriptor.
struct array {
    void *base;
    size_t offset, element_size;
    int version;
    signed char rank, type;
    short attribute;
    ptrdiff_t span; // the unit of the strides, in bytes
    struct {
        ptrdiff_t stride, first, last;
    } axes[];
};
struct data {
    void *base;
    MPI_Count count;
    MPI_Datatype datatype;
};
enum lifetime { UNTIL_RETURN, UNTIL_COMPLETE, PERSISTENT };
// Gives a contiguous copy of a section with gaps. The count is 0 if the call does not tell it.
void *f_packed(struct call *c, struct array *a, enum direction direction, enum lifetime lifetime, MPI_Count count, int datatype);
// Gives a datatype that reaches a section with gaps where it is.
struct data f_described(struct call *c, struct array *a, MPI_Count count, int datatype);
void *f_contiguous(struct call *c, struct array *a);
// These keep the copies of nonblocking collectives up to date.
void f_starts(struct call *c, int *requests, int count);
void f_completes(struct call *c);

#pragma GCC visibility pop

#endif
