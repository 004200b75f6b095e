// Remembers the source lines of a language that has no return addresses. Any thread may use it.
#ifndef SIMRUN_PLACES_H
#define SIMRUN_PLACES_H

#pragma GCC visibility push(hidden)

// Returns the text that was added for a position in some code, or NULL.
const char *simrun_known_place(const void *code, long position);

// Returns a place as internal/source reads it, or "" if file is NULL. The text stays valid for good.
const char *simrun_add_place(const void *code, long position, const char *file, int line, const char *function);

#pragma GCC visibility pop

#endif
