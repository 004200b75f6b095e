// Two commands start as one world, in their order, each with its own arguments.
// pes: 2
// expect: ok
#include "../check.h"

int main(int argc, char **argv) {
    MPI_Comm other;
    int *number, flag, codes[3] = {-1, -1, -1}, said[3];
    start();
    MPI_Comm_get_parent(&other);
    if (other != MPI_COMM_NULL) {
        CHECK(size == 3 && !MPI_Comm_get_attr(WORLD, MPI_APPNUM, &number, &flag) && flag && *number == (rank > 0));
        MPI_Allgather(&(int){atoi(argv[1])}, 1, MPI_INT, NULL, 0, MPI_INT, other);
        MPI_Comm_disconnect(&other);
        return MPI_Finalize();
    }
    char **arguments[] = {(char *[]){"7", NULL}, (char *[]){"8", NULL}};
    MPI_Info none[] = {MPI_INFO_NULL, MPI_INFO_NULL};
    MPI_Comm_spawn_multiple(2, (char *[]){argv[0], argv[0]}, arguments, (int[]){1, 2}, none, 1, WORLD, &other, codes);
    MPI_Allgather(NULL, 0, MPI_INT, said, 1, MPI_INT, other);
    for (int child = 0; child < 3; child++) CHECK(codes[child] == MPI_SUCCESS && said[child] == (child ? 8 : 7));
    MPI_Comm_disconnect(&other);
    return finish();
}
