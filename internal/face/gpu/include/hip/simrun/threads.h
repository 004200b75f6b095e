// A thread's place in the grid, and how it meets the others: barriers, fences, shuffles and votes.
#ifndef SIMRUN_HIP_THREADS_H
#define SIMRUN_HIP_THREADS_H

#ifdef SIMRUN_RACE // where a kernel's body is never inlined into the loop over its threads
#define SIMRUN_FIXED const
#else
#define SIMRUN_FIXED
#endif

extern SIMRUN_HIP_LOCAL SIMRUN_FIXED uint3 threadIdx __asm__("simrun_hip_thread_index");
extern SIMRUN_HIP_LOCAL SIMRUN_FIXED uint3 blockIdx __asm__("simrun_hip_block_index");
extern SIMRUN_HIP_LOCAL SIMRUN_FIXED uint3 blockDim __asm__("simrun_hip_block_size");
extern SIMRUN_HIP_LOCAL SIMRUN_FIXED uint3 gridDim __asm__("simrun_hip_grid_size");

#ifdef SIMRUN_CUDA
constexpr int warpSize = 32;
typedef unsigned simrun_hip_mask;
#else
typedef unsigned long long simrun_hip_mask;

// Not a constant, since -wave-size chooses it when the program starts.
extern SIMRUN_FIXED int warpSize __asm__("simrun_hip_wave_size");

#define hipThreadIdx_x (threadIdx.x)
#define hipThreadIdx_y (threadIdx.y)
#define hipThreadIdx_z (threadIdx.z)
#define hipBlockIdx_x (blockIdx.x)
#define hipBlockIdx_y (blockIdx.y)
#define hipBlockIdx_z (blockIdx.z)
#define hipBlockDim_x (blockDim.x)
#define hipBlockDim_y (blockDim.y)
#define hipBlockDim_z (blockDim.z)
#define hipGridDim_x (gridDim.x)
#define hipGridDim_y (gridDim.y)
#define hipGridDim_z (gridDim.z)
#endif

// The caller's line tells one barrier from another. Its address would not: compilers copy code.
#define SIMRUN_LINE int line = __builtin_LINE()

void __syncthreads(SIMRUN_LINE) __asm__("simrun_hip_barrier");
int __syncthreads_count(int predicate, SIMRUN_LINE) __asm__("simrun_hip_barrier_count");
int __syncthreads_and(int predicate, SIMRUN_LINE) __asm__("simrun_hip_barrier_and");
int __syncthreads_or(int predicate, SIMRUN_LINE) __asm__("simrun_hip_barrier_or");

void __threadfence_block() __asm__("simrun_hip_fence_block");
void __threadfence() __asm__("simrun_hip_fence_device");
void __threadfence_system() __asm__("simrun_hip_fence");

#ifdef SIMRUN_CUDA
void __nanosleep(unsigned nanoseconds) __asm__("simrun_hip_sleep");
__attribute__((always_inline, noreturn)) inline void __trap() { __builtin_trap(); }
#define __builtin_assume(condition) ((void)0)
#else
void __builtin_amdgcn_s_barrier(SIMRUN_LINE) __asm__("simrun_hip_barrier");
void __builtin_amdgcn_fence(int order, const char *scope) __asm__("simrun_hip_fence_in");
void __builtin_amdgcn_s_sleep(int cycles) __asm__("simrun_hip_sleep");
long long wall_clock64() __asm__("simrun_hip_clock");
unsigned __lane_id() __asm__("simrun_hip_lane");
#endif

// It counts nanoseconds.
long long clock64() __asm__("simrun_hip_clock");

namespace simrun_hip {

template <class T> T shuffle(uint64_t mask, T value, int source_lane, int line) {
    uint64_t words[(sizeof value + 7) / 8] = {};
    __builtin_memcpy(words, &value, sizeof value);
    for (uint64_t &word : words) word = simrun_hip_wave(mask, word, source_lane, line).value;
    __builtin_memcpy((void *)&value, words, sizeof value);
    return value;
}

template <class T> simrun_hip_wave_result match(uint64_t mask, T value, int line) {
    static_assert(sizeof value <= sizeof(uint64_t), "a match compares at most 8 bytes");
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    return simrun_hip_wave(mask, bits, SIMRUN_HIP_MATCH, line);
}

// Folds the values of the lanes that meet, in their order.
template <class T, class Operation> T fold(uint64_t mask, T value, Operation operation, int line) {
    uint64_t active = simrun_hip_wave(mask, 0, 0, line).active;
    T total = shuffle(active, value, __builtin_ctzll(active), line);
    for (uint64_t rest = active & (active - 1); rest; rest &= rest - 1)
        total = operation(total, shuffle(active, value, __builtin_ctzll(rest), line));
    return total;
}

} // namespace simrun_hip

// A width splits the wave into sections. A lane whose source lies outside its section keeps its value.
template <class T> T __shfl_sync(simrun_hip_mask mask, T value, int source, int width = warpSize, SIMRUN_LINE) {
    return simrun_hip::shuffle(mask, value, (simrun_hip_lane() & ~(width - 1)) + (source & (width - 1)), line);
}

