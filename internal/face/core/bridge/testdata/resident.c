// Habits of a thread that has called often enough for its goroutine to stay in Go.
#include "habits.h"

#include <setjmp.h>
#include <ucontext.h>

static void call_often(void) {
    for (int i = 0; i < 300; i++) work();
}

HABIT(pauses_of_every_length) {
    start();
    for (int pause = 0; pause < 30000; pause += 1500) {
        call_often();
        usleep(pause);
        if (rank == 0) usleep(pause); // so that the other pauses within a call
        exchange();
    }
    work_long();
    finish();
}

// While setenv moves the environment, no other thread may read it. Here that lasts until the warden is well under way.
HABIT(moves_its_environment) {
    char **kept = environ;
    start();
    environ = (char **)8192;
    call_often();
    usleep(50000);
    environ = kept;
    exchange();
    finish();
}

static void *take_a_turn(void *unused) {
    work_long();
    exchange();
    return unused;
}

HABIT(joins_a_thread_that_collects_garbage) {
    start();
    call_often();
    in_thread(take_a_turn, 1 << 20);
    take_a_turn(NULL);
    finish();
}

static void *start_and_call(void *unused) {
    start();
    call_often();
    return unused;
}

HABIT(first_caller_ends) {
    in_thread(start_and_call, 1 << 20);
    take_a_turn(NULL);
    finish();
}

static int measure_depth(MPI_Comm comm, int key, void *outer, void *depth) {
    *(long *)depth = (char *)outer - (char *)__builtin_frame_address(0);
    call_often();
    return MPI_SUCCESS;
}

HABIT(callback_runs_on_the_callers_stack) {
    long depth = 0;
    int key;
    start();
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, measure_depth, &key, &depth);
    MPI_Comm_set_attr(WORLD, key, __builtin_frame_address(0));
    call_often();
    MPI_Comm_delete_attr(WORLD, key);
    CHECK(depth > 0 && depth < 16 << 10);
    MPI_Comm_free_keyval(&key);
    finish();
}

static sigjmp_buf escape;

static void jump_out(int number) { siglongjmp(escape, 1); }

HABIT(jumps_out_of_a_wait) {
    start();
    signal(SIGALRM, jump_out);
    call_often();
    if (rank == 1) {
        usleep(300000);
    } else if (!sigsetjmp(escape, 1)) {
        ualarm(50000, 0);
        MPI_Probe(1, 1, WORLD, MPI_STATUS_IGNORE);
    }
    take_a_turn(NULL);
    finish();
}

HABIT(calls_from_a_coroutine) {
    ucontext_t home, task;
    start();
    getcontext(&task);
    task.uc_stack.ss_sp = malloc(task.uc_stack.ss_size = 64 << 10), task.uc_link = &home;
    makecontext(&task, call_often, 0);
    swapcontext(&home, &task);
    free(task.uc_stack.ss_sp);
    take_a_turn(NULL);
    finish();
}

HABIT(passes_a_bad_pointer) { // 66: resident.c:
    start();
    call_often();
    MPI_Comm_test_inter(WORLD, (int *)8192);
}

HABIT(polls_for_ever) { // 66: deadlock
    start();
    call_often();
    for (int found = 0; !found;) MPI_Iprobe(!rank, 1, WORLD, &found, MPI_STATUS_IGNORE);
}

static void probe(int number) {
    int found;
    MPI_Iprobe(!rank, 1, WORLD, &found, MPI_STATUS_IGNORE);
}

HABIT(forks_and_calls_from_a_timer) {
    start();
    signal(SIGALRM, probe);
    ualarm(2000, 2000);
    for (int pause = 0; pause < 16000; pause += 2000) {
        int status;
        call_often();
        usleep(pause);
        if (fork() == 0) exit(0);
        CHECK(wait(&status) > 0 && status == 0);
        exchange();
    }
    ualarm(0, 0);
    finish();
}

static int leave_callback(MPI_Comm comm, int key, void *value, void *state) {
    static int calls;
    if (calls++ == 0) siglongjmp(escape, 1);
    return MPI_SUCCESS;
}

HABIT(jumps_out_of_a_callback) {
    int key;
    start();
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, leave_callback, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    call_often();
    if (!sigsetjmp(escape, 1)) MPI_Comm_delete_attr(MPI_COMM_SELF, key);
    MPI_Comm_free_keyval(&key);
    in_thread(take_a_turn, 1 << 20);
    take_a_turn(NULL);
    finish();
}
