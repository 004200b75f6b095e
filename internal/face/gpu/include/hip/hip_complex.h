// Complex numbers, as pairs.
#ifndef SIMRUN_HIP_COMPLEX_H
#define SIMRUN_HIP_COMPLEX_H
#pragma GCC system_header

#include <hip/hip_vector_types.h>
#include <math.h>

typedef float2 hipFloatComplex;
typedef double2 hipDoubleComplex;
typedef hipFloatComplex hipComplex;

// f is the suffix of the names for single precision.
#define SIMRUN_COMPLEX(Complex, make, Real, f) \
    static inline Complex make(Real re, Real im) { return make_##Real##2(re, im); } \
    static inline Real hipCreal##f(Complex a) { return a.x; } \
    static inline Real hipCimag##f(Complex a) { return a.y; } \
    static inline Real hipCabs##f(Complex a) { return hypot##f(a.x, a.y); } \
    static inline Complex hipConj##f(Complex a) { return make(a.x, -a.y); } \
    static inline Complex hipCadd##f(Complex a, Complex b) { return make(a.x + b.x, a.y + b.y); } \
    static inline Complex hipCsub##f(Complex a, Complex b) { return make(a.x - b.x, a.y - b.y); } \
    static inline Complex hipCmul##f(Complex a, Complex b) { return make(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); } \
    static inline Complex hipCfma##f(Complex a, Complex b, Complex c) { return hipCadd##f(hipCmul##f(a, b), c); } \
    static inline Complex hipCdiv##f(Complex a, Complex b) { \
        Real scale = fabs##f(b.x) + fabs##f(b.y), re = b.x / scale, im = b.y / scale, norm = re * b.x + im * b.y; \
        return make((a.x * re + a.y * im) / norm, (a.y * re - a.x * im) / norm); \
    }

SIMRUN_COMPLEX(hipFloatComplex, make_hipFloatComplex, float, f)
SIMRUN_COMPLEX(hipDoubleComplex, make_hipDoubleComplex, double, )
#undef SIMRUN_COMPLEX

static inline hipComplex make_hipComplex(float re, float im) { return make_float2(re, im); }
static inline hipFloatComplex hipComplexDoubleToFloat(hipDoubleComplex a) { return make_float2((float)a.x, (float)a.y); }
static inline hipDoubleComplex hipComplexFloatToDouble(hipFloatComplex a) { return make_double2(a.x, a.y); }

#ifndef SIMRUN_CUDA
static inline float hipCsqabsf(hipFloatComplex a) { return a.x * a.x + a.y * a.y; }
static inline double hipCsqabs(hipDoubleComplex a) { return a.x * a.x + a.y * a.y; }
#endif

#endif