template <class T> T __shfl_up_sync(simrun_hip_mask mask, T value, unsigned delta, int width = warpSize, SIMRUN_LINE) {
    unsigned lane = simrun_hip_lane();
    return simrun_hip::shuffle(mask, value, (lane & (width - 1)) >= delta ? lane - delta : lane, line);
}

template <class T> T __shfl_down_sync(simrun_hip_mask mask, T value, unsigned delta, int width = warpSize, SIMRUN_LINE) {
    unsigned lane = simrun_hip_lane();
    return simrun_hip::shuffle(mask, value, (lane & (width - 1)) + delta < unsigned(width) ? lane + delta : lane, line);
}

template <class T> T __shfl_xor_sync(simrun_hip_mask mask, T value, int bits, int width = warpSize, SIMRUN_LINE) {
    int lane = simrun_hip_lane(), section_end = (lane + width) & ~(width - 1);
    return simrun_hip::shuffle(mask, value, (lane ^ bits) < section_end ? lane ^ bits : lane, line);
}

inline simrun_hip_mask __ballot_sync(simrun_hip_mask mask, int predicate, SIMRUN_LINE) {
    return simrun_hip_wave(mask, predicate != 0, 0, line).ballot;
}

inline int __any_sync(simrun_hip_mask mask, int predicate, SIMRUN_LINE) { return __ballot_sync(mask, predicate, line) != 0; }
inline int __all_sync(simrun_hip_mask mask, int predicate, SIMRUN_LINE) { return __ballot_sync(mask, !predicate, line) == 0; }
inline simrun_hip_mask __activemask(SIMRUN_LINE) { return __ballot_sync(0, 1, line); }
inline void __syncwarp(simrun_hip_mask mask = ~simrun_hip_mask(0), SIMRUN_LINE) { simrun_hip_wave(mask, 0, SIMRUN_HIP_SYNC, line); }

template <class T> simrun_hip_mask __match_any_sync(simrun_hip_mask mask, T value, SIMRUN_LINE) {
    return simrun_hip::match(mask, value, line).same;
}

template <class T> simrun_hip_mask __match_all_sync(simrun_hip_mask mask, T value, int *all_match, SIMRUN_LINE) {
    simrun_hip_wave_result met = simrun_hip::match(mask, value, line);
    *all_match = met.same == met.active;
    return *all_match ? met.active : 0;
}

#define SIMRUN_REDUCE(name, expression) \
    template <class T> T __reduce_##name##_sync(simrun_hip_mask mask, T value, SIMRUN_LINE) { \
        return simrun_hip::fold(mask, value, [](T a, T b) { return T(expression); }, line); \
    }
SIMRUN_REDUCE(add, a + b)
SIMRUN_REDUCE(min, b < a ? b : a)
SIMRUN_REDUCE(max, a < b ? b : a)
SIMRUN_REDUCE(and, a & b)
SIMRUN_REDUCE(or, a | b)
SIMRUN_REDUCE(xor, a ^ b)
#undef SIMRUN_REDUCE

#ifndef SIMRUN_CUDA // which has dropped the forms without a mask
template <class T> T __shfl(T value, int source, int width = warpSize, SIMRUN_LINE) {
    return __shfl_sync(0, value, source, width, line);
}

template <class T> T __shfl_up(T value, unsigned delta, int width = warpSize, SIMRUN_LINE) {
    return __shfl_up_sync(0, value, delta, width, line);
}

template <class T> T __shfl_down(T value, unsigned delta, int width = warpSize, SIMRUN_LINE) {
    return __shfl_down_sync(0, value, delta, width, line);
}

template <class T> T __shfl_xor(T value, int bits, int width = warpSize, SIMRUN_LINE) {
    return __shfl_xor_sync(0, value, bits, width, line);
}

inline unsigned long long __ballot(int predicate, SIMRUN_LINE) { return __ballot_sync(0, predicate, line); }
inline unsigned long long __ballot64(int predicate, SIMRUN_LINE) { return __ballot_sync(0, predicate, line); }
inline int __any(int predicate, SIMRUN_LINE) { return __any_sync(0, predicate, line); }
inline int __all(int predicate, SIMRUN_LINE) { return __all_sync(0, predicate, line); }
inline void __builtin_amdgcn_wave_barrier(SIMRUN_LINE) { simrun_hip_wave(0, 0, SIMRUN_HIP_SYNC, line); }

inline int __builtin_amdgcn_readfirstlane(int value, SIMRUN_LINE) {
    return simrun_hip::shuffle(0, value, __builtin_ctzll(__activemask(line)), line);
}

template <class T> unsigned long long __match_any(T value, SIMRUN_LINE) { return __match_any_sync(0, value, line); }

template <class T> unsigned long long __match_all(T value, int *all_match, SIMRUN_LINE) {
    return __match_all_sync(0, value, all_match, line);
}

inline uint64_t __lanemask_eq() { return uint64_t(1) << __lane_id(); }
inline uint64_t __lanemask_lt() { return __lanemask_eq() - 1; }
inline uint64_t __lanemask_gt() { return (~uint64_t(0) >> (64 - warpSize)) & ~(__lanemask_lt() | __lanemask_eq()); }
#endif

#undef SIMRUN_LINE
#undef SIMRUN_FIXED
#endif
