// The C side of the fast barrier that internal/engine/comm describes.
#ifndef SIMRUN_FAST_BARRIER_H
#define SIMRUN_FAST_BARRIER_H

#include "wait.h"

enum { LARGEST_SHARE = 64 };

// With one word from each of a few members, all of it is in one cache line.
struct fast_barrier {
    uint64_t attempt;
    char short_result[16];
    char shares[]; // packed; after the room for the largest come a longer result, and a line for each core
};

// Go's comm.BarrierSlot.
struct barrier_slot {
    struct fast_barrier *barrier;
    uint32_t *collectives;
    int32_t index, members;
};

// Runs in the last member to arrive, perhaps in vain.
typedef void simrun_finish(const struct barrier_slot *slot, uint64_t purpose);

// Returns whether all members have arrived, with the same 18 bits of purpose. If not, none has, and all go on to Go.
__attribute__((visibility("hidden"))) bool simrun_try_barrier(struct pace *pace, const struct barrier_slot *slot, uint64_t purpose, simrun_finish *finish);

#endif
