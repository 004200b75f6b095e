#include "places.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The lists only grow, at their heads, so readers need no lock.
struct place {
    struct place *next;
    const void *code;
    long position;
    char text[];
};

static struct place **list_of(const void *code, long position) {
    enum { LISTS = 1021 };
    static struct place *lists[LISTS];
    return &lists[((uintptr_t)code + (uintptr_t)position) % LISTS];
}

const char *simrun_known_place(const void *code, long position) {
    for (struct place *place = __atomic_load_n(list_of(code, position), __ATOMIC_ACQUIRE); place; place = place->next)
        if (place->code == code && place->position == position) return place->text;
    return NULL;
}

const char *simrun_add_place(const void *code, long position, const char *file, int line, const char *function) {
    size_t room = file ? strlen(file) + sizeof ":-2147483648\x1f" + strlen(function) : 1;
    struct place *place = calloc(1, sizeof *place + room), **list = list_of(code, position);
    if (!place) return "";
    place->code = code, place->position = position;
    if (file) snprintf(place->text, room, "%s:%d\x1f%s", file, line, function);
    while (!__atomic_compare_exchange_n(list, &place->next, place, 1, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {}
    return place->text;
}
