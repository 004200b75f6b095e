// Barriers, fences and small reductions, held at the fast barrier that internal/engine/comm describes.
#ifndef SIMRUN_MPI_HOT_COLLECTIVES_H
#define SIMRUN_MPI_HOT_COLLECTIVES_H

#include "hot_messages.h"

// A reduction's purpose is its count, its operation and the code of its type.
enum operation { NO_OPERATION, SUM, MINIMUM, MAXIMUM };
enum { OPERATION_SHIFT = 8, COUNT_SHIFT = 10 };

HOT char *result_of(const struct barrier_slot *slot, int size) {
    struct fast_barrier *r = slot->fast_barrier;
    return size <= (int)sizeof r->short_result ? r->short_result : shares_of(slot) + slot->members * LARGEST_SHARE;
}

// In rank order, and with the operands as internal/engine/reduce has them, so that every bit is the same.
#define FOLD(T)                                                  \
    for (int at = 0; at < size; at += (int)sizeof(T)) {          \
        T x, y;                                                  \
        memcpy(&x, shares + at, sizeof x);                       \
        for (int member = 1; member < slot->members; member++) { \
            memcpy(&y, shares + member * size + at, sizeof y);   \
            if (op == SUM) x = y + x;                            \
            else if (!(op == MINIMUM ? x < y : x > y)) x = y;    \
        }                                                        \
        memcpy(result + at, &x, sizeof x);                       \
    }

static void fold(const struct barrier_slot *slot, uint64_t purpose) {
    struct cached_type type = this_rank()->types[purpose % PREDEFINED_TYPES];
    enum operation op = purpose >> OPERATION_SHIFT & MAXIMUM;
    int size = (int)(purpose >> COUNT_SHIFT) * type.size;
    const char *shares = shares_of(slot);
    char *result = result_of(slot, size);
    bool has_sign = type.number != KIND_UNSIGNED && op != SUM; // a sum wraps, which C defines only without one
    if (type.number == KIND_FLOAT && type.size == 8) FOLD(double)
    else if (type.number == KIND_FLOAT) FOLD(float)
    else if (has_sign && type.size == 4) FOLD(int32_t)
    else if (has_sign) FOLD(int64_t)
    else if (type.size == 4) FOLD(uint32_t)
    else FOLD(uint64_t)
}

// Ends a collective by taking in what was sent before it, as a wait in Go would have. Programs that free or
// cancel a receive count on that.
HOT bool take_in_messages(const char *call) {
    const struct eager_ring *ring = *this_rank()->eager_ring;
    if (has_news() || (ring && !*this_rank()->idle && oldest_message(ring))) {
        simrun_mpi_call(SIMRUN_ADVANCE, SIMRUN_CALLER, (uint64_t[]){(uint64_t)call, 0});
    }
    return true;
}

HOT const struct barrier_slot *barrier_slot_of(MPI_Comm comm) {
    const struct cached_comm *entry = cached_comm(comm);
    return entry && entry->slot.fast_barrier && may_act(this_rank()->pace) ? &entry->slot : NULL;
}

HOT bool hot_Barrier(MPI_Comm comm) {
    const struct barrier_slot *slot = barrier_slot_of(comm);
    return slot && simrun_try_barrier(this_rank()->pace, slot, 0, NULL) && take_in_messages("MPI_Barrier");
}

HOT bool hot_Allreduce(const void *send, void *receive, int count, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm) {
    const struct barrier_slot *slot = barrier_slot_of(comm);
    struct cached_type type = cached_type(datatype);
    uint64_t operation = op == MPI_SUM ? SUM : op == MPI_MIN ? MINIMUM : op == MPI_MAX ? MAXIMUM : NO_OPERATION;
    int64_t size = (int64_t)count * type.size;
    if (!slot || !type.number || !operation || size <= 0 || size > LARGEST_SHARE || !usable(receive)) return false;
    if (send == MPI_IN_PLACE) send = receive;
    else if (!usable(send) || overlap(send, receive, (size_t)size)) return false;

    copy(shares_of(slot) + slot->index * size, send, size);
    uint64_t purpose = (uint64_t)count << COUNT_SHIFT | operation << OPERATION_SHIFT | type_code(datatype);
    if (!simrun_try_barrier(this_rank()->pace, slot, purpose, fold)) return false;
    copy(receive, result_of(slot, (int)size), size);
    return take_in_messages("MPI_Allreduce");
}

// A promise of MPI_MODE_NOPUT for an epoch that does follow is left to Go, which holds others to it.
HOT bool hot_Win_fence(int assert, MPI_Win win) {
    const struct cached_window *entry = ENTRY(windows, win, 0);
    bool first = assert & MPI_MODE_NOPRECEDE, last = assert & MPI_MODE_NOSUCCEED;
    int known = MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED | MPI_MODE_NOSTORE | (last ? MPI_MODE_NOPUT : 0);
    if (!win || entry->handle != (uint64_t)win || (assert & ~known)) return false;
    if (*entry->permit.access > (first ? MAY_FENCE : IN_FENCE)) return false;
    if (!simrun_try_barrier(this_rank()->pace, &entry->permit.slot, (uint64_t)(first + 2 * last), NULL)) return false;
    *entry->permit.access = last ? NO_ACCESS : MAY_FENCE;
    return take_in_messages("MPI_Win_fence");
}

#endif
