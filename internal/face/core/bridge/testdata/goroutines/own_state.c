// What a process has to itself, a rank has in either mode.
// pes: 5
// expect: ok
#include <errno.h>
#include <fenv.h>
#include <getopt.h>
#include <setjmp.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "check.h"

static int rank, constructed, initialized = 7, *pointer = &initialized, large[1 << 18] = {1};
static _Thread_local int local = 3, *local_pointer = &initialized;
static jmp_buf back;

__attribute__((constructor)) static void construct(void) { constructed++; }

static void variables(void) {
    CHECK(constructed == 1 && *pointer == 7 && local == 3 && local_pointer == &initialized && large[0] == 1);
    meet();
    *pointer = local = large[0] = rank, errno = 100 + rank;
    meet();
    CHECK(initialized == rank && local == rank && large[0] == rank && errno == 100 + rank);
}

static void c_library(void) {
    int first = rand(), firsts[2] = {first, -first};
    MPI_Allreduce(MPI_IN_PLACE, firsts, 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    CHECK(firsts[0] == -firsts[1]);
    srand(rank), srand48(rank), first = rand();
    double fraction = drand48();
    srand(rank), srand48(rank);

    char text[32];
    snprintf(text, sizeof text, "a,%d", rank);
    strtok(text, ",");
    const struct tm *date = gmtime(&(time_t){rank});
    fesetround(rank % 2 ? FE_UPWARD : FE_TONEAREST);
    meet();
    CHECK(rand() == first && drand48() == fraction && atoi(strtok(NULL, ",")) == rank && date->tm_sec == rank);
    CHECK(fegetround() == (rank % 2 ? FE_UPWARD : FE_TONEAREST));
    CHECK(atoi(getenv("SIMRUN_RANK")) == rank && atoi(getenv("PMI_SIZE")) == 5 && !getenv("LD_BIND_NOW"));
}

static void environment(void) {
    char *path = getenv("PATH");
    CHECK(path[0] >= ' ');
    meet();
    path[0] = (char)(rank + 1);
    meet();
    CHECK(getenv("PATH")[0] == rank + 1);
}

static double read_clock(clockid_t clock) {
    struct timespec now;
    CHECK(clock_gettime(clock, &now) == 0);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

static double by_clock(void) { return (double)clock() / CLOCKS_PER_SEC; }
static double by_process(void) { return read_clock(CLOCK_PROCESS_CPUTIME_ID); }
static double by_thread(void) { return read_clock(CLOCK_THREAD_CPUTIME_ID); }

static double by_usage(void) {
    struct rusage used;
    CHECK(getrusage(RUSAGE_SELF, &used) == 0);
    return used.ru_utime.tv_sec + used.ru_stime.tv_sec + (used.ru_utime.tv_usec + used.ru_stime.tv_usec) * 1e-6;
}

// Rank 0 computes for 20 ms by its own clock, while the others sleep or wait.
static void cpu_time(double (*used)(void)) {
    const double began = used(), span = 0.02;
    usleep(rank == 0 ? 5000 : 30000); // the others have read their clocks by the time that rank 0 begins
    while (rank == 0 && used() - began < span) continue;
    meet();
    CHECK(rank == 0 || (used() >= began && used() - began < span));
}

static void options(void) {
    char *words[] = {"program", "file", rank % 2 ? "-ab" : "-ba", "--size", "9", NULL}, seen[8] = "", *next = seen;
    const struct option names[] = {{"size", required_argument, NULL, 's'}, {0}};
    for (int letter; (letter = getopt_long(5, words, "ab", names, NULL)) != -1; meet()) {
        *next++ = (char)letter;
        CHECK(letter != 's' || !strcmp(optarg, "9"));
    }
    CHECK(!strcmp(seen, rank % 2 ? "abs" : "bas") && !strcmp(words[optind], "file"));
}

static void add_with_own_data(void *in, void *inout, int *count, MPI_Datatype *type) {
    int asked;
    MPI_Comm_rank(MPI_COMM_WORLD, &asked);
    CHECK(asked == rank && local == rank && *count == 1 && *type == MPI_INT);
    *(int *)inout += *(int *)in;
}

static void jump_back(MPI_Comm *comm, int *code, ...) { longjmp(back, *comm == MPI_COMM_WORLD && *code != MPI_SUCCESS ? 1 : 2); }

static void callbacks(void) {
    MPI_Op add;
    MPI_Errhandler handler;
    int sum = 1;
    MPI_Op_create(add_with_own_data, 1, &add);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, add, MPI_COMM_WORLD);
    CHECK(sum == 5);
    MPI_Op_free(&add);

    MPI_Comm_create_errhandler(jump_back, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Errhandler_free(&handler);
    switch (setjmp(back)) {
    case 0: MPI_Send(&sum, 1, MPI_INT, 99, 0, MPI_COMM_WORLD); // fall through
    case 2: CHECK(!"the handler has jumped");
    }
}

static void finish(void) {
    int ranks = 1;
    MPI_Allreduce(MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Finalize();
    if (rank == 0) usleep(20000), puts(ranks == 5 ? "ok" : "some handler has not run"); // after the others have exited
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    atexit(finish);
    argv[0][0] = (char)rank;
    variables(), c_library(), environment(), options(), callbacks();
    cpu_time(by_clock), cpu_time(by_process), cpu_time(by_thread), cpu_time(by_usage);
    CHECK(argv[0][0] == rank);
    exit(0);
}
