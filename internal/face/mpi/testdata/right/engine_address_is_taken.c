// The engine is linked for an address, and must work as well where that is in use.
// pes: 2
// expect: ok
#define _GNU_SOURCE
#include <sys/mman.h>

#include "../check.h"

int main(void) {
    mmap((void *)0x6f5100000000, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    start();
    char text[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Error_string(MPI_Ssend(text, 1, MPI_CHAR, size, 0, WORLD), text, &length);
    CHECK(length > 0);
    return finish();
}
