// The common algorithms of hipCUB and CUB. They give the same results, by the simplest means.
#ifndef SIMRUN_HIPCUB_H
#define SIMRUN_HIPCUB_H
#pragma GCC system_header

#include <hip/hip_runtime.h>

#include <algorithm>
#include <iterator>
#include <limits>
#include <numeric>
#include <vector>

// Programs count on what the real header brings in.
#include <array>
#include <iostream>
#include <memory>
#include <string>
#include <tuple>

#ifdef SIMRUN_CUDA
#define CUB_VERSION 200500
#endif

namespace hipcub {

#define SIMRUN_OPERATION(name, expression) \
    struct name { \
        template <class A, class B> auto operator()(const A &a, const B &b) const { return expression; } \
    };
SIMRUN_OPERATION(Sum, a + b)
SIMRUN_OPERATION(Difference, a - b)
SIMRUN_OPERATION(Min, b < a ? b : a)
SIMRUN_OPERATION(Max, a < b ? b : a)
SIMRUN_OPERATION(Equality, a == b)
SIMRUN_OPERATION(Inequality, a != b)
SIMRUN_OPERATION(ArgMin, b.value < a.value || (b.value == a.value && b.key < a.key) ? b : a)
SIMRUN_OPERATION(ArgMax, a.value < b.value || (b.value == a.value && b.key < a.key) ? b : a)
#undef SIMRUN_OPERATION

struct NullType {};

template <class Key, class Value> struct KeyValuePair {
    Key key;
    Value value;
    KeyValuePair() = default;
    KeyValuePair(const Key &key_, const Value &value_) : key(key_), value(value_) {}
};

template <class T> struct DoubleBuffer {
    T *d_buffers[2];
    int selector = 0;
    DoubleBuffer(T *current = nullptr, T *alternate = nullptr) : d_buffers{current, alternate} {}
    T *Current() { return d_buffers[selector]; }
    T *Alternate() { return d_buffers[selector ^ 1]; }
};

namespace detail {

// An array that a __shared__ union can hold, whatever the constructors of T.
template <class T, int Count> struct Room {
    alignas(T) char bytes[Count * sizeof(T)];
    T &operator[](size_t i) { return reinterpret_cast<T *>(bytes)[i]; }
};

// Folds by halves, which keeps the error of a long sum as small as a GPU's.
template <class T, class Items, class Operation> T fold(Items &&items, size_t first, size_t count, Operation &operation) {
    if (count == 1) return T(items[first]);
    T left = fold<T>(items, first, count / 2, operation);
    return operation(left, fold<T>(items, first + count / 2, count - count / 2, operation));
}

// The bits of a key, as a number that sorts as the key does.
template <class Key> uint64_t radix(Key key, int begin_bit, int end_bit) {
    static_assert(sizeof key <= 8, "simrun sorts keys of up to 8 bytes");
    const uint64_t sign = uint64_t(1) << (8 * sizeof key - 1);
    uint64_t bits = 0;
    memcpy(&bits, &key, sizeof key);
    if (!std::is_integral<Key>::value) bits = bits == sign ? sign : bits & sign ? ~bits : bits | sign;
    else if (std::is_signed<Key>::value) bits ^= sign;
    return begin_bit < end_bit ? bits << (64 - end_bit) >> (64 - end_bit + begin_bit) : 0;
}

template <class Keys> std::vector<size_t> sorted_order(Keys &&keys, size_t count, bool descending, int begin_bit, int end_bit) {
    std::vector<size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) {
        return radix(keys[descending ? b : a], begin_bit, end_bit) < radix(keys[descending ? a : b], begin_bit, end_bit);
    });
    return order;
}

template <class T> void permute(const T *from, T *to, const std::vector<size_t> &order) {
    std::vector<T> copy(from, from + order.size());
    for (size_t i = 0; i < order.size(); i++) to[i] = copy[order[i]];
}

} // namespace detail
} // namespace hipcub

#ifdef SIMRUN_HIP_KERNELS
#include <hip/simrun/block_algorithms.h>
#include <hip/simrun/device_algorithms.h>
#include <hip/simrun/warp_algorithms.h>
#endif

#endif
