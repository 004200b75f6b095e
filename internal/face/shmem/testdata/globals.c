// Variables keep their values and addresses as they become symmetric, and a forked child has its own.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

long initialised = 5;
static char untouched[1 << 29];
static long set_early[1024];
static const int constant[2] = {8, 9};

int main(void) {
    set_early[700] = 6;
    start();
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    CHECK(usage.ru_maxrss * 1024 < (long)sizeof untouched / 2);
    CHECK(shmem_g(&initialised, right) == 5 && shmem_g(&set_early[700], right) == 6 && shmem_g(&constant[1], right) == 9);
    shmem_p(&untouched[sizeof untouched - 1], 'a' + me, right);
    shmem_barrier_all();
    CHECK(untouched[sizeof untouched - 1] == 'a' + left);

    int status;
    pid_t child = fork();
    if (child == 0) {
        int inherited = set_early[700] == 6 && untouched[sizeof untouched - 1] == 'a' + left;
        initialised = 0;
        _exit(!inherited);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0 && initialised == 5);
    return finish();
}
