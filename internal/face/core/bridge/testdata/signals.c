#include "habits.h"

#include <setjmp.h>
#include <sys/mman.h>
#include <sys/signalfd.h>

static volatile sig_atomic_t ticks;
static sigjmp_buf escape;

static void timer(int which, int first, int period) { setitimer(which, &(struct itimerval){{0, period}, {0, first}}, NULL); }

static void handle(int number, void (*handler)(int), int flags) { sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL); }

static void block_for_ever(void) { MPI_Recv(NULL, 0, MPI_INT, !rank, 77, WORLD, MPI_STATUS_IGNORE); }

static void tick(int number) { ticks++; }

static void tick_with_large_frame(int number) {
    volatile char frame[1 << 20];
    for (unsigned i = 0; i < sizeof frame; i += 64) frame[i] = (char)number;
    ticks++;
}

static void tick_with_calls(int number) {
    volatile char mark[256];
    int mine;
    for (unsigned i = 0; i < sizeof mark; i++) mark[i] = (char)i;
    MPI_Comm_rank(WORLD, &mine);
    CHECK(mine == rank && MPI_Wtime() > 0);
    for (int i = 0; i < 20; i++) work();
    for (unsigned i = 0; i < sizeof mark; i++) CHECK(mark[i] == (char)i);
    ticks++;
}

static void *work_under_timer(void *unused) {
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    for (int round = 1; round <= 50; round++) {
        timer(ITIMER_REAL, 200, 0);
        while (ticks < round) work();
    }
    work_long();
    return unused;
}

HABIT(large_frame_set_before_init) {
    signal(SIGALRM, tick_with_large_frame);
    start();
    work_under_timer(NULL);
    finish();
}

HABIT(large_frame_asks_for_a_signal_stack_that_its_thread_lacks) {
    sigset_t all;
    start();
    handle(SIGALRM, tick_with_large_frame, SA_ONSTACK);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    in_thread(work_under_timer, 4 << 20);
    finish();
}

HABIT(handler_calls_during_calls) {
    start_with(MPI_THREAD_MULTIPLE);
    signal(SIGALRM, tick_with_calls);
    work_under_timer(NULL);
    finish();
}

HABIT(handler_calls_from_a_signal_stack_under_a_profiler) {
    static char room[64 << 10];
    start();
    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
    handle(SIGUSR1, tick_with_calls, SA_ONSTACK);
    handle(SIGALRM, tick, SA_ONSTACK);
    timer(ITIMER_REAL, 100, 100);
    for (int i = 0; i < 500; i++) raise(SIGUSR1);
    timer(ITIMER_REAL, 0, 0);
    finish();
}

HABIT(signal_stack_turned_off) {
    start();
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    handle(SIGALRM, tick_with_large_frame, SA_ONSTACK);
    work_under_timer(NULL);
    finish();
}

HABIT(profiling_timer) {
    start();
    handle(SIGPROF, tick_with_large_frame, SA_RESTART);
    timer(ITIMER_PROF, 500, 500);
    while (ticks < 20) work();
    exchange();
    timer(ITIMER_PROF, 0, 0);
    finish();
}

static void ask_for_release(int number) { MPI_Ssend(NULL, 0, MPI_INT, 1, 1, WORLD); }

HABIT(handler_sends_while_the_rank_is_blocked) {
    start();
    MPI_Barrier(WORLD);
    if (rank == 0) {
        signal(SIGALRM, ask_for_release);
        timer(ITIMER_REAL, 20000, 0);
        block_for_ever();
    } else {
        for (int asked = 0; !asked; usleep(1000)) MPI_Iprobe(0, 1, WORLD, &asked, MPI_STATUS_IGNORE);
        MPI_Recv(NULL, 0, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE);
        MPI_Send(NULL, 0, MPI_INT, 0, 77, WORLD);
    }
    finish();
}

static void finish_and_exit(int number) {
    int finalized;
    MPI_Finalized(&finalized);
    if (!finalized) MPI_Finalize();
    if (rank == 0) puts("ok");
    exit(0);
}

// Rank 1 computes until rank 0 has been in its call for a while, and then both get the signal.
static void terminate_during(void (*call)(void)) {
    int pid = getpid();
    start();
    signal(SIGTERM, finish_and_exit);
    MPI_Bcast(&pid, 1, MPI_INT, 0, WORLD);
    if (rank == 0) call();
    usleep(50000);
    kill(pid, SIGTERM);
    raise(SIGTERM);
}

static void barrier(void) { MPI_Barrier(WORLD); }

HABIT(handler_finalizes_during_a_receive) { terminate_during(block_for_ever); }

HABIT(handler_finalizes_during_a_collective) { terminate_during(barrier); }

static void finalize(void) { MPI_Finalize(); }

HABIT(handler_finalizes_during_finalize) { terminate_during(finalize); }

HABIT(handler_finalizes_on_one_rank) {
    start();
    signal(SIGTERM, finish_and_exit);
    if (rank == 0) raise(SIGTERM);
    finish();
}

static void jump_out(int number) { siglongjmp(escape, 1); }

