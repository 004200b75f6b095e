/* A launch, from <<< to its place in a stream. */
#include "call.h"

static const struct c_runtime runtime = {.open = (uintptr_t)open_runner, .step = (uintptr_t)step, .close = (uintptr_t)close_runner};

static SIMRUN_HIP_LOCAL simrun_hip_launch *innermost;
static SIMRUN_HIP_LOCAL hipError_t last_result;

EXPORT void simrun_hip_begin_launch(simrun_hip_launch *launch) {
    if (running) misuse("a launch", "is made in a kernel, which HIP does not allow", launch->pc);
    launch->outer = innermost;
    innermost = launch;
}

EXPORT void simrun_hip_bind_kernel(const simrun_hip_kernel *kernel, const void *pc) {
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
