// The arithmetic that HIP adds to <math.h>. The fast forms are as exact as the ordinary ones.
#ifndef SIMRUN_HIP_MATH_H
#define SIMRUN_HIP_MATH_H

#include <hip/simrun/saturate.h>

using std::isfinite;
using std::isinf;
using std::isnan;
using std::signbit;

#define SIMRUN_MIN_MAX(Result, A, B) \
    inline Result min(A a, B b) { return (Result)a < (Result)b ? (Result)a : (Result)b; } \
    inline Result max(A a, B b) { return (Result)a > (Result)b ? (Result)a : (Result)b; }
#define SIMRUN_MIN_MAX_BOTH_SIGNS(T) \
    SIMRUN_MIN_MAX(T, T, T) \
    SIMRUN_MIN_MAX(unsigned T, unsigned T, unsigned T) \
    SIMRUN_MIN_MAX(unsigned T, T, unsigned T) \
    SIMRUN_MIN_MAX(unsigned T, unsigned T, T)
SIMRUN_MIN_MAX_BOTH_SIGNS(int)
SIMRUN_MIN_MAX_BOTH_SIGNS(long)
SIMRUN_MIN_MAX_BOTH_SIGNS(long long)
#undef SIMRUN_MIN_MAX_BOTH_SIGNS
#undef SIMRUN_MIN_MAX

inline float min(float a, float b) { return fminf(a, b); }
inline float max(float a, float b) { return fmaxf(a, b); }
inline double min(double a, double b) { return fmin(a, b); }
inline double max(double a, double b) { return fmax(a, b); }
inline double min(float a, double b) { return fmin(a, b); }
inline double max(float a, double b) { return fmax(a, b); }
inline double min(double a, float b) { return fmin(a, b); }
inline double max(double a, float b) { return fmax(a, b); }

namespace simrun_hip {

// The angle is reduced first, so that whole turns give exactly 0.
inline double sine_of_half_turns(long double x) {
    x = remainderl(x, 2);
    return double(sinl(M_PIl * (fabsl(x) > 0.5L ? copysignl(1, x) - x : x)));
}

// What counts bits is signed in CUDA and unsigned in HIP, which shows in __ffs(mask) - 1.
#ifdef SIMRUN_CUDA
using BitCount = int;
#else
using BitCount = unsigned;
#endif

} // namespace simrun_hip

// Templates give way to the C library's functions of these names, which only its newer versions have.
template <class = void> float rsqrtf(float x) { return 1 / sqrtf(x); }
template <class = void> double rsqrt(double x) { return 1 / sqrt(x); }
template <class = void> double sinpi(double x) { return simrun_hip::sine_of_half_turns(x); }
template <class = void> double cospi(double x) { return simrun_hip::sine_of_half_turns(0.5L - fabs(remainder(x, 2))); }
template <class = void> float sinpif(float x) { return float(sinpi(double(x))); }
template <class = void> float cospif(float x) { return float(cospi(double(x))); }
template <class = void> void sincospi(double x, double *sine, double *cosine) { *sine = sinpi(x), *cosine = cospi(x); }
template <class = void> void sincospif(float x, float *sine, float *cosine) { *sine = sinpif(x), *cosine = cospif(x); }
inline float rcbrtf(float x) { return 1 / cbrtf(x); }
inline double rcbrt(double x) { return 1 / cbrt(x); }
inline float norm3df(float x, float y, float z) { return hypotf(hypotf(x, y), z); }
inline double norm3d(double x, double y, double z) { return hypot(hypot(x, y), z); }
inline float normcdff(float x) { return erfcf(-x * float(M_SQRT1_2)) / 2; }
inline double normcdf(double x) { return erfc(-x * M_SQRT1_2) / 2; }

// The C library declares these names for itself and does not export them.
#define __cosf cosf
#define __exp10f exp10f
#define __expf expf
#define __log10f log10f
#define __log2f log2f
#define __logf logf
#define __powf powf
#define __sincosf sincosf
#define __sinf sinf
#define __tanf tanf

inline float fdividef(float a, float b) { return a / b; }
inline float __fdividef(float a, float b) { return a / b; }
inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
inline float __frsqrt_rn(float x) { return 1 / sqrtf(x); }

inline double __int2double_rn(int x) { return x; }
inline double __uint2double_rn(unsigned x) { return x; }

inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
inline int __double2hiint(double x) { return int(__double_as_longlong(x) >> 32); }
inline int __double2loint(double x) { return int(__double_as_longlong(x)); }
inline double __hiloint2double(int high, int low) { return __longlong_as_double(uint64_t(high) << 32 | unsigned(low)); }

