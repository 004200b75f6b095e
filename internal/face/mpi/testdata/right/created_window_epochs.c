// Every kind of epoch and operation on the program's own memory, drawn from a seed, against a model that each rank keeps.
// pes: 3
// expect: ok
#include "../check.h"

enum { RANKS = 3, STRIPE = 6000, SUMS = 8, LENGTH = RANKS * STRIPE + SUMS, EPOCHS = 400 };
enum { PUT, STRIDED_PUT, MANY_PUTS, GET, STRIDED_GET, ADD_THEN_FETCH, SHARED_SUM, KINDS };
enum { FENCE, START, LOCK, EPOCH_KINDS };

static long memory[LENGTH], model[RANKS][LENGTH];
static long out[RANKS][STRIPE], in[RANKS][STRIPE], expected[RANKS][STRIPE];
static MPI_Win win;

static int draw(int bound) {
    static unsigned long state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    return (int)(state >> 33) % bound;
}

// Each origin has a stripe of its own at each target, and another one in the next epoch.
static void operate(int origin, int target, int epoch) {
    int kind = draw(KINDS), count = 1 + draw(draw(4) ? 40 : STRIPE / 2), start = (origin + epoch) % RANKS * STRIPE, mine = origin == rank;
    int stride = kind == STRIDED_PUT || kind == STRIDED_GET ? 2 : 1, base = draw(1000);
    if (kind == SHARED_SUM) start = RANKS * STRIPE, count = SUMS;
    for (int i = 0; i < count; i++) {
        long *word = &model[target][start + i * stride];
        if (kind <= MANY_PUTS) *word = base + i;
        if (kind >= ADD_THEN_FETCH) *word += base + i;
        if (mine) out[target][i] = base + i, expected[target][i] = kind >= GET && kind <= ADD_THEN_FETCH ? *word : 0;
    }
    if (!mine) return;
    MPI_Datatype type;
    MPI_Type_vector(count, 1, stride, MPI_LONG, &type);
    MPI_Type_commit(&type);
    if (kind <= STRIDED_PUT) MPI_Put(out[target], count, MPI_LONG, target, start, 1, type, win);
    for (int i = 0; kind == MANY_PUTS && i < count; i++) MPI_Put(&out[target][i], 1, MPI_LONG, target, start + i, 1, MPI_LONG, win);
    if (kind == GET || kind == STRIDED_GET) MPI_Get(in[target], count, MPI_LONG, target, start, 1, type, win);
    if (kind >= ADD_THEN_FETCH) MPI_Accumulate(out[target], count, MPI_LONG, target, start, 1, type, MPI_SUM, win);
    if (kind == ADD_THEN_FETCH) MPI_Get_accumulate(NULL, 0, MPI_LONG, in[target], count, MPI_LONG, target, start, 1, type, MPI_NO_OP, win);
    MPI_Type_free(&type);
}

static void fill_a_mailbox(void) {
    enum { TIMES = 10000 };
    long one = 1;
    MPI_Win_fence(0, win);
    for (int i = 0; i < TIMES; i++) MPI_Accumulate(&one, 1, MPI_LONG, 0, 0, 1, MPI_LONG, MPI_SUM, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    CHECK(rank != 0 || memory[0] == model[0][0] + RANKS * TIMES);
}

int main(void) {
    start();
    MPI_Group all;
    MPI_Win_create(memory, sizeof memory, sizeof *memory, MPI_INFO_NULL, WORLD, &win);
    MPI_Win_get_group(win, &all);
    for (int epoch = 0; epoch < EPOCHS; epoch++) {
        int kind = draw(EPOCH_KINDS);
        memset(in, 0, sizeof in), memset(expected, 0, sizeof expected);
        if (kind == START) MPI_Win_post(all, 0, win), MPI_Win_start(all, 0, win);
        else MPI_Win_fence(kind == LOCK ? MPI_MODE_NOSUCCEED : 0, win);
        if (kind == LOCK) MPI_Win_lock_all(0, win);
        for (int pair = 0; pair < RANKS * RANKS; pair++) operate(pair / RANKS, pair % RANKS, epoch);
        if (kind == LOCK) MPI_Win_unlock_all(win);
        if (kind == START) MPI_Win_complete(win), MPI_Win_wait(win);
        else MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
        CHECK(memcmp(in, expected, sizeof in) == 0);
        CHECK(memcmp(memory, model[rank], sizeof memory) == 0);
    }
    fill_a_mailbox();
    MPI_Group_free(&all);
    MPI_Win_free(&win);
    return finish();
}
