// What `simrun hipcc` rewrites kernels, launches and __shared__ declarations into.
//
// A __global__ function becomes a stub that hands its body, as a lambda, to the launch in progress.
// A launch is then a plain call, with C++'s own overloading, deduction and conversions.
#ifndef SIMRUN_HIP_LAUNCH_H
#define SIMRUN_HIP_LAUNCH_H

#include <exception>
#include <utility>

#if defined(__NVCC__) && defined(SIMRUN_CUDA) && !defined(__CUDACC_RDC__)
struct simrun_hip_whole_device_code; // for the driver to find
#endif

#ifdef SIMRUN_RACE
struct simrun_hip_checked_code; // likewise

// The hooks that the assembler would put in line know nothing of kernels.
__asm__(".ifdef .Lfilter\n.purgem call\n.endif");

// Only run_threads may change a thread's index. To all else it is a constant, whose loads need no hook.
extern SIMRUN_HIP_LOCAL uint3 simrun_hip_own_index __asm__("simrun_hip_thread_index");
#else
#define simrun_hip_own_index threadIdx
#endif

namespace simrun_hip {

#ifdef __cpp_lib_uncaught_exceptions
inline bool unwinding() { return std::uncaught_exceptions() > 0; }
#else
inline bool unwinding() { return std::uncaught_exception(); }
#endif

class Launch {
public:
    [[gnu::noinline]] Launch(dim3 grid, dim3 block, size_t shared_bytes = 0, hipStream_t stream = nullptr)
        : launch_{{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes, stream, SIMRUN_HIP_DIALECT, {},
                  __builtin_return_address(0), {}} {
        simrun_hip_begin_launch(&launch_);
    }

    Launch(const Launch &) = delete;
    ~Launch() { simrun_hip_end_launch(&launch_, unwinding()); }

private:
    simrun_hip_launch launch_;
};

__attribute__((no_sanitize_thread)) inline void start_next_row(simrun_hip_index &index) {
    index.x = 0;
    if (++index.y < blockDim.y) return;
    index.y = 0;
    index.z++;
}

// The host destroys a launch's arguments when it has made the launch, and the device keeps only their bytes.
template <class Body> struct BytesOf {
    alignas(Body) char bytes[sizeof(Body)];
};

// Each thread has the bytes of the arguments to itself. As on hardware, it runs no constructor or destructor for them.
template <class Body> __attribute__((always_inline, no_sanitize_thread)) inline void run_thread(Body &body, std::true_type) {
    Body own(body);
    own();
}

template <class Body> __attribute__((always_inline, no_sanitize_thread)) inline void run_thread(Body &body, std::false_type) {
    BytesOf<Body> own = reinterpret_cast<BytesOf<Body> &>(body);
    reinterpret_cast<Body &>(own)();
}

// A thread that waits stops this loop, and another call of it goes on with the rest.
template <class Body> __attribute__((no_sanitize_thread)) void run_threads(void *closure) {
    simrun_hip_threads &unstarted = simrun_hip_unstarted;
    while (unstarted.count > 0) {
        unstarted.count--;
        volatile simrun_hip_index &next = unstarted.first; // a wide load of these narrow stores would stall
        simrun_hip_own_index.x = next.x;
        simrun_hip_own_index.y = next.y;
        simrun_hip_own_index.z = next.z;
        next.x = simrun_hip_own_index.x + 1;
        if (simrun_hip_own_index.x + 1 == blockDim.x) start_next_row(unstarted.first);
        run_thread(*static_cast<Body *>(closure), std::integral_constant<bool, __has_trivial_copy(Body) && __has_trivial_destructor(Body)>());
    }
}

template <class Body> void release(void *closure) { delete static_cast<BytesOf<Body> *>(closure); }

template <class Body> [[gnu::noinline]] void bind(const char *name, Body body) {
    simrun_hip_kernel kernel{name, __builtin_memcpy(new BytesOf<Body>, (const void *)&body, sizeof body), run_threads<Body>, release<Body>};
    simrun_hip_bind_kernel(&kernel, __builtin_return_address(0));
}

// Tells the runtime, once a block, which thread-local bytes to save when that block is set aside.
template <class... Variables> __attribute__((no_sanitize_thread)) inline void share(uint64_t &stamp, Variables &...variables) {
    if (__builtin_expect(stamp == simrun_hip_block_stamp, 1)) return;
    stamp = simrun_hip_block_stamp;
    int each[] = {(simrun_hip_share(__builtin_addressof(variables), sizeof variables), 0)...};
    (void)each;
}

struct DynamicShared {
    template <class Array> operator Array &() const { return *static_cast<Array *>(simrun_hip_dynamic_shared); }
};

// Under -race a __shared__ variable is a reference to one of these.
struct CheckedShared {
    const char *name;
    template <class Variable> operator Variable &() const { return *static_cast<Variable *>(simrun_hip_place_shared(name, sizeof(Variable))); }
};

// A branch or an iteration, after which the lanes of a wave join again.
struct Region {
    Region() { simrun_hip_enter_region(); }
    ~Region() { simrun_hip_leave_region(); }
};

// Which regions and arms a lane is in. Only lanes on the same path meet.
class Path {
public:
    explicit Path(uint64_t place) : outer_(simrun_hip_set_path(0)) { turn(place); }
    ~Path() { simrun_hip_set_path(outer_); }
    void turn(uint64_t place) { simrun_hip_set_path((outer_ ^ outer_ >> 29 ^ place) * 0x9e3779b97f4a7c15); }

private:
    uint64_t outer_;
};

// Takes the arguments of __launch_bounds__, of which only the first is more than a hint.
inline bool is_only_asked(unsigned threads = 0, unsigned = 0, unsigned = 0) { return simrun_hip_state_bound(threads); }

} // namespace simrun_hip

#ifndef SIMRUN_CUDA
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define SIMRUN_HIP_LAUNCH(kernel, grid, block, shared_bytes, stream, ...) \
    (::simrun_hip::Launch((grid), (block), (shared_bytes), (stream)), kernel(__VA_ARGS__))
#define hipLaunchKernelGGL(kernel, ...) SIMRUN_HIP_LAUNCH((kernel), __VA_ARGS__)
#endif

#endif
