// Each scenario breaks a rule that a checked run knows, unless "fixed" follows its name. Those that begin with "warn" only ever warn.
#include <mpi.h>
#include <string.h>

static int rank, fixed, data[8];
static const char *scenario;

static int is(const char *name) { return !strcmp(scenario, name); }

static void partitioned(void) {
    MPI_Request request;
    if (rank == 0) MPI_Psend_init(data, 4, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    else MPI_Precv_init(data, 2, is("partitions_differ") && !fixed ? 4 : 2, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request); // <- partitions_differ
    for (int round = 0; round < 2; round++) {
        MPI_Start(&request);
        if (rank == 0) {
            MPI_Pready(0, request); // <- partition_changed
            data[!is("partition_changed") || fixed]++;
            MPI_Pready_range(1, is("partition_forgotten") && !fixed ? 2 : 3, request);
            if (is("partitions_freed") && !fixed) MPI_Request_free(&request); // <- partitions_freed
        }
        MPI_Wait(&request, MPI_STATUS_IGNORE); // <- partition_forgotten
    }
    MPI_Request_free(&request);
}

static void sessions(void) {
    MPI_Session sessions[2];
    MPI_Group groups[2], both;
    MPI_Comm comm;
    MPI_Request requests[2];
    for (int i = 0; i < 2; i++) MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &sessions[i]);
    for (int i = 0; i < 2; i++) MPI_Group_from_session_pset(sessions[i * (is("session_groups") && !fixed)], "mpi://WORLD", &groups[i]);
    MPI_Group_union(groups[0], groups[1], &both); // <- session_groups
    MPI_Comm_create_from_group(both, "both", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Ibarrier(comm, &requests[0]);
    MPI_Ibarrier(fixed ? comm : MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); // <- session_and_world
    MPI_Comm_free(&comm);
    MPI_Group_free(&both);
    for (int i = 0; i < 2; i++) MPI_Group_free(&groups[i]);
    for (int i = 0; i < 2; i++) MPI_Session_finalize(&sessions[i]);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    scenario = argv[1], fixed = argc > 2;
    if (strstr(scenario, "partition")) {
        partitioned();
    } else if (strstr(scenario, "session")) {
        sessions();
    } else if (is("edge")) {
        MPI_Comm graph;
        int twice[] = {1 - rank, 1 - rank}, in = rank == 0 ? 0 : 1 + fixed, out = rank == 0 ? 2 : 0;
        MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, in, twice, MPI_UNWEIGHTED, out, twice, MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &graph); // <- edge
        MPI_Comm_free(&graph);
    } else if (is("warn_persistent")) {
        MPI_Request request;
        MPI_Send_init(data, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request); // <- warn_persistent
        if (fixed) MPI_Request_free(&request);
    } else if (is("warn_tag")) {
        int *bound, known;
        if (rank == 0) MPI_Send(data, 1, MPI_INT, 1, 32768, MPI_COMM_WORLD); // <- warn_tag
        else MPI_Recv(data, 1, MPI_INT, 0, 32768, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (fixed && rank == 1) MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &bound, &known);
    }
    MPI_Finalize();
}
