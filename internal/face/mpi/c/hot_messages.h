// Short blocking messages, through the eager ring that internal/engine/comm describes.
#ifndef SIMRUN_MPI_HOT_MESSAGES_H
#define SIMRUN_MPI_HOT_MESSAGES_H

#include "cache.h"
#include "layouts/status.h"

enum { RING_LENGTH = LENGTH(((struct eager_ring *)0)->messages), LONGEST_EAGER_MESSAGE = sizeof((struct eager_message *)0)->payload };

// Nothing else of the rank's could match a message, or share its buffer.
HOT bool idle(void) { return may_act(this_rank()->pace) && !this_rank()->pace->several && *this_rank()->idle; }

// Gives null until it has been written.
HOT const struct eager_message *oldest_message(const struct eager_ring *ring) {
    const struct eager_message *message = &ring->messages[ring->taken % RING_LENGTH];
    return PEEK(message->number) == ring->taken + 1 ? message : NULL;
}

HOT bool reserve(struct eager_ring *ring, uint64_t *position) {
    *position = PEEK(ring->reserved);
    do {
        if ((int64_t)(*position - PEEK(ring->known_taken)) < RING_LENGTH) continue;
        uint64_t taken = PEEK(ring->taken);
        if ((int64_t)(*position - taken) >= RING_LENGTH) return false;
        __atomic_store_n(&ring->known_taken, taken, __ATOMIC_RELEASE);
    } while (!__atomic_compare_exchange_n(&ring->reserved, position, *position + 1, false, __ATOMIC_SEQ_CST, __ATOMIC_ACQUIRE));
    return true;
}

HOT bool hot_Send(const void *buffer, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) {
    const void *caller = simrun_caller ? simrun_caller : __builtin_return_address(0);
    const struct cached_route *known = ENTRY(routes, caller, dest);
    const struct route *route = &known->route;
    const struct cached_comm *entry = cached_comm(comm);
    if (!entry || known->caller != (uintptr_t)caller || known->dest != dest) return false;
    if (route->key != entry->address.any_source + (uint64_t)entry->rank + 1) return false;
    int64_t unit = cached_type(datatype).size, size = count * unit;
    if (!unit || size < 0 || size > LONGEST_EAGER_MESSAGE || tag < 0 || (size && !usable(buffer))) return false;

    uint64_t position;
    if (!idle() || !reserve(route->eager_ring, &position)) return false;
    struct eager_message *message = &route->eager_ring->messages[position % RING_LENGTH];
    if (size) copy(message->payload, buffer, size);
    message->key = route->key, message->sender = route->sender, message->site = route->site;
    message->tag = tag, message->size = (uint16_t)size, message->datatype = (uint16_t)type_code(datatype);
    __atomic_store_n(&message->number, position + 1, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(route->sleepers, __ATOMIC_SEQ_CST)) simrun_enter(SIMRUN_CORE, SIMRUN_WAKE, NULL, (uint64_t[]){route->receiver});
    return true;
}

// Only the oldest message is looked at. If that is for another receive, Go does the matching.
HOT bool hot_Recv(void *buffer, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm, MPI_Status *status) {
    struct eager_ring *ring = this_rank()->eager_ring;
    const struct cached_comm *entry = cached_comm(comm);
    if (!ring || !entry || !idle()) return false;
    bool any_source = source == MPI_ANY_SOURCE && entry->address.wildcards, any_tag = tag == MPI_ANY_TAG && entry->address.wildcards;
    int64_t unit = cached_type(datatype).size, room = count * unit;
    if (!any_source && (source < 0 || source >= entry->address.peers)) return false;
    if ((!any_tag && tag < 0) || !unit || room < 0 || (room && !usable(buffer)) || (status && !usable(status))) return false;

    const struct eager_message *message;
    for (int round = first_round(!crowded(this_rank()->pace)); !(message = oldest_message(ring));) {
        if (!pause_briefly(this_rank()->pace, &round)) return false;
    }
    uint64_t sender = message->key - entry->address.any_source - 1;
    if (PEEK(*this_rank()->pace->inbox) || (any_source ? sender >= (uint64_t)entry->address.peers : sender != (uint64_t)source)) return false;
    if ((!any_tag && message->tag != tag) || message->datatype != type_code(datatype) || message->size > room) return false;

    if (message->size) copy(buffer, message->payload, message->size);
    struct standard_status *filled = (struct standard_status *)status;
    if (filled) filled->source = (int)sender, filled->tag = message->tag, filled->size_low = message->size, filled->size_high = filled->cancelled = 0;
    __atomic_store_n(&ring->taken, ring->taken + 1, __ATOMIC_RELEASE);
    return true;
}

#endif
