/* What compiled kernels and simrun's kernel runtime agree on. Programs do not use these names. */
#ifndef SIMRUN_HIP_KERNEL_ABI_H
#define SIMRUN_HIP_KERNEL_ABI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIMRUN_HIP_LOCAL __thread __attribute__((tls_model("initial-exec")))

enum { SIMRUN_HIP_SHARED_BYTES = 64 << 10 };

typedef struct simrun_hip_index {
    unsigned x, y, z;
} simrun_hip_index;

/* A kernel with its arguments bound. */
typedef struct simrun_hip_kernel {
    const char *name;
    void *closure;
    void (*run_threads)(void *closure);
    void (*release)(void *closure);
} simrun_hip_kernel;

enum { SIMRUN_HIP_COOPERATIVE = 1, SIMRUN_HIP_CUDA = 2, SIMRUN_HIP_CHECKED = 4, SIMRUN_HIP_BOUND_SHIFT = 32 };

#ifdef SIMRUN_CUDA
#define SIMRUN_HIP_DIALECT SIMRUN_HIP_CUDA
#else
#define SIMRUN_HIP_DIALECT 0
#endif

/* What stands between <<< and >>>. Evaluating a launch's arguments may launch, so these nest. */
typedef struct simrun_hip_launch {
    simrun_hip_index grid, block;
    size_t shared_bytes;
    void *stream;
    uint64_t flags; /* and above them the most threads that the kernel takes, or 0 */
    simrun_hip_kernel kernel;
    const void *pc;
    struct simrun_hip_launch *outer;
} simrun_hip_launch;

void simrun_hip_begin_launch(simrun_hip_launch *launch);
void simrun_hip_bind_kernel(const simrun_hip_kernel *kernel, const void *pc);
void simrun_hip_end_launch(simrun_hip_launch *launch, int unwinding);

/* Every kernel starts with this, and returns if the answer is not 0. */
int simrun_hip_state_bound(unsigned threads);

/* One that was built with -race then names the pointers that it was passed. */
typedef struct simrun_hip_argument {
    const char *name;
    const volatile void *pointer;
} simrun_hip_argument;

void simrun_hip_check_kernel(const simrun_hip_argument *pointers, unsigned count);
void *simrun_hip_place_shared(const char *name, size_t bytes);
void simrun_hip_name_dynamic(const char *name);
int simrun_hip_name_variables(const char *names); /* those of the device in one file, between spaces */
void simrun_hip_result_unused(void);              /* of the atomic that has just returned */

/* The scope of the next of the compiler's atomics or fences, by HIP's numbers. */
enum { SIMRUN_HIP_WAVE_SCOPE = 2, SIMRUN_HIP_SYSTEM_SCOPE = 5 };
void simrun_hip_scope_next(int scope);

/* A void pointer has lost a kernel's parameters, so they are told as the pointer is made. */
typedef void (*simrun_hip_caller)(const void *kernel, void **args);
void simrun_hip_know_kernel(const void *kernel, simrun_hip_caller caller);

void simrun_hip_grid_barrier(void);
int simrun_hip_resident_blocks(void);

/* The threads of the current block that have yet to start: how many, and the first. */
typedef struct simrun_hip_threads {
    unsigned count;
    simrun_hip_index first;
} simrun_hip_threads;

extern SIMRUN_HIP_LOCAL simrun_hip_threads simrun_hip_unstarted;

/* Differs for each block that an operating-system thread starts. */
extern SIMRUN_HIP_LOCAL uint64_t simrun_hip_block_stamp;
extern SIMRUN_HIP_LOCAL void *simrun_hip_dynamic_shared;
void simrun_hip_share(const volatile void *variable, size_t bytes);
int simrun_hip_share_always(const volatile void *(*locate)(void), size_t bytes);

/* What the lanes that met at a wave operation brought to it. */
typedef struct simrun_hip_wave_result {
    uint64_t value;  /* of the lane that was asked for; 0 if that lane is not there */
    uint64_t ballot; /* the lanes whose value is not 0 */
    uint64_t active; /* the lanes that met */
    uint64_t same;   /* the lanes whose value is this lane's, under SIMRUN_HIP_MATCH */
} simrun_hip_wave_result;

enum { SIMRUN_HIP_MATCH = -1, SIMRUN_HIP_SYNC = -2 }; /* in place of a lane; the second also orders memory */

/* With a mask of 0, the lanes that reach the same line by the same path meet. */
simrun_hip_wave_result simrun_hip_wave(uint64_t mask, uint64_t value, int source_lane, int line);
unsigned simrun_hip_lane(void);
void simrun_hip_enter_region(void);
void simrun_hip_leave_region(void);
uint64_t simrun_hip_set_path(uint64_t path); /* gives the previous */

enum simrun_hip_scope { SIMRUN_HIP_HOST, SIMRUN_HIP_THREAD, SIMRUN_HIP_WAVE, SIMRUN_HIP_BLOCK, SIMRUN_HIP_EVERYONE, SIMRUN_HIP_WARP };

/* Makes a library call, once for each thread (the host counts as one), wave or block, or for
 * every thread once its whole block has come. args[0] is its name. */
uint64_t simrun_hip_call(unsigned function, enum simrun_hip_scope scope, const void *pc, const uint64_t *args);

__attribute__((noreturn)) void simrun_hip_assert_fail(const char *condition, const char *file, unsigned line,
                                                      const char *function);

#ifdef __cplusplus
}
#endif
#endif
