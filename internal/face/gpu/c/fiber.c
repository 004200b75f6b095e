/* Stacks, and the switch between them. ucontext would cost a system call for each switch. */
#define _GNU_SOURCE
#include "runner.h"

#include <string.h>
#include <sys/mman.h>

INTERNAL void fiber_entry(void);

/* A new stack holds what switch_stack pops: the saved registers, one of which is the function
 * that fiber_entry calls, and the address to return to. */
#if defined(__x86_64__)
enum { FRAME_WORDS = 7, ENTRY_WORD = 4, RETURN_WORD = 6 };
__asm__(".text\n"
        ".globl switch_stack, fiber_entry\n"
        ".hidden switch_stack, fiber_entry\n"
        ".p2align 4\n"
        "switch_stack:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi)\n"
        "  mov %rsi, %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  ret\n"
        "  .cfi_startproc\n"
        "  .cfi_undefined rip\n"
        "  nop\n"
        "fiber_entry:\n"
        "  call *%rbx\n"
        "  ud2\n"
        "  .cfi_endproc\n");
#elif defined(__aarch64__)
enum { FRAME_WORDS = 20, ENTRY_WORD = 0, RETURN_WORD = 11 };
__asm__(".text\n"
        ".globl switch_stack, fiber_entry\n"
        ".hidden switch_stack, fiber_entry\n"
        ".p2align 4\n"
        "switch_stack:\n"
        "  stp x19, x20, [sp, #-160]!; stp x21, x22, [sp, #16]; stp x23, x24, [sp, #32]\n"
        "  stp x25, x26, [sp, #48]; stp x27, x28, [sp, #64]; stp x29, x30, [sp, #80]\n"
        "  stp d8, d9, [sp, #96]; stp d10, d11, [sp, #112]; stp d12, d13, [sp, #128]; stp d14, d15, [sp, #144]\n"
        "  mov x2, sp; str x2, [x0]; mov sp, x1\n"
        "  ldp d8, d9, [sp, #96]; ldp d10, d11, [sp, #112]; ldp d12, d13, [sp, #128]; ldp d14, d15, [sp, #144]\n"
        "  ldp x25, x26, [sp, #48]; ldp x27, x28, [sp, #64]; ldp x29, x30, [sp, #80]\n"
        "  ldp x21, x22, [sp, #16]; ldp x23, x24, [sp, #32]; ldp x19, x20, [sp], #160\n"
        "  ret\n"
        "  .cfi_startproc\n"
        "  .cfi_undefined x30\n"
        "  nop\n"
        "fiber_entry:\n"
        "  blr x19\n"
        "  brk #0\n"
        "  .cfi_endproc\n");
#else
#error "simrun runs HIP kernels on x86-64 and AArch64 only"
#endif

/* Stack tops are staggered, or they would all fall into the same few cache sets. */
enum { STAGGER_BYTES = 64 << 10, STAGGER_STEP = 4096 + 320, STACK_SLOT_BYTES = GUARD_BYTES + STACK_BYTES + STAGGER_BYTES };

bool reserve_stacks(struct runner *r) {
    r->stacks_bytes = (size_t)MAX_THREADS_PER_BLOCK * STACK_SLOT_BYTES;
    r->stacks = mmap(NULL, r->stacks_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return r->stacks != MAP_FAILED;
}

char *stack_top(const struct runner *r, unsigned fiber) {
    return r->stacks + (size_t)(fiber + 1) * STACK_SLOT_BYTES - fiber * STAGGER_STEP % STAGGER_BYTES;
}

void *new_stack(struct runner *r, unsigned fiber, void (*entry)(void)) {
    if (fiber == r->guarded) {
        char *usable = r->stacks + (size_t)fiber * STACK_SLOT_BYTES + GUARD_BYTES;
        if (mprotect(usable, STACK_SLOT_BYTES - GUARD_BYTES, PROT_READ | PROT_WRITE) != 0) return NULL;
        r->guarded++;
    }
    uintptr_t *frame = (uintptr_t *)stack_top(r, fiber) - FRAME_WORDS;
    memset(frame, 0, FRAME_WORDS * sizeof *frame);
    frame[ENTRY_WORD] = (uintptr_t)entry;
    frame[RETURN_WORD] = (uintptr_t)fiber_entry;
    return frame;
}
