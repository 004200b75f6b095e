// Makes a long series of random operations on the next PE, and checks each against a private model.
// What it prints must not depend on whether C or Go does the work.
#include "check.h"

enum { WORDS = 16, OBJECTS = 12, STEPS = 4000 };

static uint64_t variable[WORDS];

static uint64_t draw(void) {
    static uint64_t state = 88172645463325252;
    state ^= state << 13, state ^= state >> 7, state ^= state << 17;
    return state;
}

#define ATOMIC_STEP(type, ctx, object, model)                                                          \
    do {                                                                                               \
        size_t i = draw() % (WORDS * 8 / sizeof(type));                                                \
        type *target = (type *)object + i, value = (type)draw(), before, old, after;                   \
        memcpy(&before, model + i * sizeof(type), sizeof(type));                                       \
        switch (draw() % 9) {                                                                          \
        case 0: old = shmem_atomic_fetch(ctx, target, right), after = before; break;                   \
        case 1: old = shmem_atomic_swap(ctx, target, value, right), after = value; break;              \
        case 2: old = shmem_atomic_fetch_add(ctx, target, value, right), after = before + value; break; \
        case 3: old = shmem_atomic_fetch_inc(ctx, target, right), after = before + 1; break;           \
        case 4: old = shmem_atomic_fetch_and(ctx, target, value, right), after = before & value; break; \
        case 5: shmem_atomic_fetch_or_nbi(ctx, &old, target, value, right), after = before | value; break; \
        case 6: shmem_atomic_xor(ctx, target, value, right), old = before, after = before ^ value; break; \
        case 7: old = shmem_atomic_compare_swap(ctx, target, before, value, right), after = value; break; \
        default: old = shmem_atomic_compare_swap(ctx, target, ~before, value, right), after = before;  \
        }                                                                                              \
        shmem_ctx_quiet(ctx);                                                                          \
        CHECK(old == before);                                                                          \
        memcpy(model + i * sizeof(type), &after, sizeof(type));                                        \
    } while (0)

int main(void) {
    start();
    shmem_ctx_t contexts[2] = {SHMEM_CTX_DEFAULT};
    shmem_ctx_create(0, &contexts[1]);
    char *objects[OBJECTS] = {(char *)variable}, models[OBJECTS][sizeof variable] = {{0}}, bytes[sizeof variable];
    for (int i = 1; i < OBJECTS; i++) objects[i] = shmem_calloc(1, sizeof variable);

    uint64_t digest = 0;
    for (int step = 0; step < STEPS; step++) {
        shmem_ctx_t ctx = contexts[draw() % 2];
        size_t which = draw() % OBJECTS, offset = draw() % sizeof bytes, size = draw() % (sizeof bytes - offset + 1);
        char *object = objects[which], *model = models[which];
        switch (draw() % 6) {
        case 0:
            for (size_t i = 0; i < size; i++) model[offset + i] = (char)draw();
            shmem_ctx_putmem(ctx, object + offset, model + offset, size, right);
            break;
        case 1: shmem_p(ctx, object + offset, model[offset] = (char)draw(), right); break;
        case 2: ATOMIC_STEP(uint32_t, ctx, object, model); break;
        case 3: ATOMIC_STEP(uint64_t, ctx, object, model); break;
        case 4: digest = 31 * digest + (unsigned char)shmem_g(ctx, object + offset, right); break;
        default:
            shmem_ctx_getmem(ctx, bytes, object + offset, size, right);
            CHECK(!memcmp(bytes, model + offset, size));
        }
        shmem_ctx_quiet(ctx);
        if (step % 100 == 99) { // all PEs draw alike, so the model fits this PE too
            shmem_barrier_all();
            for (int i = 0; i < OBJECTS; i++) CHECK(!memcmp(objects[i], models[i], sizeof variable));
            shmem_barrier_all();
        }
        if (step % 500 == 499 && which > 0) objects[which] = shmem_realloc(object, sizeof variable);
    }
    if (me == 0) printf("%d of %d: %llx\n", shmem_my_pe(), shmem_n_pes(), (unsigned long long)digest);
    return finish();
}
