// Transfers to a target that Go has already admitted in this epoch, or in a fence epoch like it.
#ifndef SIMRUN_MPI_HOT_RMA_H
#define SIMRUN_MPI_HOT_RMA_H

#include "cache.h"

HOT const struct cached_target *cached_target(MPI_Win win, int rank) {
    const struct cached_target *entry = ENTRY(targets, win, rank);
    __asm__("" : "+r"(entry)); // or gcc works the address out again at each use
    return RARELY((entry->window ^ (uint64_t)win) | (uint64_t)(entry->permit.rank ^ rank) | (entry->epoch ^ this_rank()->epoch)) ? NULL : entry;
}

// Returns the memory of size bytes that begin at an offset from a displacement, or NULL.
HOT char *reach(const struct cached_target *target, MPI_Aint displacement, int64_t offset, int64_t size) {
    int64_t start;
    if (!target || size <= 0 || displacement < 0 || __builtin_mul_overflow(displacement, target->permit.unit, &start)) return NULL;
    if (__builtin_add_overflow(start, offset, &start) || start < 0 || start > target->permit.size - size) return NULL;
    return target->permit.base + start;
}

// The last check of an operation, since it makes a fence epoch one that has operations.
HOT bool admit(const struct cached_target *target) {
    if (!RARELY(target->permit.fenced)) return true;
    if (*target->permit.fenced != MAY_FENCE && *target->permit.fenced != IN_FENCE) return *target->permit.fenced == IN_START;
    *target->permit.fenced = IN_FENCE;
    return true;
}

// Describes any count of a predefined type, or one item of a strided type.
HOT bool layout_of(MPI_Datatype datatype, int count, struct cached_layout *layout) {
    int64_t size = (int64_t)count * cached_type(datatype).size;
    if (size > 0) *layout = (struct cached_layout){.element = type_code(datatype), .strides = {.count = 1, .length = size}};
    else *layout = *ENTRY(layouts, datatype, 0);
    return size > 0 || (count == 1 && datatype && layout->handle == (uint64_t)datatype);
}

HOT void copy_runs(char *to, int64_t to_stride, const char *from, int64_t from_stride, int64_t count, int64_t length) {
    if (length == 8) {
        for (int64_t i = 0; i < count; i++) copy(to + i * to_stride, from + i * from_stride, 8);
    } else {
        for (int64_t i = 0; i < count; i++) copy(to + i * to_stride, from + i * from_stride, length);
    }
}

// Both sides must have runs of one length, unless one is a single run.
static bool transfer(char *local, int count, MPI_Datatype datatype, int rank, MPI_Aint displacement, int target_count,
                     MPI_Datatype target_datatype, MPI_Win win, bool put) {
    const struct cached_target *target = cached_target(win, rank);
    struct cached_layout near, far;
    if (!target || !usable(local) || !layout_of(datatype, count, &near) || !layout_of(target_datatype, target_count, &far)) return false;
    struct strides here = near.strides, there = far.strides;
    if (near.element != far.element || here.count * here.length != there.count * there.length) return false;
    char *remote = reach(target, displacement, there.offset, (there.count - 1) * there.stride + there.length);
    if (here.count == 1) here = (struct strides){here.offset, there.count, there.length, there.length};
    else if (there.count == 1) there = (struct strides){there.offset, here.count, here.length, here.length};
    if (!remote || here.length != there.length || !admit(target)) return false;
    if (put) copy_runs(remote, there.stride, local + here.offset, here.stride, here.count, here.length);
    else copy_runs(local + here.offset, here.stride, remote, there.stride, here.count, here.length);
    this_rank()->unfenced = true;
    return true;
}

HOT bool hot_Put(const void *origin, int count, MPI_Datatype datatype, int rank, MPI_Aint displacement, int target_count,
                 MPI_Datatype target_datatype, MPI_Win win) {
    return transfer((char *)origin, count, datatype, rank, displacement, target_count, target_datatype, win, true);
}

HOT bool hot_Get(void *origin, int count, MPI_Datatype datatype, int rank, MPI_Aint displacement, int target_count,
                 MPI_Datatype target_datatype, MPI_Win win) {
    return transfer(origin, count, datatype, rank, displacement, target_count, target_datatype, win, false);
}

// Gives the target of an operation on one element like its last, which is the usual short one, or NULL.
HOT const struct cached_target *word_target(MPI_Win win, int rank, MPI_Datatype datatype, MPI_Aint displacement) {
    const struct cached_target *target = cached_target(win, rank);
    if (RARELY(!target) || RARELY((uint64_t)datatype != target->word) || RARELY((uint64_t)displacement >= target->word_displacements)) return NULL;
    return target;
}

HOT bool transfer_word(char *local, int count, MPI_Datatype datatype, int rank, MPI_Aint displacement, int target_count,
                       MPI_Datatype target_datatype, MPI_Win win, bool put) {
    if (RARELY(count != 1) || RARELY(target_count != 1) || RARELY(datatype != target_datatype) || !usable(local)) return false;
    const struct cached_target *target = word_target(win, rank, datatype, displacement);
    if (RARELY(!target) || !admit(target)) return false;
    char *remote = target->permit.base + displacement * target->permit.unit;
    if (put) this_rank()->unfenced = true;
    copy(put ? remote : local, put ? local : remote, RARELY(!target->word_is_long) ? 4 : 8);
    return true;
}

