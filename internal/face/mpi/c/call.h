// The slow path of every MPI function, for any ABI's face.
#ifndef SIMRUN_MPI_CALL_H
#define SIMRUN_MPI_CALL_H

#include "core.h"
#include "layouts/mpi_call.h"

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
