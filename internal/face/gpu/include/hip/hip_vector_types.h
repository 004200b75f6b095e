// The short vectors: char1 to double4, their make_ functions and their element-wise operators.
#ifndef SIMRUN_HIP_VECTOR_TYPES_H
#define SIMRUN_HIP_VECTOR_TYPES_H
#pragma GCC system_header

#if defined(SIMRUN_CUDA) || !defined(__cplusplus) /* plain structs, with no operators */

#define SIMRUN_ALIGNED(T, length) __attribute__((aligned(length * sizeof(T) < 16 ? length * sizeof(T) : 16)))
#define SIMRUN_MAKE(vector, parameters, ...) \
    __attribute__((always_inline)) static inline vector make_##vector parameters { \
        vector made = {__VA_ARGS__}; \
        return made; \
    }
#define SIMRUN_VECTORS(name, T) \
    typedef struct name##1 { T x; } name##1; \
    typedef struct SIMRUN_ALIGNED(T, 2) name##2 { T x, y; } name##2; \
    typedef struct name##3 { T x, y, z; } name##3; \
    typedef struct SIMRUN_ALIGNED(T, 4) name##4 { T x, y, z, w; } name##4; \
    SIMRUN_MAKE(name##1, (T x), x) \
    SIMRUN_MAKE(name##2, (T x, T y), x, y) \
    SIMRUN_MAKE(name##3, (T x, T y, T z), x, y, z) \
    SIMRUN_MAKE(name##4, (T x, T y, T z, T w), x, y, z, w)

SIMRUN_VECTORS(char, signed char)

#else

template <class T, unsigned Length> struct HIP_vector_type;

template <class T> struct HIP_vector_type<T, 1> {
    using value_type = T;
    T x;
    HIP_vector_type() = default;
    template <class FromX, class = decltype(T(FromX()))> constexpr HIP_vector_type(FromX x) : x(x) {}
    T &operator[](unsigned) { return x; }
    const T &operator[](unsigned) const { return x; }
};

template <class T> struct alignas(2 * sizeof(T)) HIP_vector_type<T, 2> {
    using value_type = T;
    T x, y;
    HIP_vector_type() = default;
    constexpr explicit HIP_vector_type(T all) : x(all), y(all) {}
    template <class FromX, class FromY> constexpr HIP_vector_type(FromX x, FromY y) : x(x), y(y) {}
    T &operator[](unsigned i) { return i == 0 ? x : y; }
    const T &operator[](unsigned i) const { return i == 0 ? x : y; }
};

template <class T> struct HIP_vector_type<T, 3> {
    using value_type = T;
    T x, y, z;
    HIP_vector_type() = default;
    constexpr explicit HIP_vector_type(T all) : x(all), y(all), z(all) {}
    template <class FromX, class FromY, class FromZ> constexpr HIP_vector_type(FromX x, FromY y, FromZ z) : x(x), y(y), z(z) {}
    T &operator[](unsigned i) { return i == 0 ? x : i == 1 ? y : z; }
    const T &operator[](unsigned i) const { return i == 0 ? x : i == 1 ? y : z; }
};

template <class T> struct alignas(4 * sizeof(T)) HIP_vector_type<T, 4> {
    using value_type = T;
    T x, y, z, w;
    HIP_vector_type() = default;
    constexpr explicit HIP_vector_type(T all) : x(all), y(all), z(all), w(all) {}
    template <class FromX, class FromY, class FromZ, class FromW>
    constexpr HIP_vector_type(FromX x, FromY y, FromZ z, FromW w) : x(x), y(y), z(z), w(w) {}
    T &operator[](unsigned i) { return i == 0 ? x : i == 1 ? y : i == 2 ? z : w; }
    const T &operator[](unsigned i) const { return i == 0 ? x : i == 1 ? y : i == 2 ? z : w; }
};

#define SIMRUN_VECTOR HIP_vector_type<T, Length>
#define SIMRUN_SCALAR typename HIP_vector_type<T, Length>::value_type
#define SIMRUN_BINARY(op) \
    template <class T, unsigned Length> SIMRUN_VECTOR &operator op##=(SIMRUN_VECTOR &a, const SIMRUN_VECTOR &b) { \
        for (unsigned i = 0; i < Length; i++) a[i] op## = b[i]; \
        return a; \
    } \
    template <class T, unsigned Length> SIMRUN_VECTOR &operator op##=(SIMRUN_VECTOR &a, SIMRUN_SCALAR b) { \
        return a op## = SIMRUN_VECTOR(b); \
    } \
    template <class T, unsigned Length> SIMRUN_VECTOR operator op(SIMRUN_VECTOR a, const SIMRUN_VECTOR &b) { \
        return ::operator op##=<T, Length>(a, b); \
    } \
    template <class T, unsigned Length> SIMRUN_VECTOR operator op(const SIMRUN_VECTOR &a, SIMRUN_SCALAR b) { \
        return ::operator op<T, Length>(a, SIMRUN_VECTOR(b)); \
    } \
    template <class T, unsigned Length> SIMRUN_VECTOR operator op(SIMRUN_SCALAR a, const SIMRUN_VECTOR &b) { \
        return ::operator op<T, Length>(SIMRUN_VECTOR(a), b); \
    }
#define SIMRUN_UNARY(op) \
    template <class T, unsigned Length> SIMRUN_VECTOR operator op(SIMRUN_VECTOR a) { \
        for (unsigned i = 0; i < Length; i++) a[i] = op a[i]; \
        return a; \
    }

SIMRUN_BINARY(+)
SIMRUN_BINARY(-)
SIMRUN_BINARY(*)
SIMRUN_BINARY(/)
SIMRUN_BINARY(%)
SIMRUN_BINARY(&)
SIMRUN_BINARY(|)
SIMRUN_BINARY(^)
SIMRUN_BINARY(<<)
SIMRUN_BINARY(>>)
SIMRUN_UNARY(-)
SIMRUN_UNARY(~)

template <class T, unsigned Length> bool operator==(const SIMRUN_VECTOR &a, const SIMRUN_VECTOR &b) {
    for (unsigned i = 0; i < Length; i++)
        if (a[i] != b[i]) return false;
    return true;
}

template <class T, unsigned Length> bool operator!=(const SIMRUN_VECTOR &a, const SIMRUN_VECTOR &b) { return !(a == b); }

#define SIMRUN_VECTORS(name, T) \
    using name##1 = HIP_vector_type<T, 1>; \
    using name##2 = HIP_vector_type<T, 2>; \
    using name##3 = HIP_vector_type<T, 3>; \
    using name##4 = HIP_vector_type<T, 4>; \
    template <class = void> __attribute__((always_inline)) constexpr name##1 make_##name##1(T x) { return {x}; } \
    template <class = void> __attribute__((always_inline)) constexpr name##2 make_##name##2(T x, T y) { return {x, y}; } \
    template <class = void> __attribute__((always_inline)) constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
    template <class = void> __attribute__((always_inline)) constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

SIMRUN_VECTORS(char, char)

#endif

SIMRUN_VECTORS(uchar, unsigned char)
SIMRUN_VECTORS(short, short)
SIMRUN_VECTORS(ushort, unsigned short)
SIMRUN_VECTORS(int, int)
SIMRUN_VECTORS(uint, unsigned)
SIMRUN_VECTORS(long, long)
SIMRUN_VECTORS(ulong, unsigned long)
SIMRUN_VECTORS(longlong, long long)
SIMRUN_VECTORS(ulonglong, unsigned long long)
SIMRUN_VECTORS(float, float)
SIMRUN_VECTORS(double, double)

#undef SIMRUN_VECTORS
#undef SIMRUN_UNARY
#undef SIMRUN_BINARY
#undef SIMRUN_SCALAR
#undef SIMRUN_VECTOR
#undef SIMRUN_MAKE
#undef SIMRUN_ALIGNED

#endif
