// What a process may do to itself. A program lists its habits, and its argument picks one, which runs on 2 ranks.
#define _GNU_SOURCE
#include <errno.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

#define CHECK(condition)                                                            \
    do {                                                                            \
        if (!(condition)) {                                                         \
            fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition); \
            _exit(3);                                                               \
        }                                                                           \
    } while (0)

static struct habit {
    const char *name;
    void (*run)(void);
} habits[64], *habits_end = habits;

#define HABIT(name)                                                                                            \
    static void name(void);                                                                                    \
    __attribute__((constructor)) static void list_##name(void) { *habits_end++ = (struct habit){#name, name}; } \
    static void name(void)

static int rank;

static void start_with(int level) {
    MPI_Init_thread(NULL, NULL, level, &level);
    MPI_Comm_rank(WORLD, &rank);
}

static void start(void) { start_with(MPI_THREAD_SERIALIZED); }

static void finish(void) {
    MPI_Finalize();
    if (rank == 0) puts("ok");
}

// Spends a moment in the engine, and leaves garbage there.
static void work(void) {
    static char value[1000];
    char got[sizeof value];
    int length = sizeof got, found;
    MPI_Info info;
    memset(value, 'v', sizeof value - 1);
    MPI_Info_create(&info);
    MPI_Info_set(info, "key", value);
    MPI_Info_get_string(info, "key", &length, got, &found);
    MPI_Info_free(&info);
    CHECK(found && strcmp(got, value) == 0);
}

// Is enough for the garbage to be collected.
static void work_long(void) {
    for (int i = 0; i < 10000; i++) work();
}

// Takes each path: a collective, and a message that is read in place.
static void exchange(void) {
    static int out[1 << 16], in[1 << 16];
    int sum;
    out[60000] = rank + 1;
    MPI_Sendrecv(out, 1 << 16, MPI_INT, !rank, 9, in, 1 << 16, MPI_INT, !rank, 9, WORLD, MPI_STATUS_IGNORE);
    MPI_Allreduce(&in[60000], &sum, 1, MPI_INT, MPI_SUM, WORLD);
    CHECK(sum == 3);
}

static void in_thread(void *(*run)(void *), size_t stack_size) {
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, stack_size) == 0 && pthread_create(&thread, &attributes, run, NULL) == 0);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv) {
    for (struct habit *h = habits; h < habits_end; h++)
        if (argc > 1 && strcmp(h->name, argv[1]) == 0) return h->run(), 0;
    return 4;
}
