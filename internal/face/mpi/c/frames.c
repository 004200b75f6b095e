// Finds the stack frames that hold a call's buffers, which Go cannot: no unwinder gets through its own frames.
#include "call.h"

#include <unwind.h>

static __thread const struct frames *current __attribute__((tls_model("initial-exec")));

const struct frames *simrun_mpi_frames(void) { return current; }

struct search {
    uintptr_t address;
    struct frame frame;
};

// The unwinder gives each frame's bottom, which is the top of the one before.
static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *argument) {
    struct search *search = argument;
    uintptr_t bottom = _Unwind_GetCFA(context);
    if (bottom > search->address) {
        search->frame.top = bottom;
        return _URC_END_OF_STACK;
    }
    search->frame = (struct frame){.bottom = bottom, .return_address = _Unwind_GetIP(context)};
    return _URC_NO_REASON;
}

static struct frame frame_of(const void *buffer) {
    enum { DEEPEST_STACK = 1 << 28 };
    struct search search = {.address = (uintptr_t)buffer};
    if (search.address - (uintptr_t)&search < DEEPEST_STACK) _Unwind_Backtrace(visit, &search);
    return search.frame;
}

uint64_t simrun_mpi_enter_with_frames(int function, const void *caller, uint64_t *args, const void *first, const void *second) {
    const struct frames frames = {{frame_of(first), frame_of(second)}}, *outer = current;
    current = &frames;
    uint64_t result = simrun_enter(SIMRUN_MPI, function, caller, args);
    current = outer;
    return result;
}
