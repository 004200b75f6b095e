// The algorithms of CUB for the lanes of a wave, or of a section of one.
#ifndef SIMRUN_HIP_WARP_ALGORITHMS_H
#define SIMRUN_HIP_WARP_ALGORITHMS_H

namespace hipcub {
namespace detail {

// Lanes is 0 for the whole wave.
template <int Lanes> struct Section {
    struct TempStorage {};

    const int size = Lanes ? Lanes : warpSize, rank = simrun_hip_lane() % size, first = simrun_hip_lane() - rank;

    template <class T> T from(int source, T value) const {
        return simrun_hip::shuffle(~uint64_t(0) >> (64 - size) << first, value, first + (source < 0 || source >= size ? rank : source), __LINE__);
    }
};

} // namespace detail

inline unsigned LaneId() { return simrun_hip_lane(); }

template <class T, int Lanes = 0, int = 0> class WarpReduce : detail::Section<Lanes> {
public:
    using typename detail::Section<Lanes>::TempStorage;

    explicit WarpReduce(TempStorage &) {}

    template <class Operation> T Reduce(T value, Operation operation, int valid = 64) {
        for (int delta = 1; delta < this->size; delta *= 2) {
            T after = this->from(this->rank + delta, value);
            if (this->rank + delta < std::min(valid, this->size)) value = operation(value, after);
        }
        return value;
    }

    T Sum(T value, int valid = 64) { return Reduce(value, hipcub::Sum(), valid); }
};

template <class T, int Lanes = 0, int = 0> class WarpScan : detail::Section<Lanes> {
public:
    using typename detail::Section<Lanes>::TempStorage;

    explicit WarpScan(TempStorage &) {}

    T Broadcast(T value, unsigned source) { return this->from(source, value); }

    template <class Operation> void InclusiveScan(T value, T &result, Operation operation) {
        for (int delta = 1; delta < this->size; delta *= 2) {
            T before = this->from(this->rank - delta, value);
            if (this->rank >= delta) value = operation(before, value);
        }
        result = value;
    }

    template <class Operation> void InclusiveScan(T value, T &result, Operation operation, T &total) {
        InclusiveScan(value, result, operation);
        total = Broadcast(result, this->size - 1);
    }

    template <class Operation> void ExclusiveScan(T value, T &result, Operation operation) {
        InclusiveScan(value, value, operation);
        result = this->from(this->rank - 1, value);
    }

    template <class Operation> void ExclusiveScan(T value, T &result, T initial, Operation operation, T &total) {
        InclusiveScan(value, value, operation, total);
        value = this->from(this->rank - 1, value);
        result = this->rank == 0 ? initial : T(operation(initial, value));
    }

    template <class Operation> void ExclusiveScan(T value, T &result, T initial, Operation operation) {
        T total;
        ExclusiveScan(value, result, initial, operation, total);
    }

    template <class... Total> void InclusiveSum(T value, T &result, Total &...total) { InclusiveScan(value, result, Sum(), total...); }
    template <class... Total> void ExclusiveSum(T value, T &result, Total &...total) { ExclusiveScan(value, result, T{}, Sum(), total...); }
};

} // namespace hipcub

#endif
