// The C side of the fast barrier that internal/engine/comm describes.
#ifndef SIMRUN_FAST_BARRIER_H
#define SIMRUN_FAST_BARRIER_H

#include "wait.h"

// The members' shares are packed after the header.
static inline char *shares_of(const struct barrier_slot *slot) { return (char *)(slot->fast_barrier + 1); }

// Runs in the last member to arrive, perhaps in vain.
typedef void simrun_finish(const struct barrier_slot *slot, uint64_t purpose);

// Returns whether all members have arrived, with the same 18 bits of purpose. If not, none has, and all go on to Go.
__attribute__((visibility("hidden"))) bool simrun_try_barrier(struct pace *pace, const struct barrier_slot *slot, uint64_t purpose, simrun_finish *finish);

#endif
