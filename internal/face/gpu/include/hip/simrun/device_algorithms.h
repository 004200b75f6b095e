// The algorithms of CUB for a whole device. Each is a kernel of one thread.
#ifndef SIMRUN_HIP_DEVICE_ALGORITHMS_H
#define SIMRUN_HIP_DEVICE_ALGORITHMS_H

namespace hipcub {
namespace detail {

template <class Work> __global__ void device_algorithm(Work work) { work(); }

// With no scratch memory, a call only says how much it wants.
template <class Work> hipError_t run(void *scratch, size_t &bytes, hipStream_t stream, Work work) {
    if (!scratch) return bytes = 1, hipSuccess;
    if (bytes < 1) return simrun_hip_set_error(hipErrorInvalidValue);
    device_algorithm<<<1, 1, 0, stream>>>(work);
    return simrun_hip_launch_result();
}

template <class Iterator> using ValueOf = typename std::iterator_traits<Iterator>::value_type;

// What an algorithm writes, for an output that may have no type of its own.
template <class Out, class In> using ResultOf = std::conditional_t<std::is_void<ValueOf<Out>>::value, ValueOf<In>, ValueOf<Out>>;

template <class In, class Operation, class T> auto reduce(In in, size_t first, size_t end, Operation operation, T initial) {
    using Total = std::decay_t<decltype(operation(initial, in[0]))>;
    return first < end ? Total(operation(initial, fold<Total>(in, first, end - first, operation))) : Total(initial);
}

} // namespace detail

#define SIMRUN_SCRATCH void *scratch, size_t &bytes
#define SIMRUN_STREAM hipStream_t stream = nullptr, bool = false
#define SIMRUN_RUN(...) return detail::run(scratch, bytes, stream, [=]() mutable { __VA_ARGS__; })
#define SIMRUN_EACH_REDUCTION(X) \
    X(Sum, (detail::ResultOf<Out, In>{})) \
    X(Min, std::numeric_limits<detail::ValueOf<In>>::max()) \
    X(Max, std::numeric_limits<detail::ValueOf<In>>::lowest())

struct DeviceReduce {
    template <class In, class Out, class Operation, class T>
    static hipError_t Reduce(SIMRUN_SCRATCH, In in, Out out, size_t count, Operation operation, T initial, SIMRUN_STREAM) {
        SIMRUN_RUN(*out = detail::reduce(in, 0, count, operation, initial));
    }

#define SIMRUN_REDUCTION(name, initial) \
    template <class In, class Out> static hipError_t name(SIMRUN_SCRATCH, In in, Out out, size_t count, SIMRUN_STREAM) { \
        return Reduce(scratch, bytes, in, out, count, hipcub::name(), initial, stream); \
    }
    SIMRUN_EACH_REDUCTION(SIMRUN_REDUCTION)
#undef SIMRUN_REDUCTION

#define SIMRUN_SEARCH(name, limit) \
    template <class In, class Out> static hipError_t name(SIMRUN_SCRATCH, In in, Out out, size_t count, SIMRUN_STREAM) { \
        using Pair = KeyValuePair<int, detail::ValueOf<In>>; \
        SIMRUN_RUN(Pair best = count ? Pair(0, in[0]) : Pair(1, std::numeric_limits<detail::ValueOf<In>>::limit()); \
                   for (size_t i = 1; i < count; i++) best = hipcub::name()(best, Pair(i, in[i])); \
                   *out = {best.key, best.value}); \
    }
    SIMRUN_SEARCH(ArgMin, max)
    SIMRUN_SEARCH(ArgMax, lowest)
#undef SIMRUN_SEARCH
};

struct DeviceSegmentedReduce {
    template <class In, class Out, class Begins, class Ends, class Operation, class T>
    static hipError_t Reduce(SIMRUN_SCRATCH, In in, Out out, int segments, Begins begins, Ends ends, Operation operation, T initial, SIMRUN_STREAM) {
        SIMRUN_RUN(for (int i = 0; i < segments; i++) out[i] = detail::reduce(in, begins[i], ends[i], operation, initial));
    }

#define SIMRUN_REDUCTION(name, initial) \
    template <class In, class Out, class Begins, class Ends> \
    static hipError_t name(SIMRUN_SCRATCH, In in, Out out, int segments, Begins begins, Ends ends, SIMRUN_STREAM) { \
        return Reduce(scratch, bytes, in, out, segments, begins, ends, hipcub::name(), initial, stream); \
    }
    SIMRUN_EACH_REDUCTION(SIMRUN_REDUCTION)
#undef SIMRUN_REDUCTION
};

struct DeviceScan {
    template <class In, class Out, class Operation>
    static hipError_t InclusiveScan(SIMRUN_SCRATCH, In in, Out out, Operation operation, size_t count, SIMRUN_STREAM) {
        using Total = std::decay_t<decltype(operation(in[0], in[0]))>;
        SIMRUN_RUN(Total sum{}; for (size_t i = 0; i < count; i++) out[i] = sum = i ? Total(operation(sum, in[i])) : Total(in[i]));
    }

