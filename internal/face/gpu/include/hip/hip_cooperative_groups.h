// Cooperative groups: the grid, the block, and sets of the lanes of one wave.
#ifndef SIMRUN_HIP_COOPERATIVE_GROUPS_H
#define SIMRUN_HIP_COOPERATIVE_GROUPS_H
#pragma GCC system_header

#include <hip/hip_runtime.h>

#ifdef SIMRUN_HIP_KERNELS
#define SIMRUN_LINE int line = __builtin_LINE()

namespace simrun_hip {

// What the tiles that are wider than a wave need of their block's shared memory.
struct WideTiles {
    struct Barrier {
        unsigned arrived, round;
    } barriers[32];        // as a binary tree: the whole of the largest block is 1, and its halves are 2 and 3
    uint64_t slots[32][4]; // one for each wave

    static WideTiles &of_block() {
        __shared__ WideTiles tiles;
        return tiles;
    }

    void meet(unsigned size, unsigned thread) {
        Barrier &barrier = barriers[(1024 + thread) / size];
        __threadfence_block();
        const unsigned round = atomicAdd(&barrier.round, 0);
        if (atomicInc(&barrier.arrived, size - 1) == size - 1) atomicAdd(&barrier.round, 1);
        while (atomicAdd(&barrier.round, 0) == round) {}
    }
};

} // namespace simrun_hip

namespace cooperative_groups {

class thread_group {
public:
    enum Scope { LANES, BLOCK, GRID, WAVES }; // WAVES has a count for its lanes

    explicit thread_group(Scope scope, uint64_t lanes = 0) : scope_(scope), lanes_(lanes) {}

    unsigned size() const {
        if (scope_ == WAVES) return lanes_;
        return scope_ == LANES ? __builtin_popcountll(lanes_) : block_size() * (scope_ == GRID ? count(gridDim) : 1);
    }

    unsigned num_threads() const { return size(); }
    bool is_valid() const { return true; }

    unsigned thread_rank() const {
        if (scope_ == LANES) return __builtin_popcountll(lanes_ & ((uint64_t(1) << simrun_hip_lane()) - 1));
        if (scope_ == WAVES) return flat(threadIdx, blockDim) % lanes_;
        return flat(threadIdx, blockDim) + (scope_ == GRID ? flat(blockIdx, gridDim) * block_size() : 0);
    }

    __attribute__((always_inline)) void sync(SIMRUN_LINE) const {
        if (scope_ == LANES) simrun_hip_wave(lanes_, 0, SIMRUN_HIP_SYNC, line);
        else if (scope_ == BLOCK) __syncthreads(line);
        else if (scope_ == WAVES) simrun_hip::WideTiles::of_block().meet(lanes_, flat(threadIdx, blockDim));
        else simrun_hip_grid_barrier();
    }

    // The lanes of the caller's tile, when the group is cut into tiles of a size.
    uint64_t simrun_tile(unsigned tile_size) const {
        uint64_t lanes = scope_ == LANES ? lanes_ : ~uint64_t(0), tile = 0;
        unsigned rank = scope_ == LANES ? thread_rank() : simrun_hip_lane(), left = size() - (thread_rank() - rank);
        for (unsigned i = 0; lanes && i < left; i++, lanes &= lanes - 1)
            if (i / tile_size == rank / tile_size) tile |= lanes & -lanes;
        return tile;
    }

protected:
    static unsigned count(uint3 size) { return size.x * size.y * size.z; }
    static unsigned flat(uint3 place, uint3 size) { return place.x + size.x * (place.y + size.y * place.z); }
    static unsigned block_size() { return count(blockDim); }

