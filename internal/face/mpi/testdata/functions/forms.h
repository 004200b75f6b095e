// What the programs here share. One that is written with SIZED tests the int forms of its functions, and the
// large forms when its _c twin includes it. They are written for 2 to 4 ranks.
#include "../check.h"

#ifdef LARGE
#define SIZED(name) MPI_##name##_c
typedef MPI_Count Count, Extent;
typedef MPI_Aint Displ;
#else
#define SIZED(name) MPI_##name
typedef int Count, Displ;
typedef MPI_Aint Extent;
#endif

// For what the standard leaves to the library, so that the rest can be tried on another.
#define CHECK_OURS(condition) CHECK(!on_simrun() || (condition))
static inline int on_simrun(void) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Get_library_version(version, &(int){0});
    return !strncmp(version, "simrun", 6);
}

enum { MOST = 4, ROOM = 64, UNTOUCHED = -1 };

static int sent[ROOM], got[ROOM], want[ROOM];

// Two ints. Giving 2 of MPI_INT on one side and 1 of these on the other shows arguments that were mixed up.
static MPI_Datatype pair;

static inline int sent_by(int sender, int index) { return 100 * (sender + 1) + index; }

static inline void clear(int *data) { memset(data, UNTOUCHED, sizeof got); }

// Notes that got[at...] should become a sender's sent[from...].
static inline void expect(int at, int sender, int from, int count) {
    for (int i = 0; i < count; i++) want[at + i] = sent_by(sender, from + i);
}

// Compares all of got, gaps included, and clears it.
#define ARRIVED() arrived(__FILE__, __LINE__)
static inline void arrived(const char *file, int line) {
    for (int i = 0; i < ROOM; i++) {
        if (got[i] == want[i]) continue;
        fprintf(stderr, "%s:%d: rank %d has %d at %d, not %d\n", file, line, rank, got[i], i, want[i]);
        exit(3);
    }
    clear(got);
}

static inline int count_of(const MPI_Status *status, MPI_Datatype type) {
    Count count = -1;
    SIZED(Get_count)(status, type, &count);
    return count;
}

static inline void start_with_data(void) {
    start();
    CHECK(size >= 2 && size <= MOST);
    for (int i = 0; i < ROOM; i++) sent[i] = sent_by(rank, i);
    clear(got), clear(want);
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
}

static inline int finish_with_data(void) {
    MPI_Type_free(&pair);
    return finish();
}
