// The slow path of every MPI function, for any ABI's face.
#ifndef SIMRUN_MPI_CALL_H
#define SIMRUN_MPI_CALL_H

#include "core.h"

// As in internal/face/mpi. Go has left an error handler in the first argument word and its object in the second.
#define SIMRUN_CALL_HANDLER (UINT64_C(1) << 32)
// With the above: the handler gets the code, and the user gets MPI_SUCCESS.
#define SIMRUN_THEN_SUCCEED (UINT64_C(1) << 33)

// Function numbers beside the table's.
#define SIMRUN_MISSING_FUNCTION (-1) // says that the function that the first word names is not implemented
#define SIMRUN_OFFER_CACHE (-2)      // the words are the address and size of a struct cache, simrun_mpi_frames and simrun_for_open_mpi
#define SIMRUN_ADVANCE (-3)          // moves requests on, within the function that the first word names

static inline int simrun_mpi_outcome(uint64_t result, uint64_t *args) {
    int code = (int)(uint32_t)result;
    // Go has returned by now, so the handler is free to throw or longjmp.
    if (result & SIMRUN_CALL_HANDLER) ((void (*)(uint64_t *, int *, ...))args[0])(&args[1], &code);
    return result & SIMRUN_THEN_SUCCEED ? 0 : code;
}

// args has a word for each parameter of the function's _c form, and at least two.
static inline int simrun_mpi_call(int function, const void *caller, uint64_t *args) {
    return simrun_mpi_outcome(simrun_enter(SIMRUN_MPI, function, caller, args), args);
}

#endif