    Scope scope_;
    uint64_t lanes_;
};

class thread_block : public thread_group {
public:
    thread_block() : thread_group(BLOCK) {}
    static unsigned size() { return block_size(); }
    static unsigned num_threads() { return block_size(); }
    static unsigned thread_rank() { return flat(threadIdx, blockDim); }
    __attribute__((always_inline)) static void sync(SIMRUN_LINE) { __syncthreads(line); }
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 group_dim() { return blockDim; }
    static dim3 dim_threads() { return blockDim; }
};

class grid_group : public thread_group {
public:
    grid_group() : thread_group(GRID) {}
    static unsigned long long num_blocks() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
    static unsigned long long block_rank() { return blockIdx.x + 1ull * gridDim.x * (blockIdx.y + 1ull * gridDim.y * blockIdx.z); }
    static unsigned long long size() { return num_blocks() * block_size(); }
    static unsigned long long num_threads() { return size(); }
    static unsigned long long thread_rank() { return block_rank() * block_size() + flat(threadIdx, blockDim); }
    static dim3 block_index() { return blockIdx; }
    static dim3 dim_blocks() { return gridDim; }
    static dim3 group_dim() { return gridDim; }
};

class coalesced_group : public thread_group {
public:
    explicit coalesced_group(uint64_t lanes, unsigned rank = 0, unsigned groups = 1) : thread_group(LANES, lanes), rank_(rank), groups_(groups) {}

    unsigned meta_group_rank() const { return rank_; }
    unsigned meta_group_size() const { return groups_; }
    uint64_t simrun_lanes() const { return lanes_; }

    template <class T> T shfl(T value, unsigned source, SIMRUN_LINE) const { return from(source % size(), value, line); }
    template <class T> T shfl_up(T value, unsigned delta, SIMRUN_LINE) const { return from(thread_rank() - delta, value, line); }
    template <class T> T shfl_down(T value, unsigned delta, SIMRUN_LINE) const { return from(thread_rank() + delta, value, line); }
    template <class T> T shfl_xor(T value, unsigned bits, SIMRUN_LINE) const { return from(thread_rank() ^ bits, value, line); }
    int any(int predicate, SIMRUN_LINE) const { return __any_sync(lanes_, predicate, line); }
    int all(int predicate, SIMRUN_LINE) const { return __all_sync(lanes_, predicate, line); }
    simrun_hip_mask ballot(int predicate, SIMRUN_LINE) const { return by_rank(__ballot_sync(lanes_, predicate, line)); }
    template <class T> simrun_hip_mask match_any(T value, SIMRUN_LINE) const { return by_rank(__match_any_sync(lanes_, value, line)); }
    template <class T> simrun_hip_mask match_all(T value, int &all, SIMRUN_LINE) const { return by_rank(__match_all_sync(lanes_, value, &all, line)); }

private:
    // A thread whose source is outside the group keeps its value.
    template <class T> T from(unsigned rank, T value, int line) const {
        uint64_t rest = lanes_;
        for (rank = rank < size() ? rank : thread_rank(); rank > 0; rank--) rest &= rest - 1;
        return simrun_hip::shuffle(lanes_, value, __builtin_ctzll(rest), line);
    }

    simrun_hip_mask by_rank(uint64_t chosen) const {
        simrun_hip_mask ranks = 0, bit = 1;
        for (uint64_t rest = lanes_; rest; rest &= rest - 1, bit <<= 1)
            if (chosen & rest & -rest) ranks |= bit;
        return ranks;
    }

    unsigned rank_, groups_;
};

inline coalesced_group tiled_partition(const thread_group &parent, unsigned size) {
    if (size > unsigned(warpSize)) simrun_hip_assert_fail("a tile fits in one wave", __FILE__, __LINE__, __func__);
    return coalesced_group(parent.simrun_tile(size), parent.thread_rank() / size, (parent.size() + size - 1) / size);
}

// A tile of several waves.
class simrun_wide_tile : public thread_group {
public:
    simrun_wide_tile(const thread_group &parent, unsigned size)
        : thread_group(WAVES, size), rank_(parent.thread_rank() / size), groups_(parent.size() / size) {
        if (parent.size() % size) simrun_hip_assert_fail("tiles of several waves divide their group evenly", __FILE__, __LINE__, __func__);
    }

