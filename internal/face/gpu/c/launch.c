/* A launch, from <<< to its place in a stream. */
#include "call.h"

#include <stdlib.h>
#include <string.h>

static SIMRUN_HIP_LOCAL simrun_hip_launch *innermost;
static SIMRUN_HIP_LOCAL hipError_t last_result;

EXPORT void simrun_hip_begin_launch(simrun_hip_launch *launch) {
    if (running) misuse("a launch", "is made in a kernel, and simrun has no launches from the device", launch->pc);
    launch->outer = innermost;
    innermost = launch;
}

/* Not null while a kernel is called only to tell its bound. */
static SIMRUN_HIP_LOCAL unsigned *asked_bound;

EXPORT int simrun_hip_state_bound(unsigned threads) {
    if (asked_bound) *asked_bound = threads;
    else if (innermost) innermost->flags |= (uint64_t)threads << SIMRUN_HIP_BOUND_SHIFT;
    return asked_bound != NULL;
}

/* The kernels whose addresses the process has taken, with what unpacks the arguments of each. */
static struct known {
    const void *kernel;
    simrun_hip_caller caller;
    struct known *next;
} *known;

simrun_hip_caller caller_of(const void *kernel) {
    for (const struct known *k = __atomic_load_n(&known, __ATOMIC_ACQUIRE); k; k = k->next)
        if (k->kernel == kernel) return k->caller;
    return NULL;
}

EXPORT void simrun_hip_know_kernel(const void *kernel, simrun_hip_caller caller) {
    if (!kernel || caller_of(kernel)) return;
    struct known *k = malloc(sizeof *k);
    if (!k) abort();
    *k = (struct known){kernel, caller, __atomic_load_n(&known, __ATOMIC_ACQUIRE)};
    while (!__atomic_compare_exchange_n(&known, &k->next, k, true, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE)) {}
}

/* A kernel that is asked returns before it looks at its arguments, so it is given none. */
unsigned bound_of(const void *kernel) {
    unsigned bound = 0;
    if (caller_of(kernel)) {
        asked_bound = &bound;
        ((void (*)(void))(uintptr_t)kernel)();
        asked_bound = NULL;
    }
    return bound > 0 && bound < MAX_THREADS_PER_BLOCK ? bound : MAX_THREADS_PER_BLOCK;
}

EXPORT hipError_t simrun_hip_launch_by_address(const void *pc, unsigned flags, const void *kernel, dim3 grid, dim3 block, void **args,
                                               size_t shared_bytes, hipStream_t stream) {
    if (!kernel) return simrun_hip_set_error(hipErrorInvalidDeviceFunction);
    simrun_hip_caller caller = caller_of(kernel);
    if (!caller) misuse("a launch", "is given an address whose parameters are unknown; cast the kernel to a void pointer by its own name", pc);
    simrun_hip_launch launch = {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes, stream, flags, {0}, pc, NULL};
    simrun_hip_begin_launch(&launch);
    caller(kernel, args);
    simrun_hip_end_launch(&launch, 0);
    return last_result;
}

/* With no cap any number fits, and the answer is about that of a large GPU, which programs may insist on. */
EXPORT int simrun_hip_resident_blocks(void) {
    struct limits limits;
    simrun_hip_limits(&limits);
    return limits.resident_blocks ? (int)limits.resident_blocks : 128;
}

static SIMRUN_HIP_LOCAL const simrun_hip_argument *named;
static SIMRUN_HIP_LOCAL unsigned named_count;

EXPORT void simrun_hip_check_kernel(const simrun_hip_argument *pointers, unsigned count) {
    if (innermost) innermost->flags |= SIMRUN_HIP_CHECKED;
    named = pointers, named_count = count;
}

static struct variable_names *variable_names;

/* Only the loader calls this, for one file at a time. */
EXPORT int simrun_hip_name_variables(const char *names) {
    struct variable_names *added = malloc(sizeof *added);
    if (!added || !(names = strdup(names))) abort();
    *added = (struct variable_names){(uintptr_t)names, (uintptr_t)variable_names};
    __atomic_store_n(&variable_names, added, __ATOMIC_RELEASE);
    return 0;
}

EXPORT void simrun_hip_bind_kernel(const simrun_hip_kernel *kernel, const void *pc) {
    const struct c_runtime runtime = {
        .open = (uintptr_t)open_runner, .step = (uintptr_t)step, .close = (uintptr_t)close_runner,
        .shared_slots = (uintptr_t)shared_slots, .find_module_part = (uintptr_t)find_module_part,
        .arguments = (uintptr_t)named, .argument_count = named_count,
        .bound_at = (uintptr_t)pc, .variable_names = (uintptr_t)__atomic_load_n(&variable_names, __ATOMIC_ACQUIRE),
    };
    simrun_hip_launch *launch = innermost;
    if (!launch || launch->kernel.name) misuse(kernel->name, "is a kernel, and is called without <<<...>>>", pc);
    launch->kernel = *kernel;
    simrun_hip_called_from(launch->pc);
    last_result = simrun_hip_submit(launch, &runtime);
    if (last_result != hipSuccess) kernel->release(kernel->closure);
}

EXPORT void simrun_hip_end_launch(simrun_hip_launch *launch, int unwinding) {
    innermost = launch->outer;
    if (!launch->kernel.name && !unwinding) misuse("a launch", "names a function that is not __global__", launch->pc);
}

EXPORT hipError_t simrun_hip_launch_result(void) { return last_result; }
