// A handler that interrupts Go code must run on the alternate stack, for a goroutine's own is too small.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stddef.h>

static int (*next_sigaction)(int, const struct sigaction *, struct sigaction *);

// Done at load, since dlsym is not safe in a handler.
__attribute__((constructor)) static void find_next_sigaction(void) {
    next_sigaction = dlsym(RTLD_NEXT, "sigaction");
}

int sigaction(int number, const struct sigaction *action, struct sigaction *previous) {
    if (!next_sigaction) find_next_sigaction(); // another library's constructor may come first
    if (!action) return next_sigaction(number, NULL, previous);
    struct sigaction on_stack = *action;
    on_stack.sa_flags |= SA_ONSTACK;
    return next_sigaction(number, &on_stack, previous);
}

static sighandler_t install(int number, sighandler_t handler, int flags) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, previous;
    return sigaction(number, &action, &previous) == 0 ? previous.sa_handler : SIG_ERR;
}

sighandler_t signal(int number, sighandler_t handler) { return install(number, handler, SA_RESTART); }

// What signal means to a program compiled as strict ISO C.
sighandler_t __sysv_signal(int number, sighandler_t handler) {
    return install(number, handler, SA_RESETHAND | SA_NODEFER);
}