    // The threads of a block start with nothing in their shared memory.
    simrun_wide_tile(const thread_block &block, unsigned size) : simrun_wide_tile(static_cast<const thread_group &>(block), size) {
        block.sync();
        if (block.thread_rank() == 0) simrun_hip::WideTiles::of_block() = {};
        block.sync();
    }

    unsigned meta_group_rank() const { return rank_; }
    unsigned meta_group_size() const { return groups_; }
    int any(int predicate, SIMRUN_LINE) const { return simrun_fold(__any_sync(~0u, predicate, line), 0, size() / warpSize, either); }
    int all(int predicate, SIMRUN_LINE) const { return !any(!predicate, line); }

    template <class T> T shfl(T value, unsigned source, SIMRUN_LINE) const {
        const unsigned wave = source % size() / warpSize;
        return simrun_fold(__shfl_sync(~0u, value, source, warpSize, line), wave, wave + 1, [](T a, T) { return a; });
    }

    // Folds the values of the last lanes of some of the tile's waves. With none, it gives the caller's own.
    template <class T, class Operation> T simrun_fold(T value, unsigned first, unsigned end, Operation operation) const {
        auto *slots = simrun_hip::WideTiles::of_block().slots + (thread_block::thread_rank() - thread_rank()) / warpSize;
        static_assert(sizeof value <= sizeof *slots, "a tile of several waves exchanges at most 32 bytes");
        if (simrun_hip_lane() == warpSize - 1) memcpy(slots[thread_rank() / warpSize], &value, sizeof value);
        sync();
        for (unsigned wave = first; wave < end; wave++) {
            T next = value;
            memcpy((void *)&next, slots[wave], sizeof next);
            value = wave == first ? next : operation(value, next);
        }
        sync();
        return value;
    }

private:
    static int either(int a, int b) { return a || b; }

    unsigned rank_, groups_;
};

template <unsigned Size> using simrun_tile_of = std::conditional_t<(Size > 8 * sizeof(simrun_hip_mask)), simrun_wide_tile, coalesced_group>;

template <unsigned Size, class Parent = void> class thread_block_tile : public simrun_tile_of<Size> {
    static_assert(Size <= (SIMRUN_HIP_DIALECT == SIMRUN_HIP_CUDA ? 1024 : 64) && (Size & (Size - 1)) == 0,
                  "a tile has a power of two of threads, within a block in CUDA and within a wave in HIP");
    using Base = simrun_tile_of<Size>;

public:
    explicit thread_block_tile(const Base &tile) : Base(tile) {}
    template <class Other> thread_block_tile(const thread_block_tile<Size, Other> &tile) : Base(tile) {}
    static constexpr unsigned size() { return Size; }
    static constexpr unsigned num_threads() { return Size; }
};

inline coalesced_group simrun_cut(const thread_group &parent, unsigned size, const coalesced_group *) { return tiled_partition(parent, size); }
template <class Parent> simrun_wide_tile simrun_cut(const Parent &parent, unsigned size, const simrun_wide_tile *) { return {parent, size}; }

template <unsigned Size, class Parent> thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
    return thread_block_tile<Size, Parent>(simrun_cut(parent, Size, (simrun_tile_of<Size> *)nullptr));
}

#ifdef SIMRUN_CUDA // where older GPUs keep what WideTiles holds
template <unsigned Threads = 1024> struct block_tile_memory {};
template <unsigned Threads> thread_block this_thread_block(block_tile_memory<Threads> &) { return {}; }
#endif

inline thread_block this_thread_block() { return {}; }
inline grid_group this_grid() { return {}; }
inline thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }
inline coalesced_group coalesced_threads(SIMRUN_LINE) { return coalesced_group(__activemask(line)); }

// The groups are numbered in the order of their first lanes.
template <class Label> coalesced_group labeled_partition(const coalesced_group &parent, Label label, SIMRUN_LINE) {
    const uint64_t lanes = __match_any_sync(parent.simrun_lanes(), label, line), first = lanes & -lanes;
    const uint64_t firsts = __ballot_sync(parent.simrun_lanes(), first >> simrun_hip_lane() & 1, line);
    return coalesced_group(lanes, __builtin_popcountll(firsts & (first - 1)), __builtin_popcountll(firsts));
}

