// Puts, gets, atomics, signals, waits and locks, by their generic and deprecated names.
// pes: 3
// expect: ok
#include "../check.h"

static void puts_and_gets(shmem_ctx_t ctx) {
    static long double wide;
    static short cells[8];
    static char text[32];
    short three[3] = {1, 2, (short)me}, got[6] = {0};
    shmem_p(ctx, &wide, 1.0L / 3 + me, right);
    shmem_iput(cells, three, 3, 1, 3, right);
    shmem_put128_nbi(text, "sixteen bytes ok", 1, right);
    shmem_putmem(NULL, NULL, 0, right);
    shmem_ctx_quiet(ctx);
    shmem_barrier_all();
    CHECK(wide == 1.0L / 3 + left && shmem_g(&wide, right) == 1.0L / 3 + me);
    CHECK(cells[0] == 1 && cells[1] == 0 && cells[3] == 2 && cells[6] == left && !strcmp(text, "sixteen bytes ok"));
    shmem_iget16(got, cells, 2, 3, 3, right);
    shmem_get_nbi(ctx, &got[1], (const short *)&cells[3], 1, right);
    shmem_ctx_quiet(ctx);
    CHECK(got[0] == 1 && got[1] == 2 && got[2] == 2 && got[4] == me);
}

static void atomics(shmem_ctx_t ctx) {
    static float real = 1.5f;
    static int count = -2;
    static uint64_t bits = 0xf0;
    uint64_t old;
    CHECK(shmem_atomic_swap(ctx, &real, -2.5f, right) == 1.5f);
    CHECK(shmem_finc(&count, right) == -2);
    shmem_atomic_fetch_xor_nbi(&old, &bits, (uint64_t)1 << 63, right);
    shmem_ctx_quiet(ctx);
    shmem_quiet();
    CHECK(shmem_cswap(&count, -1, 7, right) == -1 && old == 0xf0);
    shmem_barrier_all();
    CHECK(shmem_fetch(&real, left) == -2.5f && count == 7 && shmem_fetch(&bits, me) == 0x80000000000000f0);
}

static void signals_and_waits(void) {
    static uint64_t signal;
    static int data, flags[4];
    static short below;
    shmem_put_signal(&data, &me, 1, &signal, 5, SHMEM_SIGNAL_ADD, right);
    CHECK(shmem_signal_wait_until(&signal, SHMEM_CMP_GT, 0) == 5 && data == left && shmem_signal_fetch(&signal) == 5);
    shmem_short_p(&below, -1, right);
    shmem_wait_until(&below, SHMEM_CMP_LT, 0);

    int wanted[4] = {1, 2, 3, 4}, skip[4] = {0, 0, 0, 1}, skip_all[4] = {1, 1, 1, 1};
    size_t indices[4];
    for (int pe = 0; pe < pes; pe++) shmem_atomic_set(&flags[me], me + 1, pe);
    shmem_wait_until_all_vector(flags, 4, skip, SHMEM_CMP_EQ, wanted);
    CHECK(shmem_wait_until_any(flags, 4, NULL, SHMEM_CMP_EQ, 3) == 2);
    CHECK(shmem_test_some(flags, 4, indices, skip, SHMEM_CMP_NE, 2) == 2 && indices[0] == 0 && indices[1] == 2);
    CHECK(shmem_test_any(flags, 4, NULL, SHMEM_CMP_EQ, 9) == SIZE_MAX && !shmem_test_all(flags, 4, NULL, SHMEM_CMP_GT, 0));
    CHECK(shmem_wait_until_any(flags, 4, skip_all, SHMEM_CMP_EQ, 9) == SIZE_MAX && shmem_test_all(flags, 4, skip_all, SHMEM_CMP_EQ, 9));
    CHECK(shmem_int_wait_until_some(NULL, 0, NULL, NULL, SHMEM_CMP_EQ, 9) == 0);
}

static void locks(void) {
    static long lock, total;
    for (int round = 0; round < 10; round++) {
        if (round % 2 || shmem_test_lock(&lock)) shmem_set_lock(&lock);
        shmem_p(&total, shmem_g(&total, 1) + 1, 1);
        shmem_clear_lock(&lock);
    }
    shmem_barrier_all();
    CHECK(shmem_g(&total, 1) == 10 * pes && lock == 0);
}

int main(void) {
    shmem_ctx_t ctx;
    start();
    CHECK(shmem_ctx_create(SHMEM_CTX_PRIVATE, &ctx) == 0);
    puts_and_gets(ctx);
    atomics(ctx);
    shmem_ctx_destroy(ctx);
    shmem_ctx_quiet(SHMEM_CTX_INVALID);
    signals_and_waits();
    locks();
    return finish();
}
