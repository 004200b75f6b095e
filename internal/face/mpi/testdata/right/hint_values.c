// Hints with signs and spaces, alignment past a page, and the kinds of memory.
// pes: 3
// expect: ok
#include "../check.h"

#include <stdint.h>

static MPI_Info with(const char *key, const char *value, const char *other_key, const char *other_value) {
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    MPI_Info_set(info, other_key, other_value);
    return info;
}

// A null value stands for a key that is not set.
static int has(MPI_Info info, const char *key, const char *value) {
    char found[MPI_MAX_INFO_VAL];
    int flag;
    MPI_Info_get_string(info, key, &(int){sizeof found}, found, &flag);
    return value ? flag && !strcmp(found, value) : !flag;
}

#define ALIGNMENT "mpi_minimum_memory_alignment"
#define KINDS "mpi_memory_alloc_kinds"
#define ASSERTED "mpi_assert_memory_alloc_kinds"

static void shared(const char *apart) {
    MPI_Win win;
    char *own, *next;
    MPI_Aint bytes;
    int unit;
    MPI_Win_allocate_shared(rank ? 24 : 0, 1, with(ALIGNMENT, "1048576", "alloc_shared_noncontig", apart), WORLD, &own, &win);
    MPI_Win_shared_query(win, 2, &bytes, &unit, &next);
    if (rank == 1 || (rank == 2 && *apart == ' ')) CHECK((uintptr_t)own % 1048576 == 0);
    if (rank == 1 && *apart != ' ') CHECK(next == own + 24);
    if (rank) memset(own, rank, 24);
    MPI_Win_fence(0, win);
    CHECK(next[0] == 2 && next[23] == 2 && (!rank || own[23] == rank));
    MPI_Win_free(&win);
}

int main(void) {
    start();
    MPI_Info used;
    MPI_Win win;
    char *memory;
    MPI_Alloc_mem(8, with(ALIGNMENT, "+65536", "x", ""), &memory);
    CHECK((uintptr_t)memory % 65536 == 0);
    MPI_Free_mem(memory);
    MPI_Win_allocate(8, 1, with(ALIGNMENT, " +65536 ", "accumulate_ordering", " rar , waw "), WORLD, &memory, &win);
    MPI_Win_set_info(win, with(ALIGNMENT, "131072", "mpi_accumulate_granularity", "+8"));
    MPI_Win_set_info(win, with(ASSERTED, "mpi:win_allocate, system", "mpi_accumulate_granularity", "+ 16"));
    MPI_Win_get_info(win, &used);
    CHECK((uintptr_t)memory % 65536 == 0 && has(used, ALIGNMENT, "65536") && has(used, "accumulate_ordering", "rar,waw"));
    CHECK(has(used, "mpi_accumulate_granularity", "8") && has(used, ASSERTED, "mpi:win_allocate, system"));
    MPI_Win_free(&win);
    MPI_Win_allocate(8, 1, with(ALIGNMENT, "1000", ASSERTED, "cuda"), WORLD, &memory, &win);
    MPI_Win_get_info(win, &used);
    CHECK(has(used, ALIGNMENT, NULL) && has(used, ASSERTED, NULL));
    MPI_Win_free(&win);
    shared("false");
    shared(" true");

    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm, copy;
    MPI_Session_init(with(KINDS, "cuda, mpi:alloc_mem", "thread_level", " MPI_THREAD_SINGLE"), MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "hints", with("mpi_assert_no_any_tag", " true ", ASSERTED, "system"), MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_get_info(comm, &used);
    CHECK(has(used, "mpi_assert_no_any_tag", "true") && has(used, ASSERTED, "system"));
    MPI_Comm_dup(comm, &copy);
    MPI_Win_create_dynamic(MPI_INFO_NULL, copy, &win);
    MPI_Win_get_info(win, &used);
    CHECK(has(used, KINDS, "mpi,system,mpi:alloc_mem"));
    MPI_Comm_get_info(WORLD, &used);
    CHECK(has(used, KINDS, "mpi,system"));
    MPI_Win_free(&win), MPI_Comm_free(&copy), MPI_Comm_free(&comm), MPI_Group_free(&group), MPI_Session_finalize(&session);
    return finish();
}
