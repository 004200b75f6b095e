// The heap's corners, a profiling wrapper, and a program that starts with start_pes and never finalizes.
// pes: 2
// expect: ok
#include <pshmem.h>

#include "../check.h"

static int barriers;

void shmem_barrier_all(void) {
    barriers++;
    pshmem_barrier_all();
}

int main(void) {
    start_pes(0);
    start_pes(0);
    locate();
    CHECK(!shmem_malloc(0) && !shmem_malloc(SIZE_MAX) && !shmem_calloc(SIZE_MAX / 2, 4) && !shmem_malloc((size_t)1 << 50));
    shmem_free(NULL);

    size_t large = (size_t)1 << 30, alignment = 2 << 20;
    char *sparse = shmem_malloc(large), *aligned = shmem_align(alignment, 10);
    CHECK(sparse && aligned && (uintptr_t)aligned % alignment == 0);
    shmem_char_p(&sparse[large - 1], 's', right);
    shmem_char_p(&aligned[9], 'a', right);
    shmem_barrier_all();
    CHECK(sparse[large - 1] == 's' && aligned[9] == 'a' && barriers == 1);
    CHECK(!shmem_realloc(aligned, SIZE_MAX) && aligned[9] == 'a');
    aligned = shrealloc(aligned, 1 << 20);
    CHECK(shmem_char_g(&aligned[9], right) == 'a' && !shmem_realloc(aligned, 0));
    shfree(sparse);
    if (_my_pe() == 0) puts("ok");
    return 0;
}
