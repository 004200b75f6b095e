// Blocking messages, through the eager ring that internal/engine/comm describes.
#ifndef SIMRUN_MPI_HOT_MESSAGES_H
#define SIMRUN_MPI_HOT_MESSAGES_H

#include "cache.h"
#include "layouts/status.h"

enum { CURSOR_MASK = (1 << CURSOR_BITS) - 1, INLINE_PAYLOAD = sizeof((struct eager_message *)0)->payload };

// Nothing else of the rank's could match a message, or share its buffer.
HOT bool idle(void) { return may_act(this_rank()->pace) && !this_rank()->pace->several && *this_rank()->idle; }

// Something has come that only Go can take in.
HOT bool has_news(void) { return PEEK(*this_rank()->pace->inbox) | PEEK(*this_rank()->mail); }

HOT uint64_t cell_of(uint64_t position) { return (position >> CURSOR_BITS) % RING_LENGTH; }

HOT uint64_t lines_for(int64_t size) { return size <= INLINE_PAYLOAD ? 0 : (uint64_t)(size + LINE_SIZE - 1) / LINE_SIZE; }

HOT char *payload_of(struct eager_ring *ring, uint64_t position, int64_t size) {
    if (!lines_for(size)) return (char *)ring->messages[cell_of(position)].payload;
    return (char *)(ring + 1) + ((position - lines_for(size)) & (uint64_t)(ring->lines - 1)) * LINE_SIZE;
}

// Gives null until it has been written.
HOT const struct eager_message *oldest_message(const struct eager_ring *ring) {
    uint64_t next = ring->taken + (1 << CURSOR_BITS);
    const struct eager_message *message = &ring->messages[cell_of(next)];
    return PEEK(message->position) >> CURSOR_BITS == next >> CURSOR_BITS ? message : NULL;
}

HOT bool fits(const struct eager_ring *ring, uint64_t position, uint64_t taken) {
    return (position >> CURSOR_BITS) - (taken >> CURSOR_BITS) <= RING_LENGTH && ((position - taken) & CURSOR_MASK) <= (uint64_t)ring->lines;
}

HOT uint64_t reserve(struct eager_ring *ring, uint64_t lines) {
    for (uint64_t last = PEEK(ring->reserved); lines <= (uint64_t)ring->lines / 4;) {
        uint64_t left = -last & (uint64_t)(ring->lines - 1), cursor = last + lines + (left < lines ? left : 0);
        uint64_t next = ((last | CURSOR_MASK) + 1) | (cursor & CURSOR_MASK);
        if (!fits(ring, next, PEEK(ring->known_taken))) {
            uint64_t taken = PEEK(ring->taken);
            if (PEEK(ring->closed) || !fits(ring, next, taken)) break;
            __atomic_store_n(&ring->known_taken, taken, __ATOMIC_RELEASE);
        }
        if (__atomic_compare_exchange_n(&ring->reserved, &last, next, false, __ATOMIC_SEQ_CST, __ATOMIC_ACQUIRE)) return next;
    }
    return 0;
}

HOT bool hot_Send(const void *buffer, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) {
    const void *caller = simrun_caller ? simrun_caller : __builtin_return_address(0);
    const struct cached_route *known = ENTRY(routes, caller, dest);
    const struct route *route = &known->route;
    const struct cached_comm *entry = cached_comm(comm);
    if (!entry || known->caller != (uintptr_t)caller || known->dest != dest) return false;
    if (route->key != entry->address.any_source + (uint64_t)entry->rank + 1) return false;
    int64_t unit = cached_type(datatype).size, size = count * unit;
    if (!unit || size < 0 || tag < 0 || (size && !usable(buffer))) return false;

    uint64_t position = idle() ? reserve(route->eager_ring, lines_for(size)) : 0;
    if (!position) return false;
    struct eager_message *message = &route->eager_ring->messages[cell_of(position)];
    if (size) copy(payload_of(route->eager_ring, position, size), buffer, size);
    message->key = route->key, message->sender = route->sender, message->site = route->site;
    message->tag = tag, message->size = (int32_t)size, message->datatype = type_code(datatype);
    __atomic_store_n(&message->position, position, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(route->sleepers, __ATOMIC_SEQ_CST)) simrun_enter(SIMRUN_CORE, SIMRUN_WAKE, NULL, (uint64_t[]){route->receiver});
    return true;
}

// Only the oldest message is looked at. If that is for another receive, Go does the matching.
HOT bool hot_Recv(void *buffer, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm, MPI_Status *status) {
    const struct cached_comm *entry = cached_comm(comm);
    struct eager_ring *ring = entry ? *this_rank()->eager_ring : NULL;
    if (!ring || !idle()) return false;
    bool any_source = source == MPI_ANY_SOURCE && entry->address.wildcards, any_tag = tag == MPI_ANY_TAG && entry->address.wildcards;
    int64_t unit = cached_type(datatype).size, room = count * unit;
    if (!any_source && (source < 0 || source >= entry->address.peers)) return false;
    if ((!any_tag && tag < 0) || !unit || room < 0 || (room && !usable(buffer)) || (status && !usable(status))) return false;

    const struct eager_message *message;
    for (int round = first_round(!crowded(this_rank()->pace)); !(message = oldest_message(ring));) {
        if (!pause_briefly(this_rank()->pace, &round)) return false;
    }
    uint64_t sender = message->key - entry->address.any_source - 1;
    if (has_news() || (any_source ? sender >= (uint64_t)entry->address.peers : sender != (uint64_t)source)) return false;
    if ((!any_tag && message->tag != tag) || (message->size && message->datatype != type_code(datatype)) || message->size > room) return false;

    uint64_t position = message->position;
    if (__atomic_exchange_n((int64_t *)&ring->claims[cell_of(position)], (int64_t)position, __ATOMIC_SEQ_CST) == (int64_t)position) return false; // cancelled
    if (message->size) copy(buffer, payload_of(ring, position, message->size), message->size);
    struct standard_status *filled = (struct standard_status *)status;
    if (filled) filled->source = (int)sender, filled->tag = message->tag, filled->size_low = message->size, filled->size_high = filled->cancelled = 0;
    __atomic_store_n(&ring->taken, position, __ATOMIC_RELEASE);
    return true;
}

#endif
