// Short blocking messages, through the eager ring that internal/engine/comm describes.
#ifndef SIMRUN_MPI_HOT_MESSAGES_H
#define SIMRUN_MPI_HOT_MESSAGES_H

#include "cache.h"

enum { RING_LENGTH = 31, LONGEST_EAGER_MESSAGE = 216 };

struct eager_message {
    uint64_t number, key, sender, site;
    int32_t tag;
    uint16_t size, datatype;
    char payload[LONGEST_EAGER_MESSAGE];
};

struct eager_ring {
    uint64_t reserved;
    uint64_t known_taken; // spares senders the receiver's cache line
    _Alignas(128) uint64_t taken;
    _Alignas(128) struct eager_message messages[RING_LENGTH];
};

// Nothing else of the rank's could match a message, or share its buffer.
HOT bool idle(void) { return may_act(cache.pace) && !cache.pace->several && *cache.idle; }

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
    const struct cached_route *route = &cache.routes[cache_index((uint64_t)caller, dest, CACHED_ROUTES)];
    const struct cached_comm *entry = cached_comm(comm);
    if (!entry || route->caller != caller || route->dest != dest) return false;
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
    struct eager_ring *ring = cache.eager_ring;
    const struct cached_comm *entry = cached_comm(comm);
    if (!ring || !entry || !idle()) return false;
    bool any_source = source == MPI_ANY_SOURCE && entry->address.wildcards, any_tag = tag == MPI_ANY_TAG && entry->address.wildcards;
    int64_t unit = cached_type(datatype).size, room = count * unit;
    if (!any_source && (source < 0 || source >= entry->address.peers)) return false;
    if ((!any_tag && tag < 0) || !unit || room < 0 || (room && !usable(buffer)) || (status && !usable(status))) return false;

    const struct eager_message *message;
    for (int round = first_round(!crowded(cache.pace)); !(message = oldest_message(ring));) {
        if (!pause_briefly(cache.pace, &round)) return false;
    }
    uint64_t sender = message->key - entry->address.any_source - 1;
    if (PEEK(*cache.pace->inbox) || (any_source ? sender >= (uint64_t)entry->address.peers : sender != (uint64_t)source)) return false;
    if ((!any_tag && message->tag != tag) || message->datatype != type_code(datatype) || message->size > room) return false;

    if (message->size) copy(buffer, message->payload, message->size);
    if (status) { // as Go's status.fill
        status->MPI_SOURCE = (int)sender, status->MPI_TAG = message->tag;
        memcpy(status->MPI_internal, (int[]){message->size, 0, 0}, 3 * sizeof(int));
    }
    __atomic_store_n(&ring->taken, ring->taken + 1, __ATOMIC_RELEASE);
    return true;
}

#endif
