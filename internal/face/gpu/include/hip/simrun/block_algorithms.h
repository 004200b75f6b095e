// The algorithms of CUB for a block. The threads leave their items in shared memory, and the first does the work.
#ifndef SIMRUN_HIP_BLOCK_ALGORITHMS_H
#define SIMRUN_HIP_BLOCK_ALGORITHMS_H

namespace hipcub {

enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

#define SIMRUN_WAYS(name) \
    { name##_DIRECT, name##_STRIPED, name##_VECTORIZE, name##_TRANSPOSE, name##_WARP_TRANSPOSE, name##_WARP_TRANSPOSE_TIMESLICED }
enum BlockLoadAlgorithm SIMRUN_WAYS(BLOCK_LOAD);
enum BlockStoreAlgorithm SIMRUN_WAYS(BLOCK_STORE);
#undef SIMRUN_WAYS

namespace detail {

inline int rank() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }

// An algorithm's shared memory, which is its own unless the caller gives some.
template <class Storage> class InBlock {
public:
    using TempStorage = Storage;

    explicit InBlock(Storage &given) : shared(given) {}
    InBlock() : shared(own()) {}

protected:
    Storage &shared;

private:
    static Storage &own() {
        __shared__ Storage storage;
        return storage;
    }
};

template <int Threads, int Items> int place(bool striped, int item) { return striped ? item * Threads + rank() : rank() * Items + item; }

} // namespace detail

template <class T, int X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1, int = 0>
struct BlockReduce : detail::InBlock<detail::Room<T, X * Y * Z>> {
    using detail::InBlock<detail::Room<T, X * Y * Z>>::InBlock;

    template <class Operation> T Reduce(T value, Operation operation, int valid = X * Y * Z) {
        this->shared[detail::rank()] = value;
        __syncthreads();
        return detail::rank() == 0 && valid > 0 ? detail::fold<T>(this->shared, 0, std::min(valid, X * Y * Z), operation) : value;
    }

    template <int Items, class Operation> T Reduce(T (&values)[Items], Operation operation) {
        return Reduce(detail::fold<T>(values, 0, Items, operation), operation);
    }

    T Sum(T value, int valid = X * Y * Z) { return Reduce(value, hipcub::Sum(), valid); }
    template <int Items> T Sum(T (&values)[Items]) { return Reduce(values, hipcub::Sum()); }
};

// The last argument of a scan, if there is one, takes the block's total, or is called with it and gives what comes before the block.
template <class T, int X, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1, int = 0>
class BlockScan : public detail::InBlock<detail::Room<T, X * Y * Z + 1>> {
    static constexpr int threads = X * Y * Z;

    static bool start(T, T &) { return false; }
    static bool start(T total, T &, T &wanted) { return wanted = total, false; }

    template <class Callback> bool start(T total, T &prefix, Callback &callback) {
        if (detail::rank() < warpSize) prefix = callback(total);
        if (detail::rank() == 0) this->shared[threads] = prefix;
        __syncthreads();
        prefix = this->shared[threads];
        return true;
    }

    template <class Operation, class... Last>
    void scan(const T *in, T *out, int items, bool inclusive, const T *initial, Operation operation, Last &...last) {
        const int rank = detail::rank();
        this->shared[rank] = detail::fold<T>(in, 0, items, operation);
        __syncthreads();
        for (int i = 1; rank == 0 && i < threads; i++) this->shared[i] = operation(this->shared[i - 1], this->shared[i]);
        __syncthreads();
        const T before = this->shared[rank ? rank - 1 : 0], total = this->shared[threads - 1];
        T sum = initial ? *initial : before;
        bool begun = start(total, sum, last...) || initial;
        __syncthreads();
        if (rank > 0) sum = begun ? T(operation(sum, before)) : before, begun = true;
        for (int i = 0; i < items; i++, begun = true) {
            const T next = begun ? T(operation(sum, in[i])) : in[i];
            out[i] = inclusive ? next : sum;
            sum = next;
        }
    }

