// What was sent before a barrier has met its receive afterwards. The standard does not promise it, but
// programs count on it, since libraries make progress in a barrier.
// pes: 1
// expect: ok
#include "../check.h"

int main(void) {
    int got;
    start();
    for (volatile int round = 0; round < 30; round++) {
        MPI_Request request;
        int sent = round;
        MPI_Irecv(&got, 1, MPI_INT, 0, 0, WORLD, &request);
        MPI_Request_free(&request);
        MPI_Send(&sent, 1, MPI_INT, 0, 0, WORLD);
        MPI_Barrier(WORLD);
        CHECK(got == round);
    }
    return finish();
}
