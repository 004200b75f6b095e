// The reserved keys of a spawn, and what the children find of them. With an argument, a child goes wrong.
// pes: 2
// expect: ok
#include "check.h"

#include <signal.h>
#include <unistd.h>

static int has(const char *key, const char *value) {
    char found[MPI_MAX_INFO_VAL];
    int flag;
    MPI_Info_get_string(MPI_INFO_ENV, key, &(int){sizeof found}, found, &flag);
    return flag && !strcmp(found, value);
}

static int child(MPI_Comm parent, const char *mistake) {
    int *program, flag;
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    MPI_Comm_get_attr(WORLD, MPI_APPNUM, &program, &flag);
    CHECK(size == 3 && !sigismember(&blocked, SIGTERM));
    if (rank < 2) {
        CHECK(*program == 7 && has("maxprocs", "3") && has("soft", "0:8:2") && has("mpi_initial_errhandler", "mpi_errors_return"));
        CHECK(MPI_Send(NULL, 0, MPI_INT, 99, 0, parent) == MPI_ERR_RANK && MPI_Comm_size(WORLD, NULL) == MPI_ERR_ARG);
    } else {
        CHECK(*program == 1 && has("maxprocs", "1") && has("mpi_initial_errhandler", "mpi_errors_are_fatal"));
    }
    if (mistake && !strcmp(mistake, "crash")) *(volatile int *)NULL = 0;
    MPI_Comm_disconnect(&parent);
    if (mistake) MPI_Recv(NULL, 0, MPI_INT, left, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Finalize();
    usleep(50000);
    if (rank == 0) puts("ok");
    return 0;
}

int main(int argc, char **argv) {
    MPI_Comm other;
    MPI_Info infos[2] = {MPI_INFO_NULL, MPI_INFO_NULL};
    int codes[5] = {-1, -1, -1, -1, -1};
    char self[4096] = "";
    start();
    MPI_Comm_get_parent(&other);
    if (other != MPI_COMM_NULL) return child(other, argc > 1 ? argv[1] : NULL);

    CHECK(readlink("/proc/self/exe", self, sizeof self - 1) > 0);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Info_create(&infos[0]);
    MPI_Info_set(infos[0], "soft", "4:8");
    CHECK(MPI_Comm_spawn(self, MPI_ARGV_NULL, 3, infos[0], 0, WORLD, &other, MPI_ERRCODES_IGNORE) == MPI_ERR_SPAWN);
    CHECK(MPI_Comm_spawn("./no such program", MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, WORLD, &other, MPI_ERRCODES_IGNORE) == MPI_ERR_SPAWN);
    MPI_Info_set(infos[0], "soft", "0:8:2");
    MPI_Info_set(infos[0], "appnum", " +7");
    MPI_Info_set(infos[0], "mpi_initial_errhandler", "MPI_Errors_Return");
    CHECK(!MPI_Comm_spawn_multiple(2, (char *[]){self, self}, (char **[]){argv + 1, argv + 1}, (int[]){3, 1}, infos, 0, WORLD, &other, codes));
    CHECK(!memcmp(codes, (int[]){MPI_SUCCESS, MPI_SUCCESS, MPI_ERR_SPAWN, MPI_SUCCESS, -1}, sizeof codes));
    MPI_Comm_disconnect(&other);
    MPI_Finalize();
}
