// What the machine takes with no library in the way: bare memory | barrier PROCESSES | start PROCESSES
#include <limits.h>
#include <linux/futex.h>
#include <spawn.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include "timing.h"

enum { MIB = 1 << 20 };
extern char **environ;

struct barrier {
    atomic_int arrived, generation;
};

static void *shared(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    return memory;
}

static void reap(int children) {
    for (int status; children > 0; children--) REQUIRE(wait(&status) > 0 && status == 0);
}

static void time_memory(void) {
    int (*volatile call)(int) = abs; // the least that a shared library can do
    MEASURE(1, "empty_call", 1000000, call(1));
    MEASURE(1, "two_empty_calls", 1000000, call(1); call(2));

    atomic_long *counter = shared(sizeof *counter);
    MEASURE(1, "atomic_add", 1000000, atomic_fetch_add(counter, 1));
    REQUIRE(*counter == 1000000);

    char *volatile target = shared(MIB), *block = malloc(MIB); // volatile, so that no copy is optimized away
    memset(block, 7, MIB);
    MEASURE(1, "memcpy", 1000, memcpy(target, block, MIB));
    REQUIRE(target[MIB - 1] == 7);
}

static void meet(struct barrier *b, int processes) {
    int generation = b->generation;
    if (++b->arrived < processes) {
        while (b->generation == generation) syscall(SYS_futex, &b->generation, FUTEX_WAIT, generation, NULL, NULL, 0);
        return;
    }
    b->arrived = 0;
    b->generation++;
    syscall(SYS_futex, &b->generation, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

static void time_barrier(int processes) {
    struct barrier *b = shared(sizeof *b);
    pid_t child = 1;
    for (int i = 1; i < processes && child > 0; i++) REQUIRE((child = fork()) >= 0);
    meet(b, processes);
    MEASURE(child > 0, "futex_barrier", 20000 / processes, meet(b, processes));
    if (child > 0) reap(processes - 1);
}

static void start(char *self, int processes) {
    char *args[] = {self, NULL};
    pid_t child;
    for (int i = 0; i < processes; i++) REQUIRE(posix_spawn(&child, self, NULL, NULL, args, environ) == 0);
    reap(processes);
}

int main(int argc, char **argv) {
    if (argc == 1) return 0;
    int processes = argc > 2 ? atoi(argv[2]) : 1;
    REQUIRE(processes > 0);
    if (strcmp(argv[1], "memory") == 0) time_memory();
    if (strcmp(argv[1], "barrier") == 0) time_barrier(processes);
    if (strcmp(argv[1], "start") == 0) MEASURE(1, "process_start", 1, start(argv[0], processes));
    return 0;
}
