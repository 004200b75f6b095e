// Barriers, fences and small reductions, held at the rendezvous that internal/comm describes.
#ifndef SIMRUN_MPI_HOT_MEETINGS_H
#define SIMRUN_MPI_HOT_MEETINGS_H

#include "cache.h"

enum { LARGEST_SHARE = 64 };

// With one word from each of a few members, all of it is in one cache line.
struct rendezvous {
    uint64_t attempt;
    char short_result[16];
    char shares[]; // packed; a longer result follows the room for the largest
};

// The fields of an attempt. Its purpose is what all members must agree on.
enum { PURPOSE_BITS = 18, ARRIVAL_BITS = 13, NUMBER_SHIFT = 32 };
static const uint64_t PURPOSE = (1 << PURPOSE_BITS) - 1, ARRIVAL = 1 << PURPOSE_BITS;
static const uint64_t SUCCESS_BIT = UINT64_C(1) << (PURPOSE_BITS + ARRIVAL_BITS);

struct reduction {
    enum number number;
    MPI_Op op;
    int size;
};

HOT char *result_of(const struct seat *seat, int size) {
    struct rendezvous *r = seat->rendezvous;
    return size <= (int)sizeof r->short_result ? r->short_result : r->shares + seat->members * LARGEST_SHARE;
}

// In rank order, and with the operands as internal/reduce has them, so that every bit is the same.
#define FOLD(type)                                                       \
    for (int at = 0; at < r->size; at += (int)sizeof(type)) {            \
        type x, y;                                                       \
        memcpy(&x, shares + at, sizeof x);                               \
        for (int member = 1; member < seat->members; member++) {         \
            memcpy(&y, shares + member * r->size + at, sizeof y);        \
            if (r->op == MPI_SUM) x = y + x;                             \
            else if (!(r->op == MPI_MIN ? x < y : x > y)) x = y;         \
        }                                                                \
        memcpy(result + at, &x, sizeof x);                               \
    }

static void fold(const struct seat *seat, const struct reduction *r) {
    const char *shares = seat->rendezvous->shares;
    char *result = result_of(seat, r->size);
    bool wraps = r->op == MPI_SUM; // which C defines only without a sign
    if (r->number == FLOAT64) FOLD(double)
    else if (r->number == FLOAT32) FOLD(float)
    else if (r->number == INT32 && !wraps) FOLD(int32_t)
    else if (r->number == INT64 && !wraps) FOLD(int64_t)
    else if (r->number == INT32 || r->number == UINT32) FOLD(uint32_t)
    else FOLD(uint64_t)
}

HOT bool replace(uint64_t *word, uint64_t *seen, uint64_t value) {
    return __atomic_compare_exchange_n(word, seen, value, false, __ATOMIC_SEQ_CST, __ATOMIC_ACQUIRE);
}

// Returns whether all members have met. If not, none has, and all go on to Go.
static bool meet(const struct seat *seat, uint64_t purpose, const struct reduction *reduction) {
    uint64_t *attempt = &seat->rendezvous->attempt, seen = PEEK(*attempt), joined;
    uint32_t mine = *seat->collectives;
    const uint64_t this = (uint64_t)mine << NUMBER_SHIFT, next = this + (UINT64_C(1) << NUMBER_SHIFT);
    uint64_t before;
    do {
        int32_t behind = (int32_t)((uint32_t)(seen >> NUMBER_SHIFT) - mine);
        uint64_t arrivals = behind == 0 ? seen % SUCCESS_BIT / ARRIVAL : 0;
        if (behind > 0 || (arrivals && (seen & PURPOSE) != purpose)) return false;
        before = seen & SUCCESS_BIT;
        if (arrivals + 1 < (uint64_t)seat->members) {
            joined = this | before | (arrivals + 1) * ARRIVAL | purpose;
        } else {
            if (reduction) fold(seat, reduction);
            joined = next | (before ^ SUCCESS_BIT);
        }
    } while (!replace(attempt, &seen, joined));

    for (int round = 0; (seen = PEEK(*attempt)) >> NUMBER_SHIFT == mine;) {
        if (!pause_briefly(cache.pace, &round)) replace(attempt, &seen, next | before);
    }
    // Others may be further on by now, but no later attempt can have succeeded without this member.
    if ((seen & SUCCESS_BIT) == before) return false;
    ++*seat->collectives;
    return true;
}

HOT const struct seat *seat_of(MPI_Comm comm) {
    const struct cached_comm *entry = cached_comm(comm);
    return entry && entry->seat.rendezvous && undisturbed(cache.pace) ? &entry->seat : NULL;
}

HOT bool hot_Barrier(MPI_Comm comm) {
    const struct seat *seat = seat_of(comm);
    return seat && meet(seat, 0, NULL);
}

HOT bool hot_Allreduce(const void *send, void *receive, int count, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm) {
    const struct seat *seat = seat_of(comm);
    struct cached_type type = cached_type(datatype);
    uint64_t operation = op == MPI_SUM ? 1 : op == MPI_MIN ? 2 : op == MPI_MAX ? 3 : 0;
    int64_t size = (int64_t)count * type.size;
    if (!seat || !type.number || !operation || size <= 0 || size > LARGEST_SHARE || !usable(receive)) return false;
    if (send == MPI_IN_PLACE) send = receive;
    else if (!usable(send) || overlap(send, receive, (size_t)size)) return false;

    copy(seat->rendezvous->shares + seat->index * size, send, size);
    uint64_t purpose = (uint64_t)count << 10 | operation << 8 | type_code(datatype);
    if (!meet(seat, purpose, &(struct reduction){type.number, op, (int)size})) return false;
    copy(receive, result_of(seat, (int)size), size);
    return true;
}

// A promise of MPI_MODE_NOPUT for an epoch that does follow is left to Go, which holds others to it.
HOT bool hot_Win_fence(int assert, MPI_Win win) {
    const struct cached_window *entry = &cache.windows[cache_index((uint64_t)win, 0, CACHED_WINDOWS)];
    bool first = assert & MPI_MODE_NOPRECEDE, last = assert & MPI_MODE_NOSUCCEED;
    int known = MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED | MPI_MODE_NOSTORE | (last ? MPI_MODE_NOPUT : 0);
    if (!win || entry->handle != (uint64_t)win || (assert & ~known) || !undisturbed(cache.pace)) return false;
    if (*entry->access > (first ? MAY_FENCE : IN_FENCE) || !meet(&entry->seat, (uint64_t)(first + 2 * last), NULL)) return false;
    *entry->access = last ? NO_ACCESS : MAY_FENCE;
    return true;
}

#endif
