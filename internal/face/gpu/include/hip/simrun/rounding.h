// Arithmetic and conversions that name their rounding.
#ifndef SIMRUN_HIP_ROUNDING_H
#define SIMRUN_HIP_ROUNDING_H

#include <fenv.h>

namespace simrun_hip {

// The empty statements keep the compiler from folding the operation, or moving it out from under the mode.
template <int Mode, class Result, class T> Result rounded(Result (*operation)(T, T, T), T a, T b = 0, T c = 0) {
    if (Mode == FE_TONEAREST) return operation(a, b, c);
    const int usual = fegetround();
    fesetround(Mode);
    __asm__ __volatile__("" : "+m"(a), "+m"(b), "+m"(c) : : "memory");
    Result result = operation(a, b, c);
    __asm__ __volatile__("" : "+m"(result) : : "memory");
    fesetround(usual);
    return result;
}

template <class T> T sum_of(T a, T b, T) { return a + b; }
template <class T> T difference_of(T a, T b, T) { return a - b; }
template <class T> T product_of(T a, T b, T) { return a * b; }
template <class T> T quotient_of(T a, T b, T) { return a / b; }
template <class T> T root_of(T a, T, T) { return std::sqrt(a); }
template <class T> T fused(T a, T b, T c) { return std::fma(a, b, c); }
template <class To, class From> To converted(From a, From, From) { return To(a); }

} // namespace simrun_hip

// These are templates, so that a program pays only for those that it calls.
#define SIMRUN_ROUNDED(Result, name, parameters, operation, ...) \
    template <int Mode = FE_TONEAREST> Result name##_rn parameters { return simrun_hip::rounded<Mode>(simrun_hip::operation, __VA_ARGS__); } \
    template <int Mode = FE_TOWARDZERO> Result name##_rz parameters { return simrun_hip::rounded<Mode>(simrun_hip::operation, __VA_ARGS__); } \
    template <int Mode = FE_DOWNWARD> Result name##_rd parameters { return simrun_hip::rounded<Mode>(simrun_hip::operation, __VA_ARGS__); } \
    template <int Mode = FE_UPWARD> Result name##_ru parameters { return simrun_hip::rounded<Mode>(simrun_hip::operation, __VA_ARGS__); }
#define SIMRUN_ARITHMETIC(T, prefix, fma_name) \
    SIMRUN_ROUNDED(T, prefix##add, (T a, T b), sum_of<T>, a, b) \
    SIMRUN_ROUNDED(T, prefix##sub, (T a, T b), difference_of<T>, a, b) \
    SIMRUN_ROUNDED(T, prefix##mul, (T a, T b), product_of<T>, a, b) \
    SIMRUN_ROUNDED(T, prefix##div, (T a, T b), quotient_of<T>, a, b) \
    SIMRUN_ROUNDED(T, prefix##rcp, (T a), quotient_of<T>, T(1), a) \
    SIMRUN_ROUNDED(T, prefix##sqrt, (T a), root_of<T>, a) \
    SIMRUN_ROUNDED(T, fma_name, (T a, T b, T c), fused<T>, a, b, c)
#define SIMRUN_CONVERSION(To, name, From) SIMRUN_ROUNDED(To, name, (From a), converted<To, From>, a)

SIMRUN_ARITHMETIC(float, __f, __fmaf)
SIMRUN_ARITHMETIC(double, __d, __fma)
SIMRUN_CONVERSION(float, __int2float, int)
SIMRUN_CONVERSION(float, __uint2float, unsigned)
SIMRUN_CONVERSION(float, __ll2float, long long)
SIMRUN_CONVERSION(float, __ull2float, unsigned long long)
SIMRUN_CONVERSION(float, __double2float, double)
SIMRUN_CONVERSION(double, __ll2double, long long)
SIMRUN_CONVERSION(double, __ull2double, unsigned long long)

#undef SIMRUN_CONVERSION
#undef SIMRUN_ARITHMETIC
#undef SIMRUN_ROUNDED

#endif
