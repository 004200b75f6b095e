// The face for MPICH's own ABI. It stands on the standard face: each function has a list of the
// arguments that the two ABIs pass differently, and one interpreter applies it.
#ifndef SIMRUN_MPICH_FACE_H
#define SIMRUN_MPICH_FACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core.h"

#pragma GCC visibility push(hidden)

// Every argument is an integer or a pointer, and so travels as one word. An int leaves the upper half undefined.
typedef long word;
enum { MAX_WORDS = 13 };

// A kind of handle or enumeration. A value that is no constant is the same in both ABIs.
struct kind {
    long (*to_standard)(long value), (*to_mpich)(long value);
    bool standard_is_wide, mpich_is_wide; // a word in memory, not an int
};

#include "kinds.h"

// The codes that a program adds follow MPI_ERR_LASTCODE, which differs.
static inline long swap_added_codes(long code) {
    enum { STANDARD_LAST = 16383, MPICH_LAST = 0x3fffffff, ROOM = 1 << 20 };
    if (code > STANDARD_LAST && code < STANDARD_LAST + ROOM) return code - STANDARD_LAST + MPICH_LAST;
    if (code > MPICH_LAST && code < MPICH_LAST + ROOM) return code - MPICH_LAST + STANDARD_LAST;
    return code;
}

enum form { END, VALUE, VALUES, STATUSES, BUFFER, DETACHED, FUNCTION };
enum direction { IN = 1, OUT = 2 };

// How the length of VALUES or STATUSES follows from the argument that "from" names.
enum rule { ONE, INT, LONG, SPAWNED, PEERS, SOURCES, DESTINATIONS };

struct change {
    uint8_t position, form, direction, rule, from;
    const struct kind *kind;
    const struct change *callback; // the changes to the arguments of a FUNCTION
};

// A repair translates outputs after the call. It sees the user's arguments, and the standard ABI's result.
typedef void repair(const word *args, int code);
repair repair_abi_version, repair_contents, repair_contents_c, repair_attribute, repair_spawn, repair_spawn_multiple;

struct function {
    const char *name;
    repair *repair;
    const struct change *changes;
    void *standard; // found at the first call
};

int call_standard(struct function *function, const void *return_address, const word *args);
// Says that something is not implemented, and returns the standard ABI's code.
int call_missing(const char *name, const void *caller);

// A function of the standard face, whose name this library has taken.
void *find_standard(const char *name);
#define STANDARD(name) ((__typeof__(PMPI_##name) *)find_standard("PMPI_" #name))

// Returns what the standard face must call in place of a callback, or 0 if there are too many.
word relay_for(word callback, const struct change *changes);
enum { MAX_CALLBACKS = 256 };

struct mpich_status {
    int count_low, count_high_and_cancelled, source, tag, error;
};

// As in internal/face/mpi.
struct standard_status {
    int source, tag, error, size_low, size_high, cancelled, unused[2];
};

struct standard_status status_to_standard(const struct mpich_status *status);
// Stores the fields that are not UNTOUCHED.
void status_to_mpich(const struct standard_status *from, struct mpich_status *to);
#define UNTOUCHED INT32_MIN

// The standard face reports other addresses as errors.
static inline bool is_pointer(word address) { return address >= 4096 && address < 1L << 47; }

// If the call came from mpi4py, returns the "file:line" of the Python code that made it.
const char *python_place(const void *return_address);

#pragma GCC visibility pop

#endif
