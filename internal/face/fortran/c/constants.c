// Fortran cannot pass a special value as a pointer, so its special constants are variables that are known by
// their addresses. All lie in one common block, whose name holds no underscore and so has three manglings.
#include "call.h"

// As internal/face/fortran/gen declares it.
struct constants {
    _Alignas(64) MPI_Status status_ignore;
    MPI_Status statuses_ignore;
    int bottom, in_place, buffer_automatic, errcodes_ignore, unweighted, weights_empty;
    char argv_null, argvs_null;
};

// The program's own common block takes the place of one of these.
__attribute__((weak)) struct constants simrunmpi_, simrunmpi, SIMRUNMPI;

static size_t offset_in(const struct constants *block, const void *argument) { return (uintptr_t)argument - (uintptr_t)block; }

// Gives an offset past the block for anything else.
static size_t offset_of_constant(const void *argument) {
    const size_t end = offsetof(struct constants, argvs_null);
    size_t offset = offset_in(&simrunmpi_, argument);
    if (offset > end) offset = offset_in(&simrunmpi, argument);
    if (offset > end) offset = offset_in(&SIMRUNMPI, argument);
    return offset;
}

bool f_is_constant(const void *argument) { return offset_of_constant(argument) <= offsetof(struct constants, argvs_null); }

void *f_pointer(void *argument) {
    switch (offset_of_constant(argument)) {
    case offsetof(struct constants, status_ignore): return MPI_STATUS_IGNORE;
    case offsetof(struct constants, statuses_ignore): return MPI_STATUSES_IGNORE;
    case offsetof(struct constants, bottom): return MPI_BOTTOM;
    case offsetof(struct constants, in_place): return MPI_IN_PLACE;
    case offsetof(struct constants, buffer_automatic): return MPI_BUFFER_AUTOMATIC;
    case offsetof(struct constants, errcodes_ignore): return MPI_ERRCODES_IGNORE;
    case offsetof(struct constants, unweighted): return MPI_UNWEIGHTED;
    case offsetof(struct constants, weights_empty): return MPI_WEIGHTS_EMPTY;
    default: return argument;
    }
}
