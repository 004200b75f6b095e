// Ways to make and to ask about communicators, their topologies, and sessions.
// pes: 3
// expect: ok
#include "forms.h"

#include <sys/socket.h>

static MPI_Group world;

// Frees the info object.
static int has_hint(MPI_Info info, const char *key, const char *wanted) {
    char value[64];
    int flag;
    MPI_Info_get_string(info, key, &(int){sizeof value}, value, &flag);
    MPI_Info_free(&info);
    return flag && !strcmp(value, wanted);
}

// Frees the communicator.
static int likeness(MPI_Comm comm) {
    int result;
    MPI_Comm_compare(WORLD, comm, &result);
    MPI_Comm_free(&comm);
    return result;
}

static void from_groups(void) {
    MPI_Group reversed, others;
    MPI_Comm comm;
    int value;
    CHECK(!MPI_Comm_compare(WORLD, WORLD, &value) && value == MPI_IDENT);
    CHECK(!MPI_Comm_test_inter(WORLD, &value) && !value);
    MPI_Group_range_incl(world, 1, (int[][3]){{size - 1, 0, -1}}, &reversed);
    MPI_Comm_create(WORLD, reversed, &comm);
    CHECK(!MPI_Comm_rank(comm, &value) && value == size - 1 - rank && likeness(comm) == MPI_SIMILAR);
    MPI_Group_excl(world, 1, (int[]){0}, &others);
    if (rank > 0) {
        MPI_Comm_create_group(WORLD, others, 5, &comm);
        CHECK(!MPI_Comm_rank(comm, &value) && value == rank - 1 && likeness(comm) == MPI_UNEQUAL);
    }
    MPI_Group_free(&reversed), MPI_Group_free(&others);
}

static void with_hints(void) {
    MPI_Info hints, used;
    MPI_Comm comm;
    MPI_Request request;
    MPI_Info_create(&hints), MPI_Info_set(hints, "mpi_assert_no_any_tag", "true");
    MPI_Comm_dup_with_info(WORLD, hints, &comm);
    CHECK(!MPI_Comm_get_info(comm, &used) && has_hint(used, "mpi_assert_no_any_tag", "true") && likeness(comm) == MPI_CONGRUENT);
    MPI_Comm_idup_with_info(WORLD, hints, &comm, &request), MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(!MPI_Comm_get_info(comm, &used) && has_hint(used, "mpi_assert_no_any_tag", "true") && likeness(comm) == MPI_CONGRUENT);
    MPI_Comm_dup(WORLD, &comm);
    CHECK(!MPI_Comm_get_info(comm, &used) && !has_hint(used, "mpi_assert_no_any_tag", "true"));
    MPI_Comm_set_info(comm, hints);
    CHECK(!MPI_Comm_get_info(comm, &used) && has_hint(used, "mpi_assert_no_any_tag", "true"));
    MPI_Comm_free(&comm), MPI_Info_free(&hints);
}

// Checks an intercommunicator between rank 0 and the ranks from 1 up to a limit.
static void check_sides(MPI_Comm inter, int limit) {
    MPI_Group remote;
    int value, first;
    CHECK(!MPI_Comm_test_inter(inter, &value) && value);
    CHECK(!MPI_Comm_remote_size(inter, &value) && value == (rank ? 1 : limit - 1));
    MPI_Comm_remote_group(inter, &remote);
    CHECK(!MPI_Group_translate_ranks(remote, 1, (int[]){0}, world, &first) && first == !rank);
    MPI_Group_free(&remote);
    MPI_Allreduce(&rank, &value, 1, MPI_INT, MPI_MAX, inter);
    CHECK(value == (rank ? 0 : limit - 1));
}

