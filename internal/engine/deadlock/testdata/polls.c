// Each scenario polls for something that never comes. Those without a mark give up, or are released, in the end.
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static int rank, flag, value, one = 1, *cell;
static volatile int stop;
static const char *scenario;
static MPI_Request requests[3];
static MPI_Win win;

// Long enough for two searches.
enum { PATIENCE = 1300 * 1000, NAP = 500 };

static int is(const char *name) { return !strcmp(scenario, name); }
static void probe(void) { MPI_Iprobe(1, 9, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE); }
static void on_alarm(int number) { stop = number; }
static void *stop_later(void *unused) { return usleep(PATIENCE), stop = 1, unused; }

static void *idle(void *unused) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&mutex);
    pthread_cond_wait(&never, &mutex);
    return unused;
}

static void hang(void) {
    pthread_t thread;
    if (is("probe")) {
        while (!flag) MPI_Iprobe(1 - rank, 3, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE); // <- probe
    } else if (is("tests_beside_an_idle_thread") && rank == 0) {
        pthread_create(&thread, NULL, idle, NULL);
        MPI_Irecv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &requests[1]);
        for (int done = 0; done < 3; usleep(NAP)) {
            for (int i = done = 0; i < 3; i++, done += flag) MPI_Test(&requests[i], &flag, MPI_STATUS_IGNORE); // <- tests_beside_an_idle_thread
        }
    } else if (is("fetch_and_flush")) {
        MPI_Win_lock_all(0, win);
        do {
            MPI_Fetch_and_op(NULL, &value, MPI_INT, 1 - rank, 0, MPI_NO_OP, win); // <- fetch_and_flush
            MPI_Win_flush(1 - rank, win);                                         // <- fetch_and_flush
        } while (!value);
    } else if (is("swap_under_lock")) {
        do {
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
            MPI_Compare_and_swap(&rank, &one, &value, MPI_INT, 0, 0, win); // <- swap_under_lock
            MPI_Win_unlock(0, win);
        } while (!value);
    } else if (is("sync") && rank == 0) {
        MPI_Win_lock_all(0, win);
        while (!*(volatile int *)cell) MPI_Win_sync(win); // <- sync
    }
}

// None of these loops changes anything near the top of its stack.
static void give_up(void) {
    pthread_t thread;
    if (is("coarse_clock")) {
        for (time_t end = time(NULL) + 2; time(NULL) < end; usleep(NAP)) probe();
    } else if (is("wtime")) {
        for (double end = MPI_Wtime() + PATIENCE / 1e6; MPI_Wtime() < end; usleep(NAP)) probe();
    } else if (is("work")) {
        static volatile double x = 1;
        for (; x > 1e-9; probe(), usleep(20 * NAP)) {
            for (int i = 0; i < 100000; i++) x *= 1 - 1.6e-6;
        }
    } else if (is("count_on_the_heap")) {
        for (volatile int *count = calloc(1 << 20, sizeof *count); count[1 << 19]++ < PATIENCE / NAP; usleep(NAP)) probe();
    } else if (is("count_in_the_window")) {
        for (volatile int *count = cell; ++*count < PATIENCE / NAP; usleep(NAP)) probe();
    } else if (is("count_in_another_rank")) {
        MPI_Win_lock_all(0, win);
        for (; !flag; usleep(NAP)) {
            MPI_Fetch_and_op(&one, &value, MPI_INT, 1, 0, MPI_SUM, win);
            MPI_Win_flush(1, win);
            flag = value >= PATIENCE / NAP, value = 0;
        }
        MPI_Win_unlock_all(win);
    } else if (is("alarm")) {
        signal(SIGALRM, on_alarm);
        for (alarm(2); !stop; usleep(NAP)) probe();
    } else if (is("thread")) {
        for (pthread_create(&thread, NULL, stop_later, NULL); !stop; usleep(NAP)) probe();
        pthread_join(thread, NULL);
    } else if (is("file")) {
        for (FILE *zeros = popen("head -c 2600 /dev/zero", "r"); read(fileno(zeros), &value, 1) == 1; usleep(NAP)) probe();
    } else if (is("count_for_ever")) {
        for (volatile unsigned count = 0; !flag; count++, usleep(NAP)) probe();
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    scenario = argv[1];
    requests[0] = requests[2] = MPI_REQUEST_NULL;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_allocate(sizeof *cell, sizeof *cell, MPI_INFO_NULL, MPI_COMM_WORLD, &cell, &win);
    *cell = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    hang();
    if (rank == 0) give_up();
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_free(&win);
    MPI_Finalize();
}
