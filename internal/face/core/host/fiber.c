// Runs a rank on a stack and with thread-local memory of its own, on whichever thread its goroutine has.
#include "host.h"

#include <dlfcn.h>
#include <locale.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

__thread struct rank *self;
__thread void *simrun_face_state;

enum { USUAL_MXCSR = 0x1f80, USUAL_X87 = 0x37f };

// Swaps the running side with the other.
__attribute__((visibility("hidden"))) void simrun_swap(struct context *other);
__asm__(".pushsection .text\n"
        ".globl simrun_swap\n"
        ".hidden simrun_swap\n"
        ".p2align 4\n"
        "simrun_swap:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15; push %rax; stmxcsr (%rsp)\n"
        "  mov %fs:0, %rax; mov 8(%rdi), %rcx; mov %rax, 8(%rdi); wrfsbase %rcx\n"
        "  mov (%rdi), %rcx; mov %rsp, (%rdi); mov %rcx, %rsp\n"
        "  ldmxcsr (%rsp); pop %rax; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  ret\n"
        ".popsection\n");

// Most programs never touch the x87's settings or flags, which are slow to save.
static inline void pause_fiber(struct rank *rank) {
    uint16_t control, flags;
    char x87[28];
    __asm__ volatile("fnstcw %0; fnstsw %1" : "=m"(control), "=a"(flags));
    bool uses_x87 = control != USUAL_X87 || (uint8_t)flags;
    if (RARELY(uses_x87)) __asm__ volatile("fnstenv %0; fninit" : "=m"(x87));
    simrun_swap(&rank->other);
    if (RARELY(uses_x87)) __asm__ volatile("fldenv %0" ::"m"(x87));
}

void resume(struct rank *rank) {
    if (RARELY(rank->stopwatch.is_used)) start_stopwatch(&rank->stopwatch);
    simrun_swap(&rank->other);
    if (RARELY(rank->stopwatch.is_used)) stop_stopwatch(&rank->stopwatch);
}

// A call into Go is a return from resume. Go may have functions called before it answers.
static uint64_t cross(int api, int function, const void *caller, uint64_t *args) {
    __builtin_unwind_init(); // the checks look for the program's pointers in its registers
    struct rank *rank = self;
    struct fiber *f = &rank->fiber;
    __asm__ volatile("mov %%rbp, %2; mov %%rsp, %1; lea 0(%%rip), %0" : "=&r"(f->crossing.pc), "=&r"(f->crossing.sp), "=&r"(f->crossing.fp));
    f->api = api, f->function = function, f->caller = (uintptr_t)caller, f->args = args;
    for (pause_fiber(rank); RARELY(f->callee); pause_fiber(rank)) {
        f->result = f->callee(f->words[0], f->words[1], f->words[2], f->words[3], f->words[4], f->words[5]);
        f->api = FIBER_RETURNED;
    }
    return f->result;
}

// gfortran starts a thread for a unit with asynchronous transfers, which runs in a copy but on no fiber.
static uint64_t serve_thread(int api, int function, const uint64_t *args) {
    if (api == FIBER_WRITES) return (uint64_t)write(function, (const void *)args[0], args[1]);
    return api == FIBER_SLEEPS ? (uint64_t)usleep((useconds_t)(args[0] / 1000)) : 0;
}

uint64_t enter(int api, int function, const void *caller, uint64_t *args) {
    if (RARELY(!self)) return serve_thread(api, function, args);
    const struct fiber *f = &self->fiber;
    return RARELY(f->follow) ? f->follow(f->followed, cross, api, function, caller, args) : cross(api, function, caller, args);
}

simrun_entry *simrun_enter = enter;

void leave(int wait_status) {
    if (!self) _exit(WEXITSTATUS(wait_status));
    self->fiber.wait_status = wait_status;
    for (;;) cross(FIBER_ENDED, 0, NULL, NULL);
}

static void begin(void) {
    __asm__ volatile(".cfi_undefined rip");
    self = rank_around(__builtin_frame_address(0));
    simrun_face_state = face_state(self);
    uselocale(LC_GLOBAL_LOCALE); // sets the thread's tables for ctype.h
    if (image.reads_cpu_time) cpu_time();
    ((void (*)(void))self->fiber.callee)();
    __builtin_trap();
}

// What glibc keeps at the thread pointer.
struct thread_head {
    void *self, *modules, *self_again;
    int is_one_of_several, scope;
    uintptr_t system, stack_guard, pointer_guard;
};

// These are the dynamic linker's, for the C library and the sanitizers.
void *_dl_allocate_tls(void *memory);
void _dl_deallocate_tls(void *memory, bool frees);
void _dl_get_tls_static_info(size_t *size, size_t *alignment);
extern const uint32_t _thread_db_sizeof_pthread, _thread_db_pthread_tid[3];

size_t thread_memory_size(void) {
    size_t size, alignment;
    _dl_get_tls_static_info(&size, &alignment);
    return size + alignment;
}

static char *thread_pointer_of(struct rank *rank, size_t *size) {
    size_t alignment;
    _dl_get_tls_static_info(size, &alignment);
    return (char *)(((uintptr_t)rank - _thread_db_sizeof_pthread) & -alignment);
}

bool start_fiber(struct rank *rank, void (*run)(void)) {
    enum { FIRST_ID = 1 << 23, SAVED_WORDS = 7, OFFSET = 2 }; // a lock knows its holder by an ID, and no thread has these
    static int threads;
    size_t size;
    char *thread = thread_pointer_of(rank, &size);
    if (!_dl_allocate_tls(thread)) return false;
    struct thread_head *head = (void *)thread, *model = (void *)thread_pointer();
    *head = (struct thread_head){head, head->modules, head, true, 0, model->system, model->stack_guard, model->pointer_guard};
    *(int *)(thread + _thread_db_pthread_tid[OFFSET]) = FIRST_ID + __atomic_fetch_add(&threads, 1, __ATOMIC_RELAXED) % FIRST_ID;

    uintptr_t *frame = (uintptr_t *)((uintptr_t)(thread + _thread_db_sizeof_pthread - size) & -16ul) - 2 - SAVED_WORDS;
    frame[0] = USUAL_MXCSR, frame[SAVED_WORDS] = (uintptr_t)begin;
    rank->fiber.thread = (uintptr_t)thread;
    rank->other = (struct context){frame, thread};
    rank->fiber.callee = (__typeof__(rank->fiber.callee))(void (*)(void))run;
    return true;
}

void end_fiber(struct rank *rank) { _dl_deallocate_tls(thread_pointer_of(rank, &(size_t){0}), false); }