    template <class Operation> using IfOperation = decltype(void(std::declval<Operation>()(std::declval<T>(), std::declval<T>())));

public:
    using detail::InBlock<detail::Room<T, X * Y * Z + 1>>::InBlock;

#define SIMRUN_SCANS(In, Out, in, out, items, ...) \
    template <__VA_ARGS__ class Operation, class... Last> void InclusiveScan(In, Out, Operation operation, Last &...last) { \
        scan(in, out, items, true, nullptr, operation, last...); \
    } \
    template <__VA_ARGS__ class Operation, class... Last> IfOperation<Operation> ExclusiveScan(In, Out, Operation operation, Last &...last) { \
        scan(in, out, items, false, nullptr, operation, last...); \
    } \
    template <__VA_ARGS__ class Operation, class... Last> \
    IfOperation<Operation> ExclusiveScan(In, Out, T initial, Operation operation, Last &...last) { \
        scan(in, out, items, false, &initial, operation, last...); \
    } \
    template <__VA_ARGS__ class... Last> void InclusiveSum(In, Out, Last &...last) { scan(in, out, items, true, nullptr, Sum(), last...); } \
    template <__VA_ARGS__ class... Last> void ExclusiveSum(In, Out, Last &...last) { \
        const T zero{}; \
        scan(in, out, items, false, &zero, Sum(), last...); \
    }
    SIMRUN_SCANS(T value, T &result, &value, &result, 1, )
    SIMRUN_SCANS(T (&values)[Items], T (&results)[Items], values, results, Items, int Items, )
#undef SIMRUN_SCANS
};

template <class T, int X, int Items, BlockLoadAlgorithm Way = BLOCK_LOAD_DIRECT, int Y = 1, int Z = 1, int = 0>
struct BlockLoad : detail::InBlock<NullType> {
    using InBlock::InBlock;

    template <class In> void Load(In in, T (&items)[Items], int valid = X * Y * Z * Items) {
        for (int i = 0; i < Items; i++) {
            const int place = detail::place<X * Y * Z, Items>(Way == BLOCK_LOAD_STRIPED, i);
            if (place < valid) items[i] = in[place];
        }
    }

    template <class In, class Default> void Load(In in, T (&items)[Items], int valid, Default otherwise) {
        std::fill_n(items, Items, otherwise);
        Load(in, items, valid);
    }
};

template <class T, int X, int Items, BlockStoreAlgorithm Way = BLOCK_STORE_DIRECT, int Y = 1, int Z = 1, int = 0>
struct BlockStore : detail::InBlock<NullType> {
    using InBlock::InBlock;

    template <class Out> void Store(Out out, T (&items)[Items], int valid = X * Y * Z * Items) {
        for (int i = 0; i < Items; i++) {
            const int place = detail::place<X * Y * Z, Items>(Way == BLOCK_STORE_STRIPED, i);
            if (place < valid) out[place] = items[i];
        }
    }
};

// Its items lie on the heap, since the real one needs less shared memory than all of them would.
template <class Key, int X, int Items, class Value = NullType, int = 4, bool = true, BlockScanAlgorithm = BLOCK_SCAN_WARP_SCANS,
          hipSharedMemConfig = hipSharedMemBankSizeFourByte, int Y = 1, int Z = 1, int = 0>
class BlockRadixSort : public detail::InBlock<detail::Room<void *, 1>> {
    static constexpr int threads = X * Y * Z, bits = 8 * sizeof(Key);

    struct All {
        Key keys[threads * Items];
        Value values[threads * Items];
    };

    void sort(Key *keys, Value *values, bool descending, bool striped, int begin_bit, int end_bit) {
        const int rank = detail::rank();
        if (rank == 0) shared[0] = new All;
        __syncthreads();
        All *all = static_cast<All *>(shared[0]);
        std::copy_n(keys, Items, all->keys + rank * Items);
        if (values) std::copy_n(values, Items, all->values + rank * Items);
        __syncthreads();
        if (rank == 0) {
            const auto order = detail::sorted_order(all->keys, threads * Items, descending, begin_bit, end_bit);
            detail::permute(all->keys, all->keys, order);
            if (values) detail::permute(all->values, all->values, order);
        }
        __syncthreads();
        for (int i = 0; i < Items; i++) {
            keys[i] = all->keys[detail::place<threads, Items>(striped, i)];
            if (values) values[i] = all->values[detail::place<threads, Items>(striped, i)];
        }
        __syncthreads();
        if (rank == 0) delete all;
    }

public:
    using InBlock::InBlock;

#define SIMRUN_SORT(name, descending, striped) \
    void name(Key (&keys)[Items], int begin_bit = 0, int end_bit = bits) { sort(keys, nullptr, descending, striped, begin_bit, end_bit); } \
    void name(Key (&keys)[Items], Value (&values)[Items], int begin_bit = 0, int end_bit = bits) { \
        sort(keys, values, descending, striped, begin_bit, end_bit); \
    }
    SIMRUN_SORT(Sort, false, false)
    SIMRUN_SORT(SortDescending, true, false)
    SIMRUN_SORT(SortBlockedToStriped, false, true)
    SIMRUN_SORT(SortDescendingBlockedToStriped, true, true)
#undef SIMRUN_SORT
};

} // namespace hipcub

#endif
