// Ends one rank as the C library would end a process.
#include "host.h"

#include <stdlib.h>
#include <sys/wait.h>

static __thread struct handler {
    struct handler *next;
    void (*function)(void);
    void *argument, *module;
    bool takes_status;
} *of_process, *of_thread;

static int add(struct handler **list, struct handler handler) {
    struct handler *added = malloc(sizeof *added);
    if (!added) return -1;
    handler.next = *list, *added = handler, *list = added;
    return 0;
}

// Runs those of one module, or all. A handler may add others.
static void run(struct handler **list, void *module, int status) {
    for (struct handler **link = list; *link;) {
        struct handler h = **link;
        if (module && h.module != module) {
            link = &(*link)->next;
            continue;
        }
        free(*link);
        *link = h.next, link = list;
        if (h.takes_status) ((void (*)(int, void *))h.function)(status, h.argument);
        else ((void (*)(void *))h.function)(h.argument);
    }
}

int simrun_own___cxa_atexit(void (*function)(void *), void *argument, void *module) {
    return add(&of_process, (struct handler){.function = (void (*)(void))function, .argument = argument, .module = module});
}

int simrun_own___cxa_thread_atexit_impl(void (*function)(void *), void *argument) {
    return add(&of_thread, (struct handler){.function = (void (*)(void))function, .argument = argument});
}

int simrun_own_on_exit(void (*function)(int, void *), void *argument) {
    return add(&of_process, (struct handler){.function = (void (*)(void))function, .argument = argument, .takes_status = true});
}

void simrun_own___cxa_finalize(void *module) { run(&of_process, module, 0); }

_Noreturn void simrun_own__exit(int status) { leave(W_EXITCODE(status & 0xff, 0)); }
ALSO(_exit, _Exit);

void simrun_own_exit(int status) {
    run(&of_thread, NULL, status);
    run(&of_process, NULL, status);
    close_streams();
    simrun_own__exit(status);
}
