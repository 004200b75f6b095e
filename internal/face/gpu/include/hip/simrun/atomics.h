// HIP's atomics. Each name is bound straight to the runtime, so that its caller is the user's line.
#ifndef SIMRUN_HIP_ATOMICS_H
#define SIMRUN_HIP_ATOMICS_H

#define SIMRUN_ATOMIC(name, op, T, kind) \
    T name(T *address, T value) __asm__("simrun_hip_" #op "_" #kind); \
    T name##_system(T *address, T value) __asm__("simrun_hip_" #op "_" #kind "_system"); \
    T name##_block(T *address, T value) __asm__("simrun_hip_" #op "_" #kind "_block");

// Every atomic here is sequentially consistent. Only -race looks at the order and the scope.
#define SIMRUN_SCOPED(name, op, T, kind) \
    SIMRUN_IN_HIP(T name(volatile T *address, T value, int order, int scope) __asm__("simrun_hip_" #op "_" #kind "_in");)

#ifdef SIMRUN_CUDA
#define SIMRUN_IN_HIP(...)
#else
#define SIMRUN_IN_HIP(...) __VA_ARGS__
#endif

#define SIMRUN_NUMBER_ATOMICS(T, kind) \
    SIMRUN_ATOMIC(atomicAdd, add, T, kind) \
    SIMRUN_ATOMIC(atomicSub, sub, T, kind) \
    SIMRUN_ATOMIC(atomicMin, min, T, kind) \
    SIMRUN_ATOMIC(atomicMax, max, T, kind) \
    SIMRUN_ATOMIC(atomicExch, exchange, T, kind) \
    T atomicCAS(T *address, T expected, T value) __asm__("simrun_hip_cas_" #kind); \
    T atomicCAS_system(T *address, T expected, T value) __asm__("simrun_hip_cas_" #kind "_system"); \
    T atomicCAS_block(T *address, T expected, T value) __asm__("simrun_hip_cas_" #kind "_block"); \
    SIMRUN_SCOPED(__hip_atomic_fetch_add, add, T, kind) \
    SIMRUN_SCOPED(__hip_atomic_fetch_sub, sub, T, kind) \
    SIMRUN_SCOPED(__hip_atomic_fetch_min, min, T, kind) \
    SIMRUN_SCOPED(__hip_atomic_fetch_max, max, T, kind) \
    SIMRUN_SCOPED(__hip_atomic_exchange, exchange, T, kind) \
    SIMRUN_SCOPED(__hip_atomic_store, exchange, T, kind) \
    SIMRUN_IN_HIP( \
    T __hip_atomic_load(const volatile T *address, int order, int scope) __asm__("simrun_hip_load_" #kind "_in"); \
    bool __hip_atomic_compare_exchange_strong(volatile T *address, T *expected, T value, int success, int failure, \
                                              int scope) __asm__("simrun_hip_try_" #kind "_in"); \
    bool __hip_atomic_compare_exchange_weak(volatile T *address, T *expected, T value, int success, int failure, \
                                            int scope) __asm__("simrun_hip_try_" #kind "_in");)

#define SIMRUN_INTEGER_ATOMICS(T, kind) \
    SIMRUN_NUMBER_ATOMICS(T, kind) \
    SIMRUN_ATOMIC(atomicAnd, and, T, kind) \
    SIMRUN_ATOMIC(atomicOr, or, T, kind) \
    SIMRUN_ATOMIC(atomicXor, xor, T, kind) \
    SIMRUN_SCOPED(__hip_atomic_fetch_and, and, T, kind) \
    SIMRUN_SCOPED(__hip_atomic_fetch_or, or, T, kind) \
    SIMRUN_SCOPED(__hip_atomic_fetch_xor, xor, T, kind)

SIMRUN_INTEGER_ATOMICS(int, i32)
SIMRUN_INTEGER_ATOMICS(unsigned, u32)
SIMRUN_INTEGER_ATOMICS(long, i64)
SIMRUN_INTEGER_ATOMICS(unsigned long, u64)
SIMRUN_INTEGER_ATOMICS(long long, i64)
SIMRUN_INTEGER_ATOMICS(unsigned long long, u64)
SIMRUN_NUMBER_ATOMICS(float, f32)
SIMRUN_NUMBER_ATOMICS(double, f64)
SIMRUN_ATOMIC(atomicInc, inc, unsigned, u32)
SIMRUN_ATOMIC(atomicDec, dec, unsigned, u32)

unsigned short atomicCAS(unsigned short *address, unsigned short expected, unsigned short value) __asm__("simrun_hip_cas_u16");

#ifdef SIMRUN_CUDA // each element by itself
inline float2 atomicAdd(float2 *address, float2 value) { return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)}; }

inline float4 atomicAdd(float4 *address, float4 value) {
    return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y), atomicAdd(&address->z, value.z), atomicAdd(&address->w, value.w)};
}
#else
float unsafeAtomicAdd(float *address, float value) __asm__("simrun_hip_add_f32");
double unsafeAtomicAdd(double *address, double value) __asm__("simrun_hip_add_f64");
float safeAtomicAdd(float *address, float value) __asm__("simrun_hip_add_f32");
double safeAtomicAdd(double *address, double value) __asm__("simrun_hip_add_f64");

#define __HIP_MEMORY_SCOPE_SINGLETHREAD 1
#define __HIP_MEMORY_SCOPE_WAVEFRONT 2
#define __HIP_MEMORY_SCOPE_WORKGROUP 3
#define __HIP_MEMORY_SCOPE_AGENT 4
#define __HIP_MEMORY_SCOPE_SYSTEM 5
#endif

#undef SIMRUN_INTEGER_ATOMICS
#undef SIMRUN_NUMBER_ATOMICS
#undef SIMRUN_SCOPED
#undef SIMRUN_IN_HIP
#undef SIMRUN_ATOMIC
#endif
