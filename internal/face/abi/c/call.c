// Translates a call's arguments to the standard ABI, and its outputs back.
#include <dlfcn.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#include "face.h"
#include "mpi/c/call.h"

static long same(long value) { return value; }

const struct kind unchanged_kind = {same, same, false, false, same, same};

void *find_standard(const char *name) {
    static void *library;
    if (!__atomic_load_n(&library, __ATOMIC_ACQUIRE)) __atomic_store_n(&library, dlopen("libmpi_abi.so.1", RTLD_NOW), __ATOMIC_RELEASE);
    return dlsym(library, name);
}

static long load(word array, long i, bool wide) { return wide ? ((long *)array)[i] : ((int *)array)[i]; }

static void store(word array, long i, bool wide, long value) {
    if (wide) ((long *)array)[i] = value;
    else ((int *)array)[i] = (int)value;
}

struct call {
    const void *caller;
    const word *given;
    word args[MAX_WORDS];
    long lengths[MAX_WORDS]; // of the arguments that were copied
    struct standard_status room[MAX_WORDS][2]; // for short copies
    int failure; // of a step before the call itself; the error handler has seen it
};

// Calls the standard face on behalf of the user's call, unless an earlier step has failed.
#define STEP(call, name, ...) \
    do { \
        static __typeof__(PMPI_##name) *step; \
        if ((call)->failure) break; \
        if (!step) step = STANDARD(name); \
        simrun_caller = (call)->caller; \
        (call)->failure = step(__VA_ARGS__); \
    } while (0)

static void give_up(struct call *call, int code) {
    STEP(call, Comm_call_errhandler, MPI_COMM_SELF, code);
    call->failure = code;
}

static MPI_Comm comm_at(const struct call *call, int position) { return (MPI_Comm)to_standard(&comm_kind, call->given[position]); }

static int count_peers(struct call *call, MPI_Comm comm) {
    int inter = 0, size = 0;
    STEP(call, Comm_test_inter, comm, &inter);
    if (inter) STEP(call, Comm_remote_size, comm, &size);
    else STEP(call, Comm_size, comm, &size);
    return size;
}

static int count_neighbors(struct call *call, MPI_Comm comm, enum rule rule) {
    int topology = MPI_UNDEFINED, count = 0, other = 0, weighted;
    STEP(call, Topo_test, comm, &topology);
    switch (topology) {
    case MPI_CART:
        STEP(call, Cartdim_get, comm, &count);
        return 2 * count;
    case MPI_GRAPH:
        STEP(call, Comm_rank, comm, &other);
        STEP(call, Graph_neighbors_count, comm, other, &count);
        return count;
    case MPI_DIST_GRAPH:
        STEP(call, Dist_graph_neighbors_count, comm, &count, &other, &weighted);
        return rule == SOURCES ? count : other;
    default:
        return 0;
    }
}

static long length_of(struct call *call, const struct change *change) {
    enum { SPAWN_ROOT = 5, SPAWN_COMM = 6 };
    int rank = MPI_UNDEFINED;
    switch (change->rule) {
    case ONE:
        return change->form == TEXT ? MPI_MAX_LIBRARY_VERSION_STRING : 1; // the longest of all
    case INT:
        return (int)call->given[change->from];
    case LONG:
        return call->given[change->from];
    case SPAWNED:
        STEP(call, Comm_rank, comm_at(call, SPAWN_COMM), &rank);
        return rank == (int)call->given[SPAWN_ROOT] ? (int)call->given[change->from] : 0;
    case PEERS: // the datatypes of an all-to-all, of which those that go with MPI_IN_PLACE mean nothing
        return call->given[change->position - 3] == FOREIGN_IN_PLACE ? 0 : count_peers(call, comm_at(call, change->from));
    default:
        return count_neighbors(call, comm_at(call, change->from), change->rule);
    }
}

// Puts room for a copy in an argument's place, and returns its length.
static long replace_by_copy(struct call *call, const struct change *change, size_t item_size) {
    int at = change->position;
    long length = is_pointer(call->given[at]) ? length_of(call, change) : 0;
    if (length <= 0) return 0;
    void *copy = (size_t)length <= sizeof call->room[at] / item_size ? call->room[at] : calloc((size_t)length, item_size);
    if (!copy) {
        give_up(call, MPI_ERR_NO_MEM);
        return 0;
    }
    call->args[at] = (word)copy;
    return call->lengths[at] = length;
}

static void translate_input(struct call *call, const struct change *change) {
    static const struct standard_status untouched = {.source = UNTOUCHED, .tag = UNTOUCHED, .error_code = UNTOUCHED, .size_high = UNTOUCHED};
    const struct kind *kind = change->kind;
    word given = call->given[change->position], *arg = &call->args[change->position];
    bool is_read = change->direction & IN;
    call->lengths[change->position] = 0;
    switch (change->form) {
    case VALUE:
        *arg = to_standard(kind, given);
        break;
    case TEXT:
        replace_by_copy(call, change, 1);
        break;
    case FUNCTION:
        if (given && !(*arg = relay_for(given, change->callback, NULL, 0))) call->failure = call_missing(TOO_MANY_CALLBACKS, call->caller);
        break;
    case VALUES:
        for (long i = 0, n = replace_by_copy(call, change, sizeof(word)); i < n; i++)
            store(*arg, i, kind->standard_is_wide, is_read ? kind->to_standard(load(given, i, kind->foreign_is_wide)) : UNTOUCHED);
        break;
    case STATUSES:
        if (given == FOREIGN_STATUS_IGNORE || !given) *arg = given != FOREIGN_STATUS_IGNORE; // MPICH's null pointer stays an error
        for (long i = 0, n = replace_by_copy(call, change, sizeof untouched); i < n; i++)
            ((struct standard_status *)*arg)[i] = is_read ? status_to_standard((struct foreign_status *)given + i) : untouched;
        break;
    }
}

static void return_text(struct call *call, const struct change *change) {
    const char *text = (const char *)call->args[change->position];
    size_t length = strnlen(text, change->limit - 1);
    while (length > 0 && (text[length] & 0xc0) == 0x80) length--; // not within a character of UTF-8
    ((char *)memcpy((char *)call->given[change->position], text, length))[length] = '\0';
    if (change->from) *(int *)call->given[change->from] = (int)length;
}

static void return_values(struct call *call, const struct change *change) {
    const struct kind *kind = change->kind;
    word given = call->given[change->position], copy = call->args[change->position];
    for (long i = 0; i < call->lengths[change->position]; i++) {
        long value = load(copy, i, kind->standard_is_wide);
        // An input may be a constant in read-only memory, as in Fortran's wait for MPI_REQUEST_NULL.
        if (change->direction & IN ? value != kind->to_standard(load(given, i, kind->foreign_is_wide)) : value != UNTOUCHED)
            store(given, i, kind->foreign_is_wide, kind->to_foreign(value));
    }
}

static void translate_output(struct call *call, const struct change *change, int code) {
    word given = call->given[change->position], copy = call->args[change->position];
    long length = call->lengths[change->position];
    switch (change->direction & OUT ? change->form : END) {
    case DETACHED:
        if (code == MPI_SUCCESS) *(word *)given = buffer_kind.to_foreign(*(word *)given);
        break;
    case TEXT:
        if (code == MPI_SUCCESS && length) return_text(call, change);
        break;
    case VALUES:
        return_values(call, change);
        break;
    case STATUSES:
        for (long i = 0; i < length; i++) status_to_foreign((struct standard_status *)copy + i, (struct foreign_status *)given + i);
        break;
    }
    if (length && copy != (word)call->room[change->position]) free((void *)copy);
}

int call_standard(struct function *function, const void *return_address, const word *args) {
    int (*standard)(word, word, word, word, word, word, word, word, word, word, word, word, word) = __atomic_load_n(&function->standard, __ATOMIC_RELAXED);
    if (!standard) __atomic_store_n(&function->standard, standard = find_standard(function->name), __ATOMIC_RELAXED);

    struct python_frames frames;
    struct call call;
    call.caller = enter_from_python(&frames, simrun_take_caller(return_address)), call.given = args, call.failure = MPI_SUCCESS;
    word *a = memcpy(call.args, args, sizeof call.args);
    for (const struct change *change = function->changes; change->form != END; change++) translate_input(&call, change);

    simrun_caller = call.caller;
    int code = call.failure ? call.failure : standard(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12]);
    simrun_caller = NULL;

    for (const struct change *change = function->changes; change->form != END; change++)
        if (change->form != VALUE) translate_output(&call, change, code);
    if (function->repair) function->repair(args, code);
    leave_to_python(&frames);
    return code == MPI_SUCCESS ? code : (int)errorcode_kind.to_foreign(code);
}

int call_missing(const char *name, const void *caller) {
    return simrun_mpi_call(SIMRUN_MISSING_FUNCTION, caller, (uint64_t[]){(uint64_t)name, 0});
}
