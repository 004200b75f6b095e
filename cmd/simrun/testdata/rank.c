// A program for the launcher's tests. Its first argument names what the ranks do.
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <mpi.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int rank, size;
static char **args;

static void barrier(void) { MPI_Barrier(MPI_COMM_WORLD); }

static void hello(void) {
    int one = 1, total = 0, *program, found;
    MPI_Allreduce(&one, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &program, &found);
    printf("rank %d of %d in program %d\n", rank, total, found ? *program : -1);
}

static void host(void) {
    char name[MPI_MAX_PROCESSOR_NAME];
    int length, neighbours;
    MPI_Comm node;
    MPI_Get_processor_name(name, &length);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &neighbours);
    MPI_Comm_free(&node);
    printf("rank %d is %s of %s, and MPI says %d\n", rank, getenv("MPI_LOCALRANKID"), getenv("MPI_LOCALNRANKS"), neighbours);
}

// Rank 1 goes wrong, while rank 0 waits for it and the others are busy elsewhere.
static void on_rank_1(void (*accident)(void)) {
    printf("rank %d was here\n", rank);
    barrier();
    if (rank == 1) accident();
    if (rank > 1) pause();
    barrier();
}

static void call_exit(void) { exit(atoi(args[0])); }
static void call_abort(void) { MPI_Abort(MPI_COMM_WORLD, atoi(args[0])); }
static void call_kill(void) { raise(SIGKILL); }
static void store_at_null(void) { *(volatile int *)NULL = 1; }
static void fail_assertion(void) { assert(size < 0); }
static int recurse(int depth) {
    volatile char room[1000] = {(char)depth};
    return depth < 0 ? 0 : recurse(depth + 1) + room[0];
}
static void overflow_stack(void) { recurse(0); }

static void exits(void) { on_rank_1(call_exit); }
static void aborts(void) { on_rank_1(call_abort); }
static void killed(void) { on_rank_1(call_kill); }
static void segfaults(void) { on_rank_1(store_at_null); }
static void asserts(void) { on_rank_1(fail_assertion); }
static void overflows(void) { on_rank_1(overflow_stack); }

static void fails_late(void) {
    MPI_Finalize();
    if (rank == 1) exit(9);
    usleep(400000);
    puts("rank 0 finished its report");
    exit(0);
}

