// The translator for MPICH's and Open MPI's ABIs, each of which is "foreign" here. It stands on the standard face: each
// function has a list of the arguments that the two ABIs pass differently, and one interpreter applies it.
#ifndef SIMRUN_ABI_FACE_H
#define SIMRUN_ABI_FACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core.h"
#include "layouts/status.h"

#pragma GCC visibility push(hidden)

// Every argument is an integer or a pointer, and so travels as one word. An int leaves the upper half undefined.
typedef long word;
enum { MAX_WORDS = 13 };

// A kind of handle or enumeration. A value that is no constant is the same in both ABIs.
struct kind {
    long (*to_standard)(long value), (*to_foreign)(long value);
    bool standard_is_wide, foreign_is_wide; // a word, not an int
    long (*from_fortran)(long value), (*to_fortran)(long value); // to and from the standard ABI
};
extern const struct kind unchanged_kind;

#include "abi.h"

static inline long to_standard(const struct kind *kind, word given) { return kind->to_standard(kind->foreign_is_wide ? given : (int)given); }

// The codes that a program adds follow MPI_ERR_LASTCODE, which differs.
enum { STANDARD_LAST_CODE = 16383, MOST_ADDED_CODES = 1 << 20 };

static inline long move_added_code(long code, long from, long to) { return code > from && code < from + MOST_ADDED_CODES ? code - from + to : code; }
static inline long added_code_to_standard(long code) { return move_added_code(code, FOREIGN_ERR_LASTCODE, STANDARD_LAST_CODE); }
static inline long added_code_to_foreign(long code) { return move_added_code(code, STANDARD_LAST_CODE, FOREIGN_ERR_LASTCODE); }

// For an ABI whose predefined handles are the addresses of objects. The list ends with a null one.
extern const struct predefined {
    const void *object;
    long handle;
} predefined_objects[];
long handle_of_object(long address), object_of_handle(long handle);

enum form { END, VALUE, VALUES, STATUSES, TEXT, DETACHED, FUNCTION };
enum direction { IN = 1, OUT = 2 };

// How the length of VALUES or STATUSES follows from the argument that "from" names.
enum rule { ONE, INT, LONG, SPAWNED, PEERS, SOURCES, DESTINATIONS };

struct change {
    uint8_t position, form, direction, rule, from;
    uint16_t limit; // of a TEXT, whose length goes to the argument "from" unless that is 0
    const struct kind *kind;
    const struct change *callback; // the changes to the arguments of a FUNCTION
};

// A repair translates outputs after the call. It sees the user's arguments, and the standard ABI's result.
typedef void repair(const word *args, int code);
repair repair_abi_version, repair_version, repair_contents, repair_contents_c, repair_attribute, repair_spawn, repair_spawn_multiple,
    repair_hints, repair_operation;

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

// An adapter calls a callback that has a form of its own, with the arguments of the usual form and a word of state.
typedef int adapter(word callback, word state, const word *args);

// Returns what the standard face must call in place of a callback, or 0 if there are too many.
word relay_for(word callback, const struct change *changes, adapter *adapter, word state);
enum { MAX_CALLBACKS = 256 };
#define TOO_MANY_CALLBACKS "a 257th callback function in the ABI of a prebuilt program"
// From now on an operation's function is called through the adapter. The state is released once the handle is used again.
void adapt_operation(word op, adapter *adapter, word state, void (*release)(word state));
extern const struct change User_function[], Comm_errhandler_function[], File_errhandler_function[], Session_errhandler_function[], Win_errhandler_function[];

// All that the translator keeps for a rank.
struct rank {
    struct adapted *_Atomic adapted_operations;
    int host, io, last_code; // predefined attributes
};
struct rank *this_rank(void);

// Every language has the same integers. One pair holds the size in bytes, low half first.
struct foreign_status {
    int words[FOREIGN_F_STATUS_SIZE];
};

struct standard_status status_to_standard(const struct foreign_status *status);
// Stores the fields that are not UNTOUCHED.
void status_to_foreign(const struct standard_status *from, struct foreign_status *to);
#define UNTOUCHED INT32_MIN

// The standard face reports other addresses as errors.
static inline bool is_pointer(word address) { return address >= 4096 && address < 1L << 56; }

// What is known beforehand of the Python code that has made a call.
struct python_frames {
    struct python_frames *outer; // a callback may be making this call
    size_t count;
    const char *places[16];
};

// These bracket a call. The first returns its caller, which for mpi4py is the locator's to find.
const void *enter_from_python(struct python_frames *frames, const void *return_address);
void leave_to_python(const struct python_frames *frames);

#pragma GCC visibility pop

#if FOREIGN_IS_PRIVATE
#define EXPORTED __attribute__((visibility("hidden")))
#else
#define EXPORTED
#endif

#endif
