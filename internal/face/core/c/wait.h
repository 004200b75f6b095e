// The first moments of a wait, for a hot path. What lasts longer is Go's, which alone sleeps, advances
// requests and finds deadlocks.
#ifndef SIMRUN_WAIT_H
#define SIMRUN_WAIT_H

#include "core.h"
#include "layouts/wait.h"

#define PEEK(word) __atomic_load_n(&(word), __ATOMIC_ACQUIRE)

// Reports whether a hot path may speak for the rank. If not, Go has something to say.
static inline bool may_act(const struct pace *pace) { return !simrun_forked && !PEEK(pace->job->ended); }

static inline bool crowded(const struct pace *pace) { return PEEK(pace->job->ranks) > pace->cores; }

// Returns false if the rank should sleep instead.
__attribute__((visibility("hidden"))) bool simrun_yield(struct pace *pace, int round);

enum { SPINS = 4096, IDLE_YIELDS = 256, CROWDED_YIELDS = 32 };

// The first round of a wait. Spinning is for a rank whose core no other rank needs.
static inline int first_round(bool spins) { return spins ? -SPINS : 0; }

// Passes a moment, or reports that the wait is now Go's.
static inline bool pause_briefly(struct pace *pace, int *round) {
    if (PEEK(*pace->inbox)) return false; // its sender may be waiting for this rank
    if (++*round <= 0) return true;
    if (*round <= (crowded(pace) ? CROWDED_YIELDS : IDLE_YIELDS)) return simrun_yield(pace, *round);
    if (crowded(pace) && !pace->several && !pace->skips) pace->skips = 1; // or Go would yield as often again
    return false;
}

#endif