static void two_sides(void) {
    MPI_Group sides[2];
    MPI_Comm inter, side;
    MPI_Group_incl(world, 1, (int[]){0}, &sides[0]), MPI_Group_excl(world, 1, (int[]){0}, &sides[1]);
    MPI_Intercomm_create_from_groups(sides[rank > 0], 0, sides[rank == 0], 0, "sides", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &inter);
    check_sides(inter, size);
    MPI_Comm_free(&inter), MPI_Group_free(&sides[0]), MPI_Group_free(&sides[1]);

    char port[MPI_MAX_PORT_NAME] = "";
    MPI_Comm_split(WORLD, rank > 0, 0, &side);
    if (rank == 0) MPI_Open_port(MPI_INFO_NULL, port), MPI_Publish_name("service", MPI_INFO_NULL, port);
    MPI_Barrier(WORLD);
    if (rank == 1) MPI_Lookup_name("service", MPI_INFO_NULL, port);
    if (rank == 0) MPI_Comm_accept(port, MPI_INFO_NULL, 0, side, &inter);
    else MPI_Comm_connect(port, MPI_INFO_NULL, 0, side, &inter);
    check_sides(inter, size);
    MPI_Comm_disconnect(&inter), MPI_Comm_free(&side);
    if (rank == 0) {
        int class;
        MPI_Unpublish_name("service", MPI_INFO_NULL, port), MPI_Close_port(port);
        MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
        CHECK_OURS(!MPI_Error_class(MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter), &class) && class == MPI_ERR_PORT);
        CHECK(!MPI_Error_class(MPI_Lookup_name("service", MPI_INFO_NULL, port), &class) && class == MPI_ERR_NAME);
        MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
    }
}

// Binding to no name gives a local socket a fresh one, outside the file system.
static void joined(void) {
    struct sockaddr_storage address = {.ss_family = AF_UNIX};
    socklen_t length = sizeof address;
    int own = socket(AF_UNIX, SOCK_STREAM, 0);
    if (rank == 0)
        CHECK(!bind(own, (void *)&address, sizeof(sa_family_t)) && !listen(own, 1) && !getsockname(own, (void *)&address, &length));
    MPI_Bcast(&address, sizeof address, MPI_BYTE, 0, WORLD), MPI_Bcast(&length, sizeof length, MPI_BYTE, 0, WORLD);
    if (rank == 1) CHECK(!connect(own, (void *)&address, length));
    MPI_Barrier(WORLD);
    if (rank > 1) return;
    MPI_Comm inter;
    MPI_Comm_join(rank ? own : accept(own, NULL, NULL), &inter);
    check_sides(inter, 2);
    MPI_Comm_disconnect(&inter);
}

static void topologies(void) {
    int place, index[2], edges[3];
    MPI_Comm graph;
    MPI_Cart_map(WORLD, 1, (int[]){size - 1}, (int[]){0}, &place);
    CHECK(place == (rank < size - 1 ? rank : MPI_UNDEFINED));
    MPI_Graph_create(WORLD, 2, (int[]){2, 3}, (int[]){1, 0, 0}, 0, &graph);
    if (rank > 1) return;
    MPI_Graph_get(graph, 2, 3, index, edges);
    CHECK(index[0] == 2 && index[1] == 3 && edges[0] == 1 && edges[1] == 0 && edges[2] == 0);
    MPI_Comm_free(&graph);
}

static void process_sets(void) {
    MPI_Session session;
    MPI_Info info;
    int count, seen = 0;
    MPI_Info_create(&info), MPI_Info_set(info, "thread_level", "MPI_THREAD_MULTIPLE");
    MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &session), MPI_Info_free(&info);
    CHECK(!MPI_Session_get_info(session, &info));
    CHECK_OURS(has_hint(info, "thread_level", "MPI_THREAD_MULTIPLE"));
    MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count);
    for (int n = 0; n < count; n++) {
        char name[MPI_MAX_PSET_NAME_LEN];
        int length = 0;
        MPI_Session_get_nth_pset(session, MPI_INFO_NULL, n, &length, name);
        MPI_Session_get_nth_pset(session, MPI_INFO_NULL, n, &length, name);
        CHECK(length == (int)strlen(name) + 1);
        seen += !strcmp(name, "mpi://WORLD") + 2 * !strcmp(name, "mpi://SELF");
    }
    CHECK(seen == 3);
    CHECK(!MPI_Session_get_pset_info(session, "mpi://WORLD", &info) && has_hint(info, "mpi_size", (char[]){'0' + size, 0}));
    MPI_Session_finalize(&session);
}

int main(void) {
    start();
    MPI_Comm_group(WORLD, &world);
    from_groups();
    with_hints();
    two_sides();
    joined();
    topologies();
    process_sets();
    MPI_Group_free(&world);
    return finish();
}
