// Every live block is found, whatever was allocated and freed around it.
// pes: 2
// expect: ok
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCKS = 300 };

int main(void) {
    static char *block[BLOCKS];
    static size_t length[BLOCKS];
    shmem_init();
    for (int step = 0; step < 6000; step++) {
        int i = rand() % BLOCKS, other = !shmem_my_pe();
        shmem_free(block[i]);
        length[i] = 1 + rand() % (step % 7 ? 200 : 400000);
        block[i] = step % 2000 < 1400 ? shmem_malloc(length[i]) : NULL;
        for (int j = step % 5; j < BLOCKS; j += 5) {
            if (!block[j]) continue;
            shmem_char_p(block[j] + length[j] - 1, (char)j, other);
            shmem_quiet();
            if (shmem_char_g(block[j] + length[j] - 1, other) != (char)j || !shmem_addr_accessible(block[j], other)) return 3;
        }
    }
    if (shmem_my_pe() == 0) puts("ok");
    shmem_finalize();
    return 0;
}
