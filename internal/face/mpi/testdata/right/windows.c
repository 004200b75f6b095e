// Each flavour of window, each kind of epoch, and the atomics.
// pes: 3
// expect: ok
#include "../check.h"

static void exercise(MPI_Win win, long *cells, MPI_Aint right_base, MPI_Aint root_base) {
    long mine = rank, one = 1, got, unset = 0;
    MPI_Win_fence(0, win);
    MPI_Put(&mine, 1, MPI_LONG, right, right_base, 1, MPI_LONG, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    CHECK(cells[0] == left);

    MPI_Request request;
    MPI_Win_lock_all(0, win);
    MPI_Rget(&got, 1, MPI_LONG, right, right_base, 1, MPI_LONG, win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(got == rank);
    MPI_Fetch_and_op(&one, &got, MPI_LONG, 0, root_base + 8, MPI_SUM, win);
    MPI_Win_flush(0, win);
    MPI_Compare_and_swap(&one, &unset, &got, MPI_LONG, 0, root_base + 16, win);
    MPI_Win_unlock_all(win);
    MPI_Allreduce(MPI_IN_PLACE, &got, 1, MPI_LONG, MPI_SUM, WORLD);
    CHECK(got == size - 1);

    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
    MPI_Get_accumulate(NULL, 0, MPI_DATATYPE_NULL, &got, 1, MPI_LONG, 0, root_base + 8, 1, MPI_LONG, MPI_NO_OP, win);
    MPI_Win_unlock(0, win);
    CHECK(got == size);

    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    CHECK(MPI_Put(&mine, 1, MPI_LONG, right, right_base, 1, MPI_LONG, win) == MPI_ERR_RMA_SYNC);
    MPI_Win_lock_all(0, win);
    CHECK(MPI_Put(&mine, 1, MPI_LONG, right, right_base + 20, 1, MPI_LONG, win) == MPI_ERR_RMA_RANGE);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

int main(void) {
    start();
    static long created[3], attached[3];
    long *allocated;
    MPI_Win win;
    MPI_Win_create(created, sizeof created, 1, MPI_INFO_NULL, WORLD, &win);
    exercise(win, created, 0, 0);

    MPI_Aint *window_size, bases[3];
    int flag, *flavor;
    MPI_Win_allocate(sizeof created, 1, MPI_INFO_NULL, WORLD, &allocated, &win);
    MPI_Win_get_attr(win, MPI_WIN_SIZE, &window_size, &flag);
    MPI_Win_get_attr(win, MPI_WIN_CREATE_FLAVOR, &flavor, &flag);
    CHECK(*window_size == sizeof created && *flavor == MPI_WIN_FLAVOR_ALLOCATE);
    exercise(win, memset(allocated, 0, sizeof created), 0, 0);

    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &win);
    MPI_Win_attach(win, attached, sizeof attached);
    MPI_Get_address(attached, &bases[rank]);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, bases, 1, MPI_AINT, WORLD);
    exercise(win, attached, bases[right], bases[0]);
    return finish();
}
