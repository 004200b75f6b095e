// C repeats the puts of an epoch from MPI_Win_start, but neither before the target's next post nor after the end.
// pes: 2
// expect: ok
#include "../check.h"

int main(void) {
    int *cells, class;
    MPI_Group all, other;
    MPI_Win win;
    start();
    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 1, &right, &other);
    MPI_Win_allocate(8 * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &cells, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    for (int round = 0; round < 200; round++) {
        MPI_Win_post(other, 0, win);
        MPI_Win_start(other, 0, win);
        for (int i = 0; i < 8; i++) CHECK(MPI_Put(&round, 1, MPI_INT, right, i, 1, MPI_INT, win) == MPI_SUCCESS);
        MPI_Win_complete(win);
        MPI_Error_class(MPI_Put(&round, 1, MPI_INT, right, 0, 1, MPI_INT, win), &class);
        MPI_Win_wait(win);
        for (int i = 0; i < 8; i++) CHECK(class == MPI_ERR_RMA_SYNC && cells[i] == round);
    }
    MPI_Win_free(&win);
    MPI_Group_free(&other), MPI_Group_free(&all);
    return finish();
}
