// rocSHMEM from the host and from kernels, beside MPI, which it starts itself.
// pes: 4
// expect: ok
#include <rocshmem/rocshmem.hpp>

#include "../check.h"

using namespace rocshmem;

constexpr int kBlocks = 5, kThreads = 128;

template <class T> T *symmetric(size_t count) { return static_cast<T *>(rocshmem_calloc(count, sizeof(T))); }

// Block b waits for block kBlocks-1-b of the previous PE, so all must be resident.
__global__ void exchange(long *inbox, uint64_t *signals, int *counter) {
    __shared__ rocshmem_ctx_t ctx;
    __shared__ long staged[kThreads];
    int level = -1;
    rocshmem_wg_init_thread(ROCSHMEM_THREAD_MULTIPLE, &level);
    assert(level == ROCSHMEM_THREAD_MULTIPLE && rocshmem_wg_ctx_create(ROCSHMEM_CTX_WG_PRIVATE, &ctx) == 0);
    int me = rocshmem_ctx_my_pe(ctx), n = rocshmem_ctx_n_pes(ctx), next = (me + 1) % n, mirror = kBlocks - 1 - blockIdx.x;
    staged[threadIdx.x] = 10000 * me + 1000 * blockIdx.x + threadIdx.x;
    rocshmem_ctx_long_put_signal_nbi_wg(ctx, &inbox[mirror * kThreads], staged, kThreads, &signals[mirror], 1, ROCSHMEM_SIGNAL_ADD, next);
    if (blockIdx.x % 2) rocshmem_ulong_wait_until(&signals[blockIdx.x], ROCSHMEM_CMP_NE, 0);
    else while (rocshmem_signal_fetch_wave(&signals[blockIdx.x]) == 0) {}
    assert(rocshmem_signal_fetch_wg(&signals[blockIdx.x]) == 1);
    assert(inbox[blockIdx.x * kThreads + threadIdx.x] == 10000 * ((me + n - 1) % n) + 1000 * mirror + threadIdx.x);
    assert(staged[threadIdx.x] == 10000 * me + 1000 * blockIdx.x + threadIdx.x);
    rocshmem_ctx_int_atomic_inc(ctx, counter, 0);
    rocshmem_wg_ctx_destroy(&ctx);
    rocshmem_wg_finalize();
}

__global__ void under_lock(int *lock, double *total) {
    while (rocshmem_int_atomic_compare_swap(lock, 0, 1, 0) != 0) {}
    rocshmem_double_p(total, rocshmem_double_g(total, 0) + 0.5, 0);
    rocshmem_quiet();
    rocshmem_int_atomic_set(lock, 0, 0);
}

__global__ void waits(int *flags) {
    int me = rocshmem_my_pe(), n = rocshmem_n_pes(), skip[4] = {}, wanted[] = {1, 2, 3, 4};
    size_t indices[4];
    for (int pe = 0; pe < n; pe++)
        if (pe != me) rocshmem_int_p(&flags[me], me + 1, pe);
    skip[me] = 1;
    assert(rocshmem_int_wait_until_any(flags, n, skip, ROCSHMEM_CMP_GT, 0) != size_t(me));
    rocshmem_int_wait_until_all_vector(flags, n, skip, ROCSHMEM_CMP_EQ, wanted);
    assert(rocshmem_int_wait_until_some(flags, n, indices, nullptr, ROCSHMEM_CMP_LT, 1) == 1 && indices[0] == size_t(me));
    assert(rocshmem_int_wait_until_any(flags, 0, nullptr, ROCSHMEM_CMP_EQ, 0) == SIZE_MAX && rocshmem_int_test(&flags[me], ROCSHMEM_CMP_EQ, 0));
}

// Each block has a team, and the PEs come to them in different orders.
__global__ void collectives(rocshmem_team_t all, rocshmem_team_t odd, int *from, int *to) {
    __shared__ rocshmem_ctx_t ctx;
    int me = rocshmem_my_pe(), which = (blockIdx.x + me / 2) % 2;
    rocshmem_team_t team = which ? odd : all;
    if (rocshmem_wg_team_create_ctx(team, 0, &ctx) != 0) return;
    int n = rocshmem_ctx_n_pes(ctx), own = rocshmem_ctx_my_pe(ctx);
    from += 4 * which, to += 16 * which;
    if (int(threadIdx.x) < n) from[threadIdx.x] = 10 * own + threadIdx.x;
    assert(rocshmem_ctx_int_max_wg_reduce(ctx, team, to, from, 2) == ROCSHMEM_SUCCESS && to[1] == 10 * (n - 1) + 1);
    rocshmem_ctx_int_wg_broadcast(ctx, team, to + 2, from + 1, 1, 1);
    assert(to[2] == (own == 1 ? 0 : 11));
    rocshmem_ctx_int_wg_alltoall(ctx, team, to + 4, from, 1);
    rocshmem_ctx_int_wg_fcollect(ctx, team, to + 8, from, 2);
    assert(to[4 + n - 1] == 10 * (n - 1) + own && to[8 + 3] == 11);
    assert(rocshmem_ctx_int_g(ctx, from, 1) == 10);
    rocshmem_ctx_wg_team_sync(ctx, team);
    if (!which) rocshmem_ctx_wg_barrier_all(ctx);
    rocshmem_wg_ctx_destroy(&ctx);
}

int main() {
    int me = rocshmem_my_pe(), rank, sum;
    rocshmem_init();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    CHECK(me == rank && rocshmem_n_pes() == 4 && !rocshmem_malloc(size_t(1) << 40));

    int *words = symmetric<int>(6), *from = symmetric<int>(8), *to = symmetric<int>(32);
    double *total = symmetric<double>(1);
    long *inbox = symmetric<long>(kBlocks * kThreads);
    exchange<<<kBlocks, kThreads>>>(inbox, symmetric<uint64_t>(kBlocks), &words[0]);
    under_lock<<<2, 3>>>(&words[1], total);
    waits<<<1, 1>>>(&words[2]);

    rocshmem_team_t odd;
    CHECK(rocshmem_team_split_strided(ROCSHMEM_TEAM_WORLD, 1, 2, 3, nullptr, 0, &odd) != 0 && odd == ROCSHMEM_TEAM_INVALID);
    CHECK(rocshmem_team_split_strided(ROCSHMEM_TEAM_WORLD, 1, 2, 2, nullptr, 0, &odd) == 0);
    CHECK(rocshmem_team_my_pe(odd) == (me % 2 ? me / 2 : -1));
    CHECK(rocshmem_team_translate_pe(odd, 1, ROCSHMEM_TEAM_WORLD) == (me % 2 ? 3 : -1));
    collectives<<<2, 64>>>(ROCSHMEM_TEAM_WORLD, odd, from, to);
    rocshmem_barrier_all(); // the host's collectives are apart from the kernels'
    OK(hipDeviceSynchronize());
    rocshmem_barrier_all();

    CHECK(rocshmem_int_atomic_fetch(&words[0], 0) == 4 * kBlocks * kThreads && rocshmem_double_g(total, 0) == 12);
    CHECK(*static_cast<double *>(rocshmem_ptr(total, 0)) == 12);
    rocshmem_ctx_int_sum_reduce(ROCSHMEM_CTX_DEFAULT, ROCSHMEM_TEAM_WORLD, to, from, 1);
    MPI_Allreduce(from, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK(to[0] == 60 && sum == 60);
    rocshmem_team_destroy(odd);
    rocshmem_free(inbox);
    rocshmem_finalize();
    std::puts("ok");
}
