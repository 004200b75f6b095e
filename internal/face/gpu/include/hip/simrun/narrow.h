// What half and bfloat16 share. Arithmetic is done in double, and rounded once.
#ifndef SIMRUN_HIP_NARROW_H
#define SIMRUN_HIP_NARROW_H

#include <hip/hip_runtime.h>
#include <hip/simrun/saturate.h>
#include <type_traits>

namespace simrun_hip {

enum Rounding { TO_NEAREST, TO_ZERO, DOWN, UP };

// The 16-bit format with this many bits of fraction.
template <int Fraction> struct Narrow {
    static constexpr int bias = (1 << (14 - Fraction)) - 1;
    static constexpr unsigned sign = 0x8000, infinity = 0x7fff >> Fraction << Fraction;

    static float widen(unsigned bits) {
        unsigned size = bits & ~sign;
        uint32_t wide = size << (23 - Fraction);
        if (size >= infinity) wide |= 0x7f800000;
        float x;
        __builtin_memcpy(&x, &wide, sizeof x);
        if (size < infinity) x *= float(Fraction == 10 ? 5192296858534827628530496329220096.0 : 1); // 2 to the difference of the biases
        return bits & sign ? -x : x;
    }

    static unsigned short round(double x, Rounding how = TO_NEAREST) {
        if (x != x) return 0x7fff;
        uint64_t wide;
        __builtin_memcpy(&wide, &x, sizeof x);
        const unsigned negative = wide >> 63 ? sign : 0;
        const bool outward = how == (negative ? DOWN : UP);
        const int exponent = int(wide >> 52 & 0x7ff) - 1023 + bias;
        if (x == 0) return negative;
        if (exponent > 2 * bias) return negative | (how == TO_NEAREST || outward || x - x != 0 ? infinity : infinity - 1);
        const int wanted = 52 - Fraction + (exponent < 1 ? 1 - exponent : 0), dropped = wanted < 63 ? wanted : 63;
        const uint64_t one = 1, digits = (wide & ((one << 52) - 1)) | one << 52, rest = digits & ((one << dropped) - 1);
        const unsigned size = unsigned(digits >> dropped) + (exponent < 1 ? 0 : (exponent - 1) << Fraction);
        return negative | (size + (how == TO_NEAREST ? rest + (size & 1) > one << (dropped - 1) : outward && rest));
    }
};

} // namespace simrun_hip

#define SIMRUN_NARROW_ARITHMETIC(T, Pair, op, name) \
    inline T __h##name(T a, T b) { return T(double(float(a)) op float(b)); } \
    inline T operator op(const T &a, const T &b) { return __h##name(a, b); } \
    inline T &operator op##=(T &a, const T &b) { return a = a op b; } \
    inline Pair operator op(const Pair &a, const Pair &b) { return {a.x op b.x, a.y op b.y}; } \
    inline Pair &operator op##=(Pair &a, const Pair &b) { return a = a op b; }

#define SIMRUN_NARROW_FORMS(T, Pair, op, name) \
    SIMRUN_NARROW_ARITHMETIC(T, Pair, op, name) \
    inline T __h##name##_rn(T a, T b) { return a op b; } \
    inline T __h##name##_sat(T a, T b) { return fminf(fmaxf(a op b, 0), 1); } \
    inline Pair __h##name##2(Pair a, Pair b) { return a op b; } \
    inline Pair __h##name##2_rn(Pair a, Pair b) { return a op b; } \
    inline Pair __h##name##2_sat(Pair a, Pair b) { return {__h##name##_sat(a.x, b.x), __h##name##_sat(a.y, b.y)}; }

#define SIMRUN_NARROW_COMPARISON(T, Pair, op, name) \
    inline bool operator op(const T &a, const T &b) { return float(a) op float(b); } \
    inline bool __h##name(T a, T b) { return !__hisnan(a) && !__hisnan(b) && a op b; } \
    inline Pair __h##name##2(Pair a, Pair b) { return {T(__h##name(a.x, b.x)), T(__h##name(a.y, b.y))}; } \
    inline bool __hb##name##2(Pair a, Pair b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }

#define SIMRUN_NARROW_FUNCTION(T, Pair, name, expression) \
    inline T h##name(T a) { \
        double x = float(a); \
        return T(expression); \
    } \
    inline Pair h2##name(Pair a) { return {h##name(a.x), h##name(a.y)}; }

