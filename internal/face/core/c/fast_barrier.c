#include "fast_barrier.h"

// The fields of an attempt that are below its SUCCESS_BIT.
enum { PURPOSE_BITS = 18 };
static const uint64_t PURPOSE = (1 << PURPOSE_BITS) - 1, ARRIVAL = 1 << PURPOSE_BITS;

static bool replace(uint64_t *word, uint64_t *seen, uint64_t value) {
    return __atomic_compare_exchange_n(word, seen, value, false, __ATOMIC_SEQ_CST, __ATOMIC_ACQUIRE);
}

// Reports whether all other ranks of this one's core have come, so that yielding to them would be in vain.
// It is only a hint, so two of them that count at the same moment do no harm.
static bool last_on_core(const struct pace *pace, const struct barrier_slot *slot, uint32_t number) {
    if (slot->members != PEEK(pace->job->ranks)) return false;
    int64_t core = pace->rank % pace->cores, residents = (slot->members - core + pace->cores - 1) / pace->cores;
    uint64_t *tally = (uint64_t *)((char *)slot->fast_barrier + (slot->members + 2 + core) * LARGEST_SHARE), seen = PEEK(*tally);
    uint64_t count = seen >> ATTEMPT_SHIFT == number ? (uint32_t)seen + 1 : 1;
    __atomic_store_n(tally, (uint64_t)number << ATTEMPT_SHIFT | count, __ATOMIC_RELAXED);
    return count == (uint64_t)residents;
}

bool simrun_try_barrier(struct pace *pace, const struct barrier_slot *slot, uint64_t purpose, simrun_finish *finish) {
    if (!may_act(pace)) return false;
    uint64_t *attempt = &slot->fast_barrier->attempt, joined;
    uint64_t seen = __atomic_fetch_add(attempt, 0, __ATOMIC_ACQUIRE); // a load would fetch the cache line twice
    uint32_t mine = *slot->collectives;
    const uint64_t this = (uint64_t)mine << ATTEMPT_SHIFT, next = this + (UINT64_C(1) << ATTEMPT_SHIFT);
    uint64_t before;
    do {
        int32_t behind = (int32_t)((uint32_t)(seen >> ATTEMPT_SHIFT) - mine);
        uint64_t arrivals = behind == 0 ? seen % SUCCESS_BIT / ARRIVAL : 0;
        if (behind > 0 || (arrivals && (seen & PURPOSE) != purpose)) return false;
        before = seen & SUCCESS_BIT;
        if (arrivals + 1 < (uint64_t)slot->members) {
            joined = this | before | (arrivals + 1) * ARRIVAL | purpose;
        } else {
            if (finish) finish(slot, purpose);
            joined = next | (before ^ SUCCESS_BIT);
        }
    } while (!replace(attempt, &seen, joined));

    for (int round = first_round(!crowded(pace) || last_on_core(pace, slot, mine)); (seen = PEEK(*attempt)) >> ATTEMPT_SHIFT == mine;) {
        if (!pause_briefly(pace, &round)) replace(attempt, &seen, next | before);
    }
    // Others may be further on by now, but no later attempt can have succeeded without this member.
    if ((seen & SUCCESS_BIT) == before) return false;
    ++*slot->collectives;
    return true;
}
