// What the hot paths of all faces are written with.
#ifndef SIMRUN_INLINE_H
#define SIMRUN_INLINE_H

#include <string.h>

#define HOT static inline __attribute__((always_inline))

// A word moves inline, unlike a copy of unknown size, and in one piece, since its target may be waiting on it.
HOT void copy(void *to, const void *from, size_t size) {
    if (size == 8) memmove(to, from, 8);
    else if (size == 4) memmove(to, from, 4);
    else memmove(to, from, size);
}

#endif