#define SIMRUN_NARROW_INTEGER(T, word, suffix, how, integral, Integer, name) \
    inline T __##name##2##word##suffix(Integer x) { return T##_raw{T::Format::round(double(x), simrun_hip::how)}; } \
    inline Integer __##word##2##name##suffix(T a) { return simrun_hip::saturate<Integer>(integral(float(a))); }

#define SIMRUN_NARROW_ROUNDING(T, word, suffix, how, integral) \
    inline T __float2##word##suffix(float x) { return T##_raw{T::Format::round(x, simrun_hip::how)}; } \
    SIMRUN_NARROW_INTEGER(T, word, suffix, how, integral, short, short) \
    SIMRUN_NARROW_INTEGER(T, word, suffix, how, integral, unsigned short, ushort) \
    SIMRUN_NARROW_INTEGER(T, word, suffix, how, integral, int, int) \
    SIMRUN_NARROW_INTEGER(T, word, suffix, how, integral, unsigned, uint) \
    SIMRUN_NARROW_INTEGER(T, word, suffix, how, integral, long long, ll) \
    SIMRUN_NARROW_INTEGER(T, word, suffix, how, integral, unsigned long long, ull)

#ifdef SIMRUN_HIP_KERNELS
#define SIMRUN_NARROW_ATOMIC(T, Word) \
    inline T atomicAdd(T *address, T value) { \
        for (Word seen = 0, expected;;) { \
            T old = __builtin_bit_cast(T, expected = seen); \
            if ((seen = atomicCAS((Word *)address, expected, __builtin_bit_cast(Word, old + value))) == expected) return old; \
        } \
    }
#else
#define SIMRUN_NARROW_ATOMIC(T, Word)
#endif

