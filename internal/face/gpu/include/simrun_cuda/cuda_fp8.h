// The 8-bit floats, which only convert. A conversion to one rounds to the nearest, and stops at the largest finite value.
#ifndef SIMRUN_CUDA_FP8_H
#define SIMRUN_CUDA_FP8_H
#pragma GCC system_header

#include "cuda_bf16.h"
#include "cuda_fp16.h"

typedef unsigned char __nv_fp8_storage_t;

#ifdef __cplusplus
namespace simrun_hip {

// Largest is the bits of the largest finite value.
template <int Fraction, int Largest> struct Tiny {
    __nv_fp8_storage_t __x;

    Tiny() = default;

    template <class Number, class = decltype(double(Number()))> explicit Tiny(Number number) : __x(0x7f) {
        const double x = double(number);
        if (x != x) return;
        for (__x = 0; __x < Largest && fabs(x) >= middle_above(__x); __x++)
            if (fabs(x) == middle_above(__x) && __x % 2 == 0) break;
        __x |= __builtin_signbit(x) ? 0x80 : 0;
    }

    template <class Number, class = decltype(Number(0.0f))> explicit operator Number() const {
        const int size = __x & 0x7f;
        const float x = size <= Largest ? value_of(size) : size == Largest + 1 && size != 0x7f ? INFINITY : NAN;
        return Number(__x & 0x80 ? -x : x);
    }

private:
    static float value_of(int bits) {
        const int exponent = bits >> Fraction, bias = (1 << (6 - Fraction)) - 1, one = 1 << Fraction;
        return ldexpf(bits % one + (exponent ? one : 0), (exponent ? exponent : 1) - bias - Fraction);
    }

    static float middle_above(int bits) { return (value_of(bits) + value_of(bits + 1)) / 2; }
};

} // namespace simrun_hip

typedef simrun_hip::Tiny<3, 0x7e> __nv_fp8_e4m3;
typedef simrun_hip::Tiny<2, 0x7b> __nv_fp8_e5m2;
#endif

#endif
