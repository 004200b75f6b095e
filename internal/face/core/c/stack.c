// Unwinds the program's stack for Go. No unwinder gets through Go's own frames, so it starts from where the thread crossed.
#include "core.h"

#include <unwind.h>

// Calls _Unwind_Backtrace, and tells it that the caller is the function that crossed.
__attribute__((visibility("hidden"))) void simrun_unwind_from(_Unwind_Trace_Fn visit, void *argument, uintptr_t pc, uintptr_t sp, uintptr_t fp);

#if defined(__x86_64__)
#define PRESERVED PRESERVED_AMD64
#define UNWIND_FROM \
    "  push %rbx; push %r12; push %r13\n" \
    "  mov %rdx, %rbx; mov %rcx, %r12; mov %r8, %r13\n" \
    "  .cfi_def_cfa r12, 0; .cfi_register rip, rbx; .cfi_register rbp, r13\n" \
    "  call _Unwind_Backtrace@PLT\n" \
    "  pop %r13; pop %r12; pop %rbx\n"
#elif defined(__aarch64__)
#define PRESERVED PRESERVED_ARM64
#define UNWIND_FROM \
    "  stp x19, x20, [sp, #-32]!; stp x21, x30, [sp, #16]\n" \
    "  mov x19, x2; mov x20, x3; mov x21, x4\n" \
    "  .cfi_def_cfa x20, 0; .cfi_register x30, x19; .cfi_register x29, x21\n" \
    "  bl _Unwind_Backtrace\n" \
    "  ldp x21, x30, [sp, #16]; ldp x19, x20, [sp], #32\n"
#endif

__asm__(".pushsection .text\n"
        ".globl simrun_unwind_from\n"
        ".hidden simrun_unwind_from\n"
        ".p2align 4\n"
        "simrun_unwind_from:\n"
        "  .cfi_startproc\n" UNWIND_FROM "  ret\n"
        "  .cfi_endproc\n"
        ".popsection\n");

struct walk {
    struct unwound *next, *end;
};

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *argument) {
    struct walk *walk = argument;
    int interrupted = 0;
    uintptr_t pc = _Unwind_GetIPInfo(context, &interrupted);
    if (!pc) return _URC_NO_REASON;
    *walk->next = (struct unwound){.pc = pc + (uintptr_t)interrupted, .bottom = _Unwind_GetCFA(context)};
    for (int number = 0; number < 32; number++)
        if (PRESERVED >> number & 1) walk->next->saved[number % 16] = _Unwind_GetGR(context, number);
    return ++walk->next < walk->end ? _URC_NO_REASON : _URC_END_OF_STACK;
}

size_t simrun_unwind(uintptr_t pc, uintptr_t sp, uintptr_t fp, struct unwound *frames, size_t room) {
    struct walk walk = {frames, frames + room};
    simrun_unwind_from(visit, &walk, pc, sp, fp);
    return (size_t)(walk.next - frames);
}
