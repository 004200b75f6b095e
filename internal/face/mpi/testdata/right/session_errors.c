// A group's errors go to its session, however it was derived. The last session outlasts its freed sends.
// pes: 2
// expect: ok
#include "../check.h"

#include <unistd.h>

static MPI_Session session;
static int errors;
static char large[1 << 20];

static void count_error(MPI_Session *which, int *code, ...) { errors += *which == session && *code == MPI_ERR_RANK; }

int main(void) {
    MPI_Errhandler handler;
    MPI_Group all, derived[3], none;
    MPI_Comm comm, part;
    MPI_Session_create_errhandler(count_error, &handler);
    MPI_Session_init(MPI_INFO_NULL, handler, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &all);
    MPI_Group_rank(all, &rank);
    MPI_Comm_create_from_group(all, "errors", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_split(comm, rank, 0, &part);
    MPI_Comm_group(part, &derived[0]);
    MPI_Group_union(MPI_GROUP_EMPTY, all, &derived[1]);
    MPI_Group_excl(all, 1, (int[]){0}, &derived[2]);
    for (int i = 0; i < 3; i++) CHECK(MPI_Group_incl(derived[i], 1, (int[]){7}, &none) == MPI_ERR_RANK);
    CHECK(errors == 3);

    if (rank == 1) {
        MPI_Request request;
        MPI_Isend(memset(large, 5, sizeof large), sizeof large, MPI_CHAR, 0, 0, comm, &request);
        MPI_Request_free(&request);
    } else {
        usleep(100000);
        MPI_Recv(large, sizeof large, MPI_CHAR, 1, 0, comm, MPI_STATUS_IGNORE);
        CHECK(large[sizeof large - 1] == 5);
        puts("ok");
    }
    for (int i = 0; i < 3; i++) MPI_Group_free(&derived[i]);
    MPI_Group_free(&all), MPI_Comm_free(&part), MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
}
