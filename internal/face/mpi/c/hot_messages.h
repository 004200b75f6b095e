// Short blocking messages, through the mailbox that internal/engine/comm describes.
#ifndef SIMRUN_MPI_HOT_MESSAGES_H
#define SIMRUN_MPI_HOT_MESSAGES_H

#include "cache.h"

enum { LETTERS = 31, LONGEST_LETTER = 216 };

struct letter {
    uint64_t number, key, sender, site;
    int32_t tag;
    uint16_t size, datatype;
    char payload[LONGEST_LETTER];
};

struct mailbox {
    uint64_t reserved;
    uint64_t known_taken; // spares senders the receiver's cache line
    _Alignas(128) uint64_t taken;
    _Alignas(128) struct letter letters[LETTERS];
};

// Nothing else of the rank's could match a message, or share its buffer.
HOT bool idle(void) { return may_act(cache.pace) && !cache.pace->several && *cache.idle; }

// Gives null until it has been written.
HOT const struct letter *oldest_letter(const struct mailbox *box) {
    const struct letter *letter = &box->letters[box->taken % LETTERS];
    return PEEK(letter->number) == box->taken + 1 ? letter : NULL;
}

HOT bool reserve(struct mailbox *box, uint64_t *position) {
    *position = PEEK(box->reserved);
    do {
        if ((int64_t)(*position - PEEK(box->known_taken)) < LETTERS) continue;
        uint64_t taken = PEEK(box->taken);
        if ((int64_t)(*position - taken) >= LETTERS) return false;
        __atomic_store_n(&box->known_taken, taken, __ATOMIC_RELEASE);
    } while (!__atomic_compare_exchange_n(&box->reserved, position, *position + 1, false, __ATOMIC_SEQ_CST, __ATOMIC_ACQUIRE));
    return true;
}

HOT bool hot_Send(const void *buffer, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) {
    const void *caller = simrun_caller ? simrun_caller : __builtin_return_address(0);
    const struct cached_route *route = &cache.routes[cache_index((uint64_t)caller, dest, CACHED_ROUTES)];
    const struct cached_comm *entry = cached_comm(comm);
    if (!entry || route->caller != caller || route->dest != dest) return false;
    if (route->key != entry->address.any_source + (uint64_t)entry->rank + 1) return false;
    int64_t unit = cached_type(datatype).size, size = count * unit;
    if (!unit || size < 0 || size > LONGEST_LETTER || tag < 0 || (size && !usable(buffer))) return false;

    uint64_t position;
    if (!idle() || !reserve(route->mailbox, &position)) return false;
    struct letter *letter = &route->mailbox->letters[position % LETTERS];
    if (size) copy(letter->payload, buffer, size);
    letter->key = route->key, letter->sender = route->sender, letter->site = route->site;
    letter->tag = tag, letter->size = (uint16_t)size, letter->datatype = (uint16_t)type_code(datatype);
    __atomic_store_n(&letter->number, position + 1, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(route->dozers, __ATOMIC_SEQ_CST)) simrun_enter(SIMRUN_CORE, SIMRUN_RING, NULL, (uint64_t[]){route->receiver});
    return true;
}

// Only the oldest letter is looked at. If that is for another receive, Go sorts the mail.
HOT bool hot_Recv(void *buffer, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm, MPI_Status *status) {
    struct mailbox *box = cache.mailbox;
    const struct cached_comm *entry = cached_comm(comm);
    if (!box || !entry || !idle()) return false;
    bool any_source = source == MPI_ANY_SOURCE && entry->address.wildcards, any_tag = tag == MPI_ANY_TAG && entry->address.wildcards;
    int64_t unit = cached_type(datatype).size, room = count * unit;
    if (!any_source && (source < 0 || source >= entry->address.peers)) return false;
    if ((!any_tag && tag < 0) || !unit || room < 0 || (room && !usable(buffer)) || (status && !usable(status))) return false;

    const struct letter *letter;
    for (int round = first_round(!crowded(cache.pace)); !(letter = oldest_letter(box));) {
        if (!pause_briefly(cache.pace, &round)) return false;
    }
    uint64_t sender = letter->key - entry->address.any_source - 1;
    if (PEEK(*cache.pace->inbox) || (any_source ? sender >= (uint64_t)entry->address.peers : sender != (uint64_t)source)) return false;
    if ((!any_tag && letter->tag != tag) || letter->datatype != type_code(datatype) || letter->size > room) return false;

    if (letter->size) copy(buffer, letter->payload, letter->size);
    if (status) { // as Go's status.fill
        status->MPI_SOURCE = (int)sender, status->MPI_TAG = letter->tag;
        memcpy(status->MPI_internal, (int[]){letter->size, 0, 0}, 3 * sizeof(int));
    }
    __atomic_store_n(&box->taken, box->taken + 1, __ATOMIC_RELEASE);
    return true;
}

#endif
