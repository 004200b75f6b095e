// A forked child is no rank.
// pes: 1
// stderr: forked child
// expect: misuse
#include <sys/wait.h>
#include <unistd.h>

#include "../check.h"

int main(void) {
    start();
    if (fork() == 0) MPI_Barrier(WORLD); // <- here
    wait(NULL);
    return finish();
}