inline coalesced_group binary_partition(const coalesced_group &parent, bool side, SIMRUN_LINE) {
    const uint64_t lanes = __match_any_sync(parent.simrun_lanes(), side, line);
    return lanes == parent.simrun_lanes() ? coalesced_group(lanes) : coalesced_group(lanes, side, 2);
}

template <class Group> __attribute__((always_inline)) inline void sync(const Group &group, SIMRUN_LINE) { group.sync(line); }
template <class Group> __attribute__((always_inline)) inline void wait(const Group &group, SIMRUN_LINE) { group.sync(line); }
template <class Group> auto thread_rank(const Group &group) { return group.thread_rank(); }
template <class Group> auto group_size(const Group &group) { return group.size(); }

// The copy is done by the time that wait returns, which is all that is promised.
template <class Group> void memcpy_async(const Group &group, void *to, const void *from, size_t bytes) {
    const size_t share = (bytes + group.size() - 1) / group.size(), first = share * group.thread_rank();
    if (first < bytes) memcpy((char *)to + first, (const char *)from + first, share < bytes - first ? share : bytes - first);
}

#define SIMRUN_OPERATION(name, expression) \
    template <class T> struct name { \
        T operator()(T a, T b) const { return expression; } \
    };
SIMRUN_OPERATION(plus, a + b)
SIMRUN_OPERATION(less, b < a ? b : a)
SIMRUN_OPERATION(greater, a < b ? b : a)
SIMRUN_OPERATION(bit_and, a & b)
SIMRUN_OPERATION(bit_or, a | b)
SIMRUN_OPERATION(bit_xor, a ^ b)
#undef SIMRUN_OPERATION

template <class T, class Operation = plus<T>> T inclusive_scan(const coalesced_group &group, T value, Operation operation = {}, SIMRUN_LINE) {
    for (unsigned delta = 1; delta < group.size(); delta *= 2) {
        T before = group.shfl_up(value, delta, line);
        if (group.thread_rank() >= delta) value = operation(before, value);
    }
    return value;
}

template <class T, class Operation = plus<T>> T exclusive_scan(const coalesced_group &group, T value, Operation operation = {}, SIMRUN_LINE) {
    T before = group.shfl_up(inclusive_scan(group, value, operation, line), 1, line);
    return group.thread_rank() == 0 ? T{} : before;
}

template <class T, class Operation> T reduce(const coalesced_group &group, T value, Operation operation, SIMRUN_LINE) {
    return group.shfl(inclusive_scan(group, value, operation, line), group.size() - 1, line);
}

template <class T, class Operation> T reduce(const simrun_wide_tile &tile, T value, Operation operation, SIMRUN_LINE) {
    return tile.simrun_fold(inclusive_scan(tiled_partition(tile, warpSize), value, operation, line), 0, tile.size() / warpSize, operation);
}

template <class T, class Operation = plus<T>> T inclusive_scan(const simrun_wide_tile &tile, T value, Operation operation = {}, SIMRUN_LINE) {
    const unsigned wave = tile.thread_rank() / warpSize;
    value = inclusive_scan(tiled_partition(tile, warpSize), value, operation, line);
    const T before = tile.simrun_fold(value, 0, wave, operation);
    return wave == 0 ? value : operation(before, value);
}

template <class T, class Operation = plus<T>> T exclusive_scan(const simrun_wide_tile &tile, T value, Operation operation = {}, SIMRUN_LINE) {
    const unsigned wave = tile.thread_rank() / warpSize;
    value = inclusive_scan(tile, value, operation, line);
    const T in_wave = __shfl_up_sync(~0u, value, 1, warpSize, line), before = tile.simrun_fold(value, wave ? wave - 1 : 0, wave, operation);
    return simrun_hip_lane() > 0 ? in_wave : wave > 0 ? before : T{};
}

} // namespace cooperative_groups

#undef SIMRUN_LINE
#endif

#endif