HOT bool word_Put(const void *origin, int count, MPI_Datatype datatype, int rank, MPI_Aint displacement, int target_count,
                  MPI_Datatype target_datatype, MPI_Win win) {
    return transfer_word((char *)origin, count, datatype, rank, displacement, target_count, target_datatype, win, true);
}

HOT bool word_Get(void *origin, int count, MPI_Datatype datatype, int rank, MPI_Aint displacement, int target_count,
                  MPI_Datatype target_datatype, MPI_Win win) {
    return transfer_word(origin, count, datatype, rank, displacement, target_count, target_datatype, win, false);
}

enum update { ADD, STORE, LOAD, STORE_IF_EQUAL };

HOT bool is_integer(unsigned number) { return number >= KIND_SIGNED && number <= KIND_INTEGER; }

// Updates one integer under the lock that Go's atomics take. The low bytes of a word are the integer,
// on a little-endian machine.
HOT bool update_bytes(enum update how, const void *origin, const void *compare, void *result, const struct cached_target *target,
                      MPI_Aint displacement, int size) {
    if (RARELY(overlap(origin, result, (size_t)size)) || !admit(target)) return false;
    char *remote = target->permit.base + displacement * target->permit.unit;
    uint64_t operand = 0, expected = 0, old = 0;
    memcpy(&operand, origin, (size_t)size);
    memcpy(&expected, compare, (size_t)size);
    if (RARELY(__atomic_exchange_n(target->permit.atomics, 1, __ATOMIC_ACQUIRE) != 0)) return false;
    memcpy(&old, remote, (size_t)size);
    if (how == ADD) operand += old;
    if (how == ADD || how == STORE || (how == STORE_IF_EQUAL && old == expected)) memcpy(remote, &operand, (size_t)size);
    __atomic_store_n(target->permit.atomics, 0, __ATOMIC_RELEASE);
    this_rank()->unfenced = true;
    memcpy(result, &old, (size_t)size);
    return true;
}

HOT bool update(enum update how, const void *origin, const void *compare, void *result, MPI_Datatype datatype, int rank,
                MPI_Aint displacement, MPI_Win win) {
    const struct cached_target *target = cached_target(win, rank);
    if (!target || !usable(origin) || !usable(compare) || !usable(result)) return false;
    struct cached_type type = cached_type(datatype);
    if (!is_integer(type.number) || !reach(target, displacement, 0, type.size)) return false;
    if (type.size == 8) return update_bytes(how, origin, compare, result, target, displacement, 8);
    return update_bytes(how, origin, compare, result, target, displacement, 4);
}

HOT bool hot_Fetch_and_op(const void *origin, void *result, MPI_Datatype datatype, int rank,
                          MPI_Aint displacement, MPI_Op op, MPI_Win win) {
    static const uint64_t nothing = 0;
    if (op == MPI_SUM) return update(ADD, origin, origin, result, datatype, rank, displacement, win);
    if (op == MPI_REPLACE) return update(STORE, origin, origin, result, datatype, rank, displacement, win);
    return op == MPI_NO_OP && update(LOAD, &nothing, &nothing, result, datatype, rank, displacement, win);
}

HOT bool word_Fetch_and_op(const void *origin, void *result, MPI_Datatype datatype, int rank, MPI_Aint displacement, MPI_Op op,
                           MPI_Win win) {
    if (RARELY(op != MPI_SUM) || !usable(origin) || !usable(result)) return false;
    const struct cached_target *target = word_target(win, rank, datatype, displacement);
    if (RARELY(!target) || RARELY(!is_integer(target->word_number)) || RARELY(!target->word_is_long)) return false;
    return update_bytes(ADD, origin, origin, result, target, displacement, 8);
}

HOT bool hot_Accumulate(const void *origin, int count, MPI_Datatype datatype, int rank, MPI_Aint displacement,
                        int target_count, MPI_Datatype target_datatype, MPI_Op op, MPI_Win win) {
    uint64_t old;
    return count == 1 && target_count == 1 && datatype == target_datatype && op != MPI_NO_OP &&
           hot_Fetch_and_op(origin, &old, datatype, rank, displacement, op, win);
}

HOT bool hot_Compare_and_swap(const void *origin, const void *compare, void *result, MPI_Datatype datatype,
                              int rank, MPI_Aint displacement, MPI_Win win) {
    return update(STORE_IF_EQUAL, origin, compare, result, datatype, rank, displacement, win);
}

// A loop that flushes may be waiting for a rank that needs the core, so Go sees one flush in so many.
HOT bool hot_Win_flush_local(int rank, MPI_Win win) {
    __atomic_thread_fence(__ATOMIC_ACQUIRE); // nothing later may overtake an earlier get
    const struct cached_target *target = cached_target(win, rank);
    if (RARELY(!target) || RARELY(target->permit.fenced)) return false;
    if (!RARELY(--this_rank()->flushes_left <= 0)) return true;
    this_rank()->flushes_left = !this_rank()->pace ? 0 : crowded(this_rank()->pace) ? 64 : 4096; // an unused cache has a target for handle 0
    return false;
}

HOT bool hot_Win_flush(int rank, MPI_Win win) {
    if (this_rank()->unfenced) {
        this_rank()->unfenced = false;
        __atomic_thread_fence(__ATOMIC_SEQ_CST); // no later get may overtake an earlier put
    }
    return hot_Win_flush_local(rank, win);
}

#endif
