// Puts and accumulates reach a created window's public copy in late epochs as in the first.
// pes: 2
// flags: -mode process -memory-model separate
// expect: ok
#include "../check.h"

enum { EPOCHS = 12, LONG = 10000 };

int main(void) {
    static int memory[1 + LONG], ones[LONG];
    for (int i = 0; i < LONG; i++) ones[i] = 1;
    start();
    MPI_Win win;
    MPI_Win_create(memory, sizeof memory, sizeof(int), MPI_INFO_NULL, WORLD, &win);
    for (int epoch = 1; epoch <= EPOCHS; epoch++) {
        MPI_Win_fence(0, win);
        MPI_Put(&epoch, 1, MPI_INT, right, 0, 1, MPI_INT, win);
        MPI_Accumulate(ones, 1, MPI_INT, right, 1, 1, MPI_INT, MPI_SUM, win);
        MPI_Accumulate(ones, LONG, MPI_INT, right, 1, LONG, MPI_INT, MPI_SUM, win);
        MPI_Win_fence(0, win);
        CHECK(memory[0] == epoch && memory[1] == 2 * epoch && memory[LONG] == epoch);
    }
    MPI_Win_free(&win);
    return finish();
}
