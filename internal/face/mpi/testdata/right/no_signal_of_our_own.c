// PETSc takes SIGURG for a crash. The library sends the program no signal, however much garbage it collects.
// pes: 2
// expect: ok
#include <signal.h>
#include <unistd.h>

#include "../check.h"

static void unexpected(int number) { _exit(number); }

int main(void) {
    static char value[1000];
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    for (int number = 1; number < NSIG; number++) signal(number, unexpected);
    for (unsigned i = 0; i < sizeof value - 1; i++) value[i] = 'v';
    for (int i = 0; i < 100000; i++) {
        MPI_Info info;
        MPI_Info_create(&info);
        MPI_Info_set(info, "key", value);
        MPI_Info_free(&info);
    }
    return finish();
}
