// A program can do without MPI_Init, and can open a session again after the last has closed.
// pes: 3
// expect: ok
#include "../check.h"

int main(void) {
    for (int round = 0; round < 2; round++) {
        MPI_Session session;
        MPI_Group group;
        MPI_Comm comm;
        int sum, initialized;
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
        CHECK(MPI_Group_from_session_pset(session, "mpi://nobody", &group) == MPI_ERR_ARG);
        MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
        MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
        MPI_Comm_rank(comm, &rank);
        MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm);
        MPI_Initialized(&initialized);
        CHECK(sum == 3 && !initialized);
        MPI_Comm_free(&comm);
        MPI_Group_free(&group);
        MPI_Session_finalize(&session);
    }
    if (rank == 0) puts("ok");
}
