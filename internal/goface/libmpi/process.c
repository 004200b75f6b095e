//go:build mpi

// The library's life in a Go process. A thread of C's initializes it, and finalizes it when exit.go's signal comes.
#include "calls.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

MPI_Comm everybody;

static pthread_t life;
static sem_t initialized, exiting;
static int thread_level = -1;
static volatile sig_atomic_t exit_status, between_jobs;

// Libraries install handlers that print a C backtrace, but these signals are how Go panics and exits.
static void initialize(void) {
    enum { count = 4 };
    const int kept[count] = {SIGSEGV, SIGBUS, SIGFPE, SIGSYS};
    struct sigaction actions[count];
    for (int i = 0; i < count; i++) sigaction(kept[i], NULL, &actions[i]);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &thread_level);
    for (int i = 0; i < count; i++) sigaction(kept[i], &actions[i], NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &everybody);
}

// A process that fails waits only for the others to finish their output, which the launcher would cut short.
static void await_other_exits(void) {
    const double patience = 1;
    double began = MPI_Wtime();
    for (bool some_stay = true; some_stay;) {
        int64_t roll[ROLL_LENGTH] = {[ROLL_EXITS] = 1};
        MPI_Request request;
        MPI_Iallreduce(MPI_IN_PLACE, roll, ROLL_LENGTH, MPI_INT64_T, MPI_MAX, everybody, &request);
        while (!complete(request, false).found) {
            if (exit_status != 0 && MPI_Wtime() - began > patience) _exit(exit_status);
            usleep(1000);
        }
        some_stay = roll[ROLL_STAYS];
    }
}

_Noreturn void __real_exit(int status);

static void *live(void *unused) {
    initialize();
    sem_post(&initialized);
    while (sem_wait(&exiting) != 0) continue;
    await_other_exits();
    MPI_Finalize();
    __real_exit(exit_status);
}

int start_library(void) {
    sem_init(&initialized, 0, 0);
    sem_init(&exiting, 0, 0);
    if (pthread_create(&life, NULL, live, NULL) != 0) return -1;
    while (sem_wait(&initialized) != 0) continue;
    return thread_level;
}

// MPICH's launcher would kill the other processes, and report success. The status is that of simrun's misuse.
static void exit_early(int status) {
    static const char message[] = "simrun: misuse: a rank has exited before its function returned\n";
    if (status == 0 && thread_level >= 0) {
        if (write(STDERR_FILENO, message, sizeof message - 1) > 0) usleep(100000); // a launcher drops the output that it has not yet read
        status = 66;
    }
    _exit(status);
}

static _Noreturn void exit_in_order(int status) {
    exit_status = status;
    sem_post(&exiting);
    for (;;) pause();
}

// Under the race detector, Go exits through C.
void __wrap_exit(int status) {
    if (!between_jobs || pthread_equal(pthread_self(), life)) __real_exit(status);
    exit_in_order(status);
}

static void on_exit_call(int signal, siginfo_t *info, void *context) {
    if (!between_jobs) exit_early(info->si_errno);
    exit_in_order(info->si_errno);
}

void handle_exit_calls(void) {
    struct sigaction action = {.sa_sigaction = on_exit_call, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    sigaction(SIGSYS, &action, NULL);
}

void set_between_jobs(bool between) { between_jobs = between; }

// It nests, as runtime.LockOSThread does.
void hold_preemption(bool held) {
    static __thread int depth;
    if (held ? depth++ : !depth || --depth) return;
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGURG);
    pthread_sigmask(held ? SIG_BLOCK : SIG_UNBLOCK, &set, NULL);
}

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

// Go's first thread is its monitor, which wakes every 20 µs while calls wait, on a core that some rank needs. A timer slack slows it.
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
    const long millisecond = 1000000;
    static int threads;
    bool monitor = __atomic_fetch_add(&threads, 1, __ATOMIC_RELAXED) == 0;
    if (monitor) prctl(PR_SET_TIMERSLACK, millisecond);
    int error = __real_pthread_create(thread, attributes, run, argument);
    if (monitor) prctl(PR_SET_TIMERSLACK, 0L); // back to the default
    return error;
}

// The other mix-ups fail to link or to load.
bool loaded_another_library(void) {
#if defined(OPEN_MPI) || defined(MPI_ABI_VERSION)
    return false;
#else
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    return strstr(version, "Open MPI") == version;
#endif
}