    template <class In, class Out, class Operation, class T>
    static hipError_t ExclusiveScan(SIMRUN_SCRATCH, In in, Out out, Operation operation, T initial, size_t count, SIMRUN_STREAM) {
        using Total = std::decay_t<decltype(operation(initial, in[0]))>;
        SIMRUN_RUN(Total sum = initial; for (size_t i = 0; i < count; i++) out[i] = std::exchange(sum, operation(sum, in[i])));
    }

    template <class In, class Out> static hipError_t InclusiveSum(SIMRUN_SCRATCH, In in, Out out, size_t count, SIMRUN_STREAM) {
        return InclusiveScan(scratch, bytes, in, out, Sum(), count, stream);
    }

    template <class In, class Out> static hipError_t ExclusiveSum(SIMRUN_SCRATCH, In in, Out out, size_t count, SIMRUN_STREAM) {
        return ExclusiveScan(scratch, bytes, in, out, Sum(), detail::ValueOf<In>{}, count, stream);
    }

    template <class Data> static hipError_t InclusiveSum(SIMRUN_SCRATCH, Data data, size_t count, SIMRUN_STREAM) {
        return InclusiveSum(scratch, bytes, data, data, count, stream);
    }

    template <class Data> static hipError_t ExclusiveSum(SIMRUN_SCRATCH, Data data, size_t count, SIMRUN_STREAM) {
        return ExclusiveSum(scratch, bytes, data, data, count, stream);
    }
};

struct DeviceSelect {
#define SIMRUN_SELECT(condition) SIMRUN_RUN(size_t kept = 0; for (size_t i = 0; i < count; i++) if (condition) out[kept++] = in[i]; *selected = kept)
    template <class In, class Flags, class Out, class Count>
    static hipError_t Flagged(SIMRUN_SCRATCH, In in, Flags flags, Out out, Count selected, size_t count, SIMRUN_STREAM) {
        SIMRUN_SELECT(flags[i]);
    }

    template <class In, class Out, class Count, class Predicate>
    static hipError_t If(SIMRUN_SCRATCH, In in, Out out, Count selected, size_t count, Predicate predicate, SIMRUN_STREAM) {
        SIMRUN_SELECT(predicate(in[i]));
    }

    template <class In, class Out, class Count> static hipError_t Unique(SIMRUN_SCRATCH, In in, Out out, Count selected, size_t count, SIMRUN_STREAM) {
        SIMRUN_SELECT(i == 0 || !(in[i] == in[i - 1]));
    }
#undef SIMRUN_SELECT
};

struct DeviceHistogram {
    template <class In, class Counter, class Level>
    static hipError_t HistogramEven(SIMRUN_SCRATCH, In in, Counter *bins, int levels, Level lower, Level upper, size_t count, SIMRUN_STREAM) {
        SIMRUN_RUN(std::fill_n(bins, levels - 1, 0); for (size_t i = 0; i < count; i++) if (in[i] >= lower && in[i] < upper)
                       bins[size_t(((long double)in[i] - lower) * (levels - 1) / ((long double)upper - lower))]++);
    }
};

struct DeviceRadixSort {
#define SIMRUN_BITS size_t count, int begin_bit = 0, int end_bit = 8 * sizeof(Key), SIMRUN_STREAM
#define SIMRUN_SORTS(Order, descending) \
    template <class Key, class Value> \
    static hipError_t SortPairs##Order(SIMRUN_SCRATCH, const Key *keys, Key *keys_out, const Value *values, Value *values_out, SIMRUN_BITS) { \
        SIMRUN_RUN(const auto order = detail::sorted_order(keys, count, descending, begin_bit, end_bit); \
                   detail::permute(keys, keys_out, order); if (values) detail::permute(values, values_out, order)); \
    } \
    template <class Key> static hipError_t SortKeys##Order(SIMRUN_SCRATCH, const Key *keys, Key *keys_out, SIMRUN_BITS) { \
        return SortPairs##Order<Key, char>(scratch, bytes, keys, keys_out, nullptr, nullptr, count, begin_bit, end_bit, stream); \
    } \
    template <class Key, class Value> \
    static hipError_t SortPairs##Order(SIMRUN_SCRATCH, DoubleBuffer<Key> &keys, DoubleBuffer<Value> &values, SIMRUN_BITS) { \
        return SortPairs##Order(scratch, bytes, keys.Current(), keys.Current(), values.Current(), values.Current(), count, begin_bit, end_bit, stream); \
    } \
    template <class Key> static hipError_t SortKeys##Order(SIMRUN_SCRATCH, DoubleBuffer<Key> &keys, SIMRUN_BITS) { \
        return SortKeys##Order(scratch, bytes, keys.Current(), keys.Current(), count, begin_bit, end_bit, stream); \
    }
    SIMRUN_SORTS(, false)
    SIMRUN_SORTS(Descending, true)
#undef SIMRUN_SORTS
#undef SIMRUN_BITS
};

#undef SIMRUN_EACH_REDUCTION
#undef SIMRUN_RUN
#undef SIMRUN_STREAM
#undef SIMRUN_SCRATCH

} // namespace hipcub

#endif
