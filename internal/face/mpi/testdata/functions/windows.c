// Each one-sided operation, on each kind of window and in each kind of epoch.
// pes: 3
// expect: ok
#include "forms.h"

// Each side is 4 ints, from the target's third.
#define ORIGIN sent, 4, MPI_INT
#define RESULT got, 2, pair
#define TARGET right, 2, 2, pair

static MPI_Win win;
static int *base;

// Ends an epoch, and checks that the left has made cells 2 to 5 a multiple of its data.
#define WINDOW_HOLDS(times)                                                                                    \
    do {                                                                                                       \
        MPI_Barrier(WORLD), MPI_Win_sync(win);                                                                 \
        for (int i = 0; i < 8; i++) CHECK(base[i] == (i >= 2 && i < 6 ? (times) * sent_by(left, i - 2) : 0)); \
        MPI_Barrier(WORLD);                                                                                    \
    } while (0)

#define FETCHED(times)                                           \
    do {                                                         \
        for (int i = 0; i < 4; i++) want[i] = (times) * sent[i]; \
        ARRIVED();                                               \
    } while (0)

static void passive_target(void) {
    MPI_Request request;
    MPI_Win_lock_all(0, win);
    memset(base, 0, 8 * sizeof *base), MPI_Win_sync(win);
    WINDOW_HOLDS(0);
    SIZED(Put)(ORIGIN, TARGET, win), MPI_Win_flush_all(win);
    WINDOW_HOLDS(1);
    SIZED(Accumulate)(ORIGIN, TARGET, MPI_SUM, win), MPI_Win_flush_all(win);
    WINDOW_HOLDS(2);
    SIZED(Get)(RESULT, TARGET, win), MPI_Win_flush_local_all(win);
    FETCHED(2);
    SIZED(Get_accumulate)(ORIGIN, RESULT, TARGET, MPI_SUM, win), MPI_Win_flush_all(win);
    FETCHED(2);
    WINDOW_HOLDS(3);

    SIZED(Rput)(ORIGIN, TARGET, win, &request), MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_Win_flush_all(win);
    WINDOW_HOLDS(1);
    SIZED(Raccumulate)(ORIGIN, TARGET, MPI_SUM, win, &request), MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_Win_flush_all(win);
    WINDOW_HOLDS(2);
    SIZED(Rget)(RESULT, TARGET, win, &request), MPI_Wait(&request, MPI_STATUS_IGNORE);
    FETCHED(2);
    SIZED(Rget_accumulate)(ORIGIN, RESULT, TARGET, MPI_SUM, win, &request), MPI_Wait(&request, MPI_STATUS_IGNORE);
    FETCHED(2);
    MPI_Win_flush_all(win);
    WINDOW_HOLDS(3);
    MPI_Win_unlock_all(win);
}

static void active_target(void) {
    MPI_Group all, origin, target;
    int size_of_all, done;
    MPI_Win_get_group(win, &all);
    CHECK(!MPI_Group_size(all, &size_of_all) && size_of_all == size);
    MPI_Group_incl(all, 1, &left, &origin), MPI_Group_incl(all, 1, &right, &target);
    MPI_Barrier(WORLD);
    for (int polling = 0; polling < 2; polling++) {
        MPI_Win_post(origin, 0, win);
        if (polling) {
            CHECK(!MPI_Win_test(win, &done) && !done);
            MPI_Barrier(WORLD);
        }
        MPI_Win_start(target, 0, win);
        SIZED(Put)(sent + polling, 1, MPI_INT, right, 0, 1, MPI_INT, win);
        MPI_Win_complete(win);
        if (!polling) MPI_Win_wait(win);
        while (polling && !done) MPI_Win_test(win, &done);
        CHECK(base[0] == sent_by(left, polling));
    }
    MPI_Group_free(&all), MPI_Group_free(&origin), MPI_Group_free(&target);
}

static void use_and_free(void) {
    passive_target();
    active_target();
    MPI_Win_free(&win);
}

int main(void) {
    static int memory[8];
    start_with_data();
    SIZED(Win_create)(base = memory, sizeof memory, sizeof(int), MPI_INFO_NULL, WORLD, &win);
    use_and_free();
    SIZED(Win_allocate)(sizeof memory, sizeof(int), MPI_INFO_NULL, WORLD, &base, &win);
    use_and_free();

    MPI_Aint bytes;
    Displ unit;
    int *theirs;
    SIZED(Win_allocate_shared)(sizeof memory, sizeof(int), MPI_INFO_NULL, WORLD, &base, &win);
    SIZED(Win_shared_query)(win, right, &bytes, &unit, &theirs);
    CHECK(bytes == sizeof memory && unit == sizeof(int) && theirs == base + 8 * (right - rank));
    use_and_free();
    return finish_with_data();
}