inline simrun_hip::BitCount __popc(unsigned x) { return __builtin_popcount(x); }
inline simrun_hip::BitCount __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline simrun_hip::BitCount __ffs(int x) { return __builtin_ffs(x); }
inline simrun_hip::BitCount __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __mul24(int a, int b) { return int(int64_t(int(unsigned(a) << 8) >> 8) * (int(unsigned(b) << 8) >> 8)); }
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
inline int __mulhi(int a, int b) { return int(int64_t(a) * b >> 32); }
inline unsigned __umulhi(unsigned a, unsigned b) { return unsigned(uint64_t(a) * b >> 32); }
inline long long __mul64hi(long long a, long long b) { return (long long)(__int128_t(a) * b >> 64); }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return uint64_t(__uint128_t(a) * b >> 64); }

inline unsigned long long __brevll(unsigned long long x) {
    unsigned long long reversed = 0;
    for (int bit = 0; bit < 64; bit++) reversed = reversed << 1 | (x >> bit & 1);
    return reversed;
}

inline unsigned __brev(unsigned x) { return unsigned(__brevll(x) >> 32); }

inline unsigned __sad(int a, int b, unsigned c) { return (a < b ? unsigned(b) - a : unsigned(a) - b) + c; }
inline unsigned __usad(unsigned a, unsigned b, unsigned c) { return (a < b ? b - a : a - b) + c; }
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) { return unsigned((uint64_t(high) << 32 | low) << (by & 31) >> 32); }
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) { return unsigned((uint64_t(high) << 32 | low) >> (by & 31)); }

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned choices) {
    unsigned result = 0;
    for (int i = 0; i < 4; i++) result |= unsigned((uint64_t(high) << 32 | low) >> 8 * (choices >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}

#define SIMRUN_ROUNDINGS(name, To, From) \
    inline To name##_rn(From x) { return simrun_hip::saturate<To>(rint(x)); } \
    inline To name##_rz(From x) { return simrun_hip::saturate<To>(trunc(x)); } \
    inline To name##_rd(From x) { return simrun_hip::saturate<To>(floor(x)); } \
    inline To name##_ru(From x) { return simrun_hip::saturate<To>(ceil(x)); }
SIMRUN_ROUNDINGS(__float2int, int, float)
SIMRUN_ROUNDINGS(__float2uint, unsigned, float)
SIMRUN_ROUNDINGS(__float2ll, long long, float)
SIMRUN_ROUNDINGS(__float2ull, unsigned long long, float)
SIMRUN_ROUNDINGS(__double2int, int, double)
SIMRUN_ROUNDINGS(__double2uint, unsigned, double)
SIMRUN_ROUNDINGS(__double2ll, long long, double)
SIMRUN_ROUNDINGS(__double2ull, unsigned long long, double)
#undef SIMRUN_ROUNDINGS

template <class T> T __ldg(const T *address) { return *address; }

#ifdef SIMRUN_CUDA
#define SIMRUN_NAMED_MIN_MAX(prefix, T) \
    inline T prefix##min(T a, T b) { return min(a, b); } \
    inline T prefix##max(T a, T b) { return max(a, b); }
SIMRUN_NAMED_MIN_MAX(u, unsigned)
SIMRUN_NAMED_MIN_MAX(ll, long long)
SIMRUN_NAMED_MIN_MAX(ull, unsigned long long)
#undef SIMRUN_NAMED_MIN_MAX

// The rest only choose a cache.
template <class T> T __ldca(const T *address) { return *address; }
template <class T> T __ldcg(const T *address) { return *address; }
template <class T> T __ldcs(const T *address) { return *address; }
template <class T> T __ldlu(const T *address) { return *address; }
template <class T> T __ldcv(const T *address) { return __threadfence(), *address; }
template <class T> void __stwb(T *address, std::common_type_t<T> value) { *address = value; }
template <class T> void __stcg(T *address, std::common_type_t<T> value) { *address = value; }
template <class T> void __stcs(T *address, std::common_type_t<T> value) { *address = value; }
template <class T> void __stwt(T *address, std::common_type_t<T> value) { *address = value; }
#else
inline unsigned __bitextract_u32(unsigned x, unsigned offset, unsigned width) { return x >> (offset & 31) & ((1u << (width & 31)) - 1); }
inline uint64_t __bitextract_u64(uint64_t x, unsigned offset, unsigned width) { return x >> (offset & 63) & ((1ull << (width & 63)) - 1); }

inline unsigned __bitinsert_u32(unsigned x, unsigned bits, unsigned offset, unsigned width) {
    unsigned field = ((1u << (width & 31)) - 1) << (offset & 31);
    return (x & ~field) | (bits << (offset & 31) & field);
}

template <class T> T __builtin_nontemporal_load(const T *address) { return *address; }
template <class T> void __builtin_nontemporal_store(std::common_type_t<T> value, T *address) { *address = value; }
#endif

#endif
