// Makes the mistake whose line its argument gives, once the C face has taken over each call. The comment
// there is what simrun must say.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

#define MISTAKE if (wrong && atoi(argv[1]) == __LINE__)
// The line's call is right at first, and in the last round has the other argument.
#define LATE_MISTAKE if (atoi(argv[1]) == __LINE__)
#define THEN(right, other) (wrong ? (other) : (right))

static void rule_out_any_tag(void) {
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_assert_no_any_tag", "true");
    MPI_Comm_set_info(WORLD, info);
    MPI_Info_free(&info);
}

int main(int argc, char **argv) {
    long data[64] = {0}, sums[2], *base, *gone = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MPI_Datatype column;
    MPI_Win win;
    CHECK(argc == 2);
    start();
    MPI_Type_vector(4, 1, 8, MPI_LONG, &column);
    MPI_Type_commit(&column);
    MPI_Win_allocate(sizeof data, sizeof *data, MPI_INFO_NULL, WORLD, &base, &win);
    for (int round = 0; round < 20; round++) {
        int wrong = round == 19;
        MPI_Barrier(WORLD);
        MPI_Allreduce(data, sums, 1, MPI_LONG, MPI_SUM, WORLD);
        MISTAKE rank ? MPI_Barrier(WORLD) : MPI_Allreduce(data, sums, 1, MPI_LONG, MPI_SUM, WORLD); // enter different collectives
        MISTAKE MPI_Allreduce(data, sums, 1, MPI_LONG, rank ? MPI_MAX : MPI_SUM, WORLD); // different operations
        MISTAKE MPI_Allreduce(data, sums, 1 + rank, MPI_LONG, MPI_SUM, WORLD); // disagree on the size
        MISTAKE MPI_Allreduce(data, sums, 1, rank ? MPI_DOUBLE : MPI_LONG, MPI_SUM, WORLD); // warning: disagree on the type
        MISTAKE MPI_Allreduce(data, data + 1, 2, MPI_LONG, MPI_SUM, WORLD); // warning: buffers of a collective overlap
        MISTAKE MPI_Allreduce(gone, sums, 1, MPI_LONG, MPI_SUM, WORLD); // memory that cannot be used
        MISTAKE rank ? MPI_Barrier(WORLD) : MPI_Recv(data, 1, MPI_LONG, 1, 0, WORLD, MPI_STATUS_IGNORE); // simrun: deadlock
        MISTAKE fork() ? wait(NULL) : MPI_Barrier(WORLD); // forked child

        int sent = 1;
        LATE_MISTAKE MPI_Send(data, THEN(1, 2), MPI_LONG, right, 0, WORLD); // does not fit a receive buffer
        else LATE_MISTAKE MPI_Send(data, 1, THEN(MPI_LONG, MPI_DOUBLE), right, 0, WORLD); // warning: a message of MPI_DOUBLE is received as MPI_LONG
        else LATE_MISTAKE MPI_Send(data, 1, MPI_LONG, right, THEN(0, -1), WORLD); // the tag is -1
        else LATE_MISTAKE MPI_Send(THEN(data, gone), 1, MPI_LONG, right, 0, WORLD); // memory that cannot be used
        else LATE_MISTAKE MPI_Send(data, 1, MPI_LONG, right, 0, WORLD), sent = !wrong; // warning: a message was never received
        else MPI_Send(data, 1, MPI_LONG, right, 0, WORLD);
        MISTAKE MPI_Recv(gone, 1, MPI_LONG, left, 0, WORLD, MPI_STATUS_IGNORE); // memory that cannot be used
        MISTAKE MPI_Recv(data, 1, MPI_LONG, size, 0, WORLD, MPI_STATUS_IGNORE); // the source is 2
        MISTAKE rule_out_any_tag(), MPI_Recv(data, 1, MPI_LONG, left, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE), sent = 0; // warning: uses a wildcard
        if (sent) MPI_Recv(data, 1, MPI_LONG, left, 0, WORLD, MPI_STATUS_IGNORE);

        MPI_Win_fence(0, win);
        MPI_Put(data, 1, column, right, 39, 1, column, win);
        MISTAKE MPI_Put(data, 1, column, right, 40, 1, column, win); // bytes 320..519 are beyond a window
        MISTAKE MPI_Put(data, 4, MPI_DOUBLE, right, 0, 1, column, win); // warning: a transfer of MPI_DOUBLE arrives as MPI_LONG
        MISTAKE MPI_Get(gone, 64, MPI_LONG, right, 0, 64, MPI_LONG, win); // memory that cannot be used
        MISTAKE MPI_Win_fence(MPI_MODE_NOPRECEDE, win); // warning: a fence with MPI_MODE_NOPRECEDE completes operations
        MISTAKE MPI_Win_lock_all(0, win); // has operations that no fence has closed
        MISTAKE MPI_Win_fence(rank * MPI_MODE_NOSUCCEED, win); // warning: ranks disagree on MPI_MODE_NOPRECEDE
        MISTAKE MPI_Win_fence(MPI_MODE_NOPUT, win), MPI_Put(data, 1, column, right, 0, 1, column, win); // warning: has asserted MPI_MODE_NOPUT
        MISTAKE rank ? 0 : MPI_Win_set_info(win, MPI_INFO_ENV); // disagree on how often the hints
        MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
        MISTAKE MPI_Put(data, 1, column, right, 0, 1, column, win); // accessed outside any epoch
    }
    MPI_Win_free(&win);
    MPI_Type_free(&column);
    LATE_MISTAKE MPI_Finalize(), MPI_Comm_size(WORLD, &size); // is called after MPI_Finalize
    return finish();
}
