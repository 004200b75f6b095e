#include "habits.h"

#include <fcntl.h>
#include <fenv.h>
#include <float.h>
#include <limits.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>

static void *exchange_later(void *unused) {
    usleep(100000);
    exchange();
    finish();
    return unused;
}

HABIT(main_thread_leaves_last) {
    start();
    finish();
    pthread_exit(NULL);
}

HABIT(main_thread_leaves_first) {
    pthread_t thread;
    start();
    exchange();
    pthread_create(&thread, NULL, exchange_later, NULL);
    pthread_exit(NULL);
}

static void *start_and_finish(void *unused) { return start(), exchange_later(unused); }

HABIT(main_thread_leaves_without_a_call) {
    pthread_t thread;
    pthread_create(&thread, NULL, start_and_finish, NULL);
    pthread_exit(NULL);
}

HABIT(finalize_at_exit) {
    atexit(finish);
    start();
    exchange();
}

static int destructor_finishes;

__attribute__((destructor)) static void destroy(void) {
    if (destructor_finishes) exchange(), finish();
}

HABIT(finalize_in_a_destructor) {
    start();
    destructor_finishes = 1;
}

static void *do_everything(void *unused) { return start(), work_long(), exchange(), finish(), unused; }

HABIT(small_thread_stack) { in_thread(do_everything, PTHREAD_STACK_MIN); }

static ucontext_t scheduler, coroutines[2];
static int current;

static void coroutine(void) {
    for (;;) {
        work();
        swapcontext(&coroutines[current], &scheduler);
        if (current) exchange();
    }
}

HABIT(coroutines_on_small_stacks) {
    enum { GUARD = 64 << 10, STACK = 16 << 10 };
    start();
    for (int i = 0; i < 2; i++) {
        char *guard = mmap(NULL, GUARD + STACK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        mprotect(guard + GUARD, STACK, PROT_READ | PROT_WRITE);
        getcontext(&coroutines[i]);
        coroutines[i].uc_stack = (stack_t){.ss_sp = guard + GUARD, .ss_size = STACK};
        makecontext(&coroutines[i], coroutine, 0);
    }
    for (int i = 0; i < 10000; i++) current = i % 100 == 0, swapcontext(&scheduler, &coroutines[current]);
    finish();
}

static void finish_and_exit(int number) { finish(), exit(0); }

HABIT(floating_point_state) {
    double huge[100] = {DBL_MAX}, sum[100] = {DBL_MAX};
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    int traps = fegetexcept();
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
    start();
    work_long();
    CHECK(!fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT));
    MPI_Reduce_local(huge, sum, 100, MPI_DOUBLE, MPI_SUM);
    CHECK(fegetround() == FE_UPWARD && sum[0] > DBL_MAX);
    if (traps) { // which few arm64 processors have
        signal(SIGFPE, finish_and_exit);
        *(volatile double *)sum = *(volatile double *)huge * 2;
        CHECK(!"the trap is still on");
    }
    finish();
}

HABIT(limits_affinity_and_errno_stay) {
    struct rlimit files;
    cpu_set_t cores, now;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = 100;
    setrlimit(RLIMIT_NOFILE, &files);
    CPU_ZERO(&cores);
    CPU_SET(sched_getcpu(), &cores);
    sched_setaffinity(0, sizeof cores, &cores);
    errno = EDOM;
    start();
    exchange();
    CHECK(errno == EDOM);
    CHECK(getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur == 100);
    CHECK(sched_getaffinity(0, sizeof now, &now) == 0 && CPU_EQUAL(&cores, &now));
    finish();
}

HABIT(environment_and_folder_change_before_init) {
    unsetenv("PATH"), unsetenv("HOME"), setenv("MINE", "1", 1);
    CHECK(chdir("/") == 0);
    start();
    clearenv();
    exchange();
    finish();
}

HABIT(children) {
    char line[100] = "";
    int status;
    start();
    exchange();
    CHECK(system("exit 7") == 7 << 8);
    FILE *child = popen("grep SigBlk /proc/self/status", "r");
    CHECK(fgets(line, sizeof line, child) && strstr(line, "0000000000000000") && pclose(child) == 0);
    if (fork() == 0) exit(5);
    CHECK(wait(&status) > 0 && status == 5 << 8);
    exchange();
    finish();
}

HABIT(user_changes) {
    start();
    exchange();
    CHECK(setuid(getuid() ? getuid() : 65534 - rank) == 0);
    exchange();
    finish();
}

// Files of the program's own then take the numbers.
static void close_everything(void) {
    for (int fd = 3; fd < 64; fd++) close(fd);
    for (int fd = 3; fd < 16; fd++) CHECK(memfd_create("mine", 0) == fd);
}

HABIT(descriptors_closed_after_init) {
    start();
    close_everything();
    exchange();
    for (int fd = 3; fd < 16; fd++) CHECK(lseek(fd, 0, SEEK_END) == 0);
    finish();
}

HABIT(shared_memory_replaced_by_a_file) { // 1: closed its descriptor
    void *memory;
    start();
    dup2(memfd_create("mine", 0), 3);
    MPI_Alloc_mem(64 << 20, MPI_INFO_NULL, &memory);
}

HABIT(descriptors_closed_before_init) { // 2: closed
    close_everything();
    start();
}

static void lower(int resource, rlim_t value) { setrlimit(resource, &(struct rlimit){value, value}); }

HABIT(little_address_space) { // 1: ulimit -v
    lower(RLIMIT_AS, 300 << 20);
    start();
}

HABIT(little_data) { // 1: -d
    lower(RLIMIT_DATA, 20 << 20);
    start();
}

HABIT(no_room_for_threads) { // 1: cannot start a thread
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)1 << 60);
    pthread_setattr_default_np(&attributes);
    start();
}

HABIT(no_descriptors_left) { // 1: ulimit -n
    start();
    lower(RLIMIT_NOFILE, 3);
    exchange();
    for (;;) work(); // until Go wants a timer
}

HABIT(small_files) { // 1: ulimit -f
    void *memory;
    start();
    lower(RLIMIT_FSIZE, 1 << 20);
    MPI_Alloc_mem(64 << 20, MPI_INFO_NULL, &memory);
}

static int recurse(int depth) {
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_free(&info);
    return depth < 0 ? 0 : recurse(depth + 1) + (info == MPI_INFO_NULL);
}

HABIT(stack_overflows_in_a_call) { // 139: recurse
    start();
    lower(RLIMIT_STACK, 1 << 20);
    recurse(0);
}