static void deadlocks(void) {
    int value;
    MPI_Recv(&value, 1, MPI_INT, (rank + 1) % size, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

// Says "ready", and then rank 0 sleeps while the others wait for it.
static void hangs(void) {
    barrier();
    if (rank == 0) puts("ready");
    while (rank == 0) pause();
    barrier();
}

static volatile sig_atomic_t asked_to_stop;
static void ask_to_stop(int number) { asked_to_stop = number; }

static void checkpoints(void) {
    signal(SIGTERM, ask_to_stop);
    barrier();
    if (rank == 0) puts("ready");
    while (!asked_to_stop) usleep(1000);
    barrier();
    if (rank == 0) puts("saved");
}

static void dies_with_lock(void) {
    int *cell;
    MPI_Win win;
    MPI_Win_allocate(sizeof *cell, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &cell, &win);
    if (rank == 1) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    barrier();
    if (rank == 1) raise(SIGKILL);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    MPI_Win_unlock(0, win);
    barrier();
}

static void kill_self(int number) { (void)number, raise(SIGKILL); }

static void dies_in_collective(void) {
    signal(SIGALRM, kill_self);
    if (rank == 1) ualarm(20000, 0);
    for (;;) MPI_Allreduce(MPI_IN_PLACE, &(int){1}, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

// Writes each line in small pieces, so that only the launcher can keep it whole.
static void stutters(void) {
    for (int line = 0; line < 50; line++) {
        for (int piece = 0; piece < 20; piece++) dprintf(1 + line % 2, "%d", rank);
        barrier();
        dprintf(1 + line % 2, "\n");
    }
}

// Writes mebibytes of lines, or of one line.
static void floods(void) {
    static char block[1 << 20];
    memset(block, 'x', sizeof block);
    for (size_t i = 127; strcmp(args[1], "lines") == 0 && i < sizeof block; i += 128) block[i] = '\n';
    for (int left = atoi(args[0]); left > 0; left--) assert(write(1, block, sizeof block) == sizeof block);
}

static void asks(void) {
    char answer[64];
    if (rank == 0) dprintf(1, "name? ");
    if (fgets(answer, sizeof answer, stdin)) printf("rank %d read %s", rank, answer);
}

static void leaves_child(void) {
    if (fork() != 0) return;
    if (rank == 1) setsid();
    for (;;) pause();
}

static void calls_from_child(void) {
    if (rank == 1 && fork() == 0) barrier();
    wait(NULL);
    barrier();
}

static void runs_command(void) { assert(system("echo from a shell") == 0); }

static void allocates_window(void) {
    void *base;
    MPI_Win win;
    MPI_Win_allocate((MPI_Aint)atoll(args[0]) << 30, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    MPI_Win_free(&win);
}

static void puts_privately(void) {
    int cell = -1;
    MPI_Win win;
    MPI_Win_create(&cell, sizeof cell, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    MPI_Put(&rank, 1, MPI_INT, (rank + 1) % size, 0, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
    printf("rank %d got %d\n", rank, cell);
}

// Large messages, and a strided get from private memory. Every rank has its buffers at the same address.
static void moves_much(void) {
    enum { COUNT = 200000 };
    int *out = mmap((void *)(1L << 36), 2 * sizeof(int[COUNT]), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int *in = out + COUNT, left = (rank + size - 1) % size, right = (rank + 1) % size;
    for (int i = 0; i < COUNT; i++) out[i] = i * size + rank;
    MPI_Sendrecv(out, COUNT, MPI_INT, right, 0, in, COUNT, MPI_INT, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < COUNT; i++) assert(in[i] == i * size + left);
    MPI_Win win;
    MPI_Datatype even;
    MPI_Type_vector(COUNT / 2, 1, 2, MPI_INT, &even);
    MPI_Type_commit(&even);
    MPI_Win_create(out, sizeof(int[COUNT]), sizeof *out, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    MPI_Get(in, COUNT / 2, MPI_INT, right, 0, 1, even, win);
    MPI_Win_fence(0, win);
    for (int i = 0; i < COUNT / 2; i++) assert(in[i] == 2 * i * size + right);
    MPI_Accumulate(&size, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, win);
    MPI_Win_fence(0, win);
    if (rank == 0) printf("sum %d\n", out[0]);
    MPI_Win_free(&win);
    MPI_Type_free(&even);
}

// Each rank writes to so many mebibytes of a window.
static void fills_window(void) {
    void *base;
    MPI_Win win;
    MPI_Aint bytes = (MPI_Aint)atoll(args[0]) << 20;
    MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    memset(base, 1, (size_t)bytes);
    MPI_Win_free(&win);
}

static void forbid_process_vm(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_process_vm_writev, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_process_vm_readv, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };
    assert(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    assert(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){sizeof rules / sizeof *rules, rules}) == 0);
}

// Fills the job's shared memory with one byte, from an offset on.
static void scribble(void) {
    char line[512], *start, *end;
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps))
        if (strstr(line, "memfd:simrun") && sscanf(line, "%p-%p", (void **)&start, (void **)&end) == 2)
            memset(start + atoi(args[1]), atoi(args[0]), (size_t)(end - start - atoi(args[1])));
}

static void scribbles(void) {
    barrier();
    if (rank == 1) scribble();
    hello();
    puts_privately();
}

static void spawns(void) {
    MPI_Comm other;
    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL)
        MPI_Comm_spawn(args[0], args + 1, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other, MPI_ERRCODES_IGNORE);
    else
        printf("child %d of %s\n", rank, getenv("SIMRUN_SIZE"));
    MPI_Comm_disconnect(&other);
}

#define SCENE(name) {#name, name}
static const struct {
    const char *name;
    void (*play)(void);
} scenes[] = {
    SCENE(hello), SCENE(host), SCENE(exits), SCENE(aborts), SCENE(killed), SCENE(segfaults), SCENE(asserts),
    SCENE(overflows), SCENE(fails_late), SCENE(deadlocks), SCENE(hangs), SCENE(checkpoints), SCENE(dies_with_lock),
    SCENE(dies_in_collective), SCENE(stutters), SCENE(floods), SCENE(asks), SCENE(leaves_child),
    SCENE(calls_from_child), SCENE(runs_command), SCENE(allocates_window), SCENE(puts_privately), SCENE(scribbles),
    SCENE(spawns), SCENE(moves_much), SCENE(fills_window),
};

int main(int argc, char **argv) {
    if (getenv("FORBID_PROCESS_VM")) forbid_process_vm();
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    args = argv + 2;
    size_t scene = 0;
    while (strcmp(scenes[scene].name, argv[1]) != 0) assert(++scene < sizeof scenes / sizeof *scenes);
    scenes[scene].play();
    MPI_Finalize();
    return 0;
}
