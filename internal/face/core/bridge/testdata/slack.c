// Go's monitor thread has a long timer slack, and every other thread has the program's own.
// pes: 2
// expect: ok
#include "../../../mpi/testdata/check.h"

#include <dirent.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { OWN = 70000, LONG = 10 * 1000 * 1000 };

// The number that one of a thread's files begins with, or -1.
static long number_in(int thread, const char *name) {
    char path[64];
    long number = -1;
    sprintf(path, "/proc/%d/%s", thread, name);
    FILE *file = fopen(path, "r");
    CHECK(file);
    if (fscanf(file, "%ld", &number) != 1) number = -1;
    fclose(file);
    return number;
}

int main(void) {
    CHECK(!prctl(PR_SET_TIMERSLACK, OWN));
    start();
    int slow = 0, flag;
    DIR *threads = opendir("/proc/self/task");
    for (struct dirent *entry; (entry = readdir(threads));) {
        int thread = atoi(entry->d_name);
        if (!thread || number_in(thread, "timerslack_ns") == OWN) continue;
        CHECK(!slow && number_in(thread, "timerslack_ns") == LONG);
        slow = thread;
    }
    CHECK(slow);

    // The monitor is the thread that naps while calls are made. Go's others wait on futexes.
    for (int tries = 0; number_in(slow, "syscall") != SYS_nanosleep; tries++) {
        CHECK(tries < 50000);
        MPI_Iprobe(0, 0, WORLD, &flag, MPI_STATUS_IGNORE);
        usleep(100);
    }
    return finish();
}