// word and words are how the names of functions spell one and two of T.
#define SIMRUN_NARROW(T, Pair, word, words, Fraction) \
    struct T##_raw { \
        unsigned short x; \
    }; \
    struct T { \
        using Format = simrun_hip::Narrow<Fraction>; \
        T() = default; \
        constexpr T(T##_raw raw) : bits_(raw.x) {} \
        template <class Number, class = typename std::enable_if<std::is_arithmetic<Number>::value>::type> \
        T(Number x) : bits_(Format::round(double(x))) {} \
        operator float() const { return Format::widen(bits_); } \
        operator T##_raw() const { return {bits_}; } \
\
    private: \
        unsigned short bits_; \
    }; \
    struct alignas(4) Pair { \
        T x, y; \
        Pair() = default; \
        constexpr Pair(const T &low, const T &high) : x(low), y(high) {} \
    }; \
    inline T __float2##word(float x) { return x; } \
    inline T __double2##word(double x) { return x; } \
    inline float __##word##2float(T a) { return a; } \
    inline unsigned short __##word##_as_ushort(T a) { return a.operator T##_raw().x; } \
    inline short __##word##_as_short(T a) { return short(__##word##_as_ushort(a)); } \
    inline T __ushort_as_##word(unsigned short bits) { return T##_raw{bits}; } \
    inline T __short_as_##word(short bits) { return __ushort_as_##word(bits); } \
    inline Pair make_##words(T low, T high) { return {low, high}; } \
    inline Pair __halves2##words(T low, T high) { return {low, high}; } \
    inline Pair __##word##2##words(T a) { return {a, a}; } \
    inline Pair __float2##words##_rn(float x) { return {x, x}; } \
    inline Pair __floats2##words##_rn(float low, float high) { return {low, high}; } \
    inline Pair __float22##words##_rn(float2 x) { return {x.x, x.y}; } \
    inline float2 __##words##2float2(Pair a) { return make_float2(a.x, a.y); } \
    inline T __low2##word(Pair a) { return a.x; } \
    inline T __high2##word(Pair a) { return a.y; } \
    inline Pair __low2##words(Pair a) { return {a.x, a.x}; } \
    inline Pair __high2##words(Pair a) { return {a.y, a.y}; } \
    inline Pair __lows2##words(Pair a, Pair b) { return {a.x, b.x}; } \
    inline Pair __highs2##words(Pair a, Pair b) { return {a.y, b.y}; } \
    inline Pair __lowhigh2highlow(Pair a) { return {a.y, a.x}; } \
    inline float __low2float(Pair a) { return a.x; } \
    inline float __high2float(Pair a) { return a.y; } \
    inline bool __hisnan(T a) { return __builtin_isnan(float(a)); } \
    inline int __hisinf(T a) { return __builtin_isinf_sign(float(a)); } \
    inline T __hneg(T a) { return -float(a); } \
    inline T __habs(T a) { return fabsf(a); } \
    inline T __hmin(T a, T b) { return fminf(a, b); } \
    inline T __hmax(T a, T b) { return fmaxf(a, b); } \
    inline T __hfma(T a, T b, T c) { return fma(double(float(a)), double(float(b)), double(float(c))); } \
    inline Pair __hneg2(Pair a) { return {__hneg(a.x), __hneg(a.y)}; } \
    inline Pair __habs2(Pair a) { return {__habs(a.x), __habs(a.y)}; } \
    inline Pair __hmin2(Pair a, Pair b) { return {__hmin(a.x, b.x), __hmin(a.y, b.y)}; } \
    inline Pair __hmax2(Pair a, Pair b) { return {__hmax(a.x, b.x), __hmax(a.y, b.y)}; } \
    inline Pair __hfma2(Pair a, Pair b, Pair c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; } \
    inline T operator+(const T &a) { return a; } \
    inline T operator-(const T &a) { return __hneg(a); } \
    inline Pair operator-(const Pair &a) { return __hneg2(a); } \
    SIMRUN_NARROW_FORMS(T, Pair, +, add) \
    SIMRUN_NARROW_FORMS(T, Pair, -, sub) \
    SIMRUN_NARROW_FORMS(T, Pair, *, mul) \
    SIMRUN_NARROW_ARITHMETIC(T, Pair, /, div) \
    inline Pair __h2div(Pair a, Pair b) { return a / b; } \
    SIMRUN_NARROW_COMPARISON(T, Pair, ==, eq) \
    SIMRUN_NARROW_COMPARISON(T, Pair, !=, ne) \
    SIMRUN_NARROW_COMPARISON(T, Pair, <, lt) \
    SIMRUN_NARROW_COMPARISON(T, Pair, <=, le) \
    SIMRUN_NARROW_COMPARISON(T, Pair, >, gt) \
    SIMRUN_NARROW_COMPARISON(T, Pair, >=, ge) \
    inline bool operator==(const Pair &a, const Pair &b) { return __hbeq2(a, b); } \
    inline bool operator!=(const Pair &a, const Pair &b) { return a.x != b.x && a.y != b.y; } \
    SIMRUN_NARROW_FUNCTION(T, Pair, sqrt, sqrt(x)) \
    SIMRUN_NARROW_FUNCTION(T, Pair, rsqrt, 1 / sqrt(x)) \
    SIMRUN_NARROW_FUNCTION(T, Pair, rcp, 1 / x) \
    SIMRUN_NARROW_FUNCTION(T, Pair, exp, exp(x)) \
    SIMRUN_NARROW_FUNCTION(T, Pair, exp2, exp2(x)) \
    SIMRUN_NARROW_FUNCTION(T, Pair, exp10, pow(10, x)) \
    SIMRUN_NARROW_FUNCTION(T, Pair, log, log(x)) \
    SIMRUN_NARROW_FUNCTION(T, Pair, log2, log2(x)) \
    SIMRUN_NARROW_FUNCTION(T, Pair, log10, log10(x)) \
    SIMRUN_NARROW_FUNCTION(T, Pair, sin, sin(x)) \
    SIMRUN_NARROW_FUNCTION(T, Pair, cos, cos(x)) \
    SIMRUN_NARROW_FUNCTION(T, Pair, floor, floor(x)) \
    SIMRUN_NARROW_FUNCTION(T, Pair, ceil, ceil(x)) \
    SIMRUN_NARROW_FUNCTION(T, Pair, rint, rint(x)) \
    SIMRUN_NARROW_FUNCTION(T, Pair, trunc, trunc(x)) \
    SIMRUN_NARROW_ROUNDING(T, word, _rn, TO_NEAREST, rint) \
    SIMRUN_NARROW_ROUNDING(T, word, _rz, TO_ZERO, trunc) \
    SIMRUN_NARROW_ROUNDING(T, word, _rd, DOWN, floor) \
    SIMRUN_NARROW_ROUNDING(T, word, _ru, UP, ceil) \
    SIMRUN_NARROW_ATOMIC(T, unsigned short) \
    SIMRUN_NARROW_ATOMIC(Pair, unsigned)

#endif