HABIT(handler_jumps_out_of_calls) {
    start();
    signal(SIGALRM, jump_out);
    for (volatile int round = 0; round < 50; round++) {
        if (sigsetjmp(escape, 1)) continue;
        timer(ITIMER_REAL, 300, 0);
        for (;;) work();
    }
    if (rank == 0 && !sigsetjmp(escape, 1)) {
        timer(ITIMER_REAL, 10000, 0);
        MPI_Probe(1, 77, WORLD, MPI_STATUS_IGNORE);
    }
    work_long();
    if (rank == 1) usleep(300000);
    exchange();
    finish();
}

static struct sigaction earlier;

static void chain(int number, siginfo_t *info, void *context) {
    CHECK(info->si_code == SI_QUEUE && info->si_value.sival_int == 42 && context);
    earlier.sa_handler(number);
}

HABIT(actions_are_as_the_program_left_them) {
    struct sigaction before[NSIG] = {0}, now;
    signal(SIGUSR1, tick);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGFPE, tick);
    for (int number = 1; number < NSIG; number++) sigaction(number, NULL, &before[number]);
    start();
    for (int number = 1; number < NSIG; number++) {
        if (sigaction(number, NULL, &now) != 0) continue;
        CHECK(now.sa_handler == before[number].sa_handler && (now.sa_flags & SA_ONSTACK) == (before[number].sa_flags & SA_ONSTACK));
    }
    CHECK(sigaction(SIGKILL, &before[SIGUSR1], NULL) == -1 && errno == EINVAL && signal(NSIG, tick) == SIG_ERR);
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = chain, .sa_flags = SA_SIGINFO}, &earlier);
    sigqueue(getpid(), SIGUSR1, (union sigval){42});
    sigaction(SIGUSR1, &earlier, NULL);
    raise(SIGUSR1), raise(SIGPIPE), raise(SIGFPE);
    CHECK(ticks == 3);
    if (vfork() == 0) signal(SIGUSR1, SIG_DFL), signal(SIGFPE, SIG_DFL), _exit(0); // as Python's subprocess does
    CHECK(signal(SIGUSR1, SIG_DFL) == tick && signal(SIGFPE, SIG_DFL) == tick);
    finish();
}

HABIT(one_shot_handler) {
    start();
    for (int round = 1; round <= 50; round++) {
        handle(SIGALRM, tick, SA_RESETHAND | SA_NODEFER);
        timer(ITIMER_REAL, 200, 0);
        while (ticks < round) work();
        CHECK(signal(SIGALRM, SIG_DFL) == SIG_DFL);
    }
    finish();
}

HABIT(broken_pipe_kills_a_child) {
    int ends[2], status;
    start();
    CHECK(pipe(ends) == 0 && close(ends[0]) == 0);
    if (fork() == 0) _exit(write(ends[1], "", 1));
    CHECK(wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE);
    finish();
}

HABIT(blocked_signals_wait_for_the_program) {
    const int numbers[] = {SIGUSR1, SIGCHLD, SIGPROF, SIGURG, SIGRTMIN, SIGRTMAX};
    sigset_t set, mask;
    sigemptyset(&set);
    for (int i = 0; i < 6; i++) sigaddset(&set, numbers[i]);
    sigaddset(&set, SIGBUS);
    sigprocmask(SIG_BLOCK, &set, NULL);
    start();
    work_long();
    sigprocmask(SIG_BLOCK, NULL, &mask);
    for (int number = 1; number < NSIG; number++) CHECK(sigismember(&mask, number) == sigismember(&set, number));
    int fd = signalfd(-1, &set, SFD_NONBLOCK);
    for (int i = 0; i < 6; i++) {
        struct signalfd_siginfo got;
        kill(getpid(), numbers[i]);
        usleep(2000);
        CHECK(read(fd, &got, sizeof got) == sizeof got && (int)got.ssi_signo == numbers[i]);
    }
    finish();
}

static char *page;

static void unprotect(int number) { mprotect(page, 4096, PROT_READ | PROT_WRITE); }

HABIT(program_mends_its_own_faults) {
    start();
    signal(SIGSEGV, unprotect);
    page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *(volatile char *)page = 1;
    exchange();
    finish();
}

static void abort_job(int number) { MPI_Abort(WORLD, 59); }

HABIT(handler_of_a_crash_aborts) { // 59: aborted the job with code 59
    start();
    signal(SIGSEGV, abort_job);
    if (rank == 0) *(volatile char *)page = 1;
    block_for_ever();
}

HABIT(watchdog_aborts_a_busy_rank) { // 59: aborted the job with code 59
    start();
    signal(SIGALRM, abort_job);
    timer(ITIMER_REAL, 20000, 0);
    for (;;) exchange();
}

HABIT(bad_pointer_with_a_handler_and_no_signal_stack) { // 66: memory that cannot be used
    MPI_Info info;
    start();
    signal(SIGSEGV, abort_job);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    MPI_Info_create(&info);
    MPI_Info_set(info, "key", (char *)0x10000);
}

HABIT(deadlock_under_a_fast_timer) { // 66: simrun: deadlock
    start();
    signal(SIGALRM, tick);
    timer(ITIMER_REAL, 2000, 2000);
    block_for_ever();
}

static void wait_in_handler(int number) { barrier(); }

HABIT(deadlock_in_a_handler) { // 66: MPI_Barrier
    start();
    signal(SIGALRM, wait_in_handler);
    if (rank == 0) timer(ITIMER_REAL, 10000, 0);
    if (rank == 1) usleep(100000);
    block_for_ever();
}
