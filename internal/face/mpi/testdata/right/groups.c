// Group constructors keep the order that the standard asks for.
// pes: 4
// expect: ok
#include "../check.h"

static MPI_Group world;

// Checks that a group holds these world ranks, in this order, and frees it.
static void expect(MPI_Group group, const char *members) {
    int size, ranks[4];
    char found[5] = "";
    MPI_Group_size(group, &size);
    MPI_Group_translate_ranks(group, size, (int[]){0, 1, 2, 3}, world, ranks);
    for (int i = 0; i < size; i++) found[i] = '0' + ranks[i];
    CHECK(strcmp(found, members) == 0);
    MPI_Group_free(&group);
    CHECK(group == MPI_GROUP_NULL);
}

int main(void) {
    MPI_Group odd, low, made;
    int found, ranks[2];
    start();
    MPI_Comm_group(WORLD, &world);
    MPI_Group_range_incl(world, 1, (int[][3]){{3, 0, -2}}, &odd);
    MPI_Group_excl(world, 2, (int[]){3, 2}, &low);

    MPI_Group_rank(odd, &found);
    CHECK(found == (rank % 2 ? (3 - rank) / 2 : MPI_UNDEFINED));
    MPI_Group_translate_ranks(low, 2, (int[]){0, MPI_PROC_NULL}, odd, ranks);
    CHECK(ranks[0] == MPI_UNDEFINED && ranks[1] == MPI_PROC_NULL);
    MPI_Group_union(odd, low, &made);
    expect(made, "310");
    MPI_Group_intersection(odd, low, &made);
    expect(made, "1");
    MPI_Group_range_excl(world, 1, (int[][3]){{0, 3, 2}}, &made);
    MPI_Group_compare(made, odd, &found);
    CHECK(found == MPI_SIMILAR);
    expect(made, "13");
    MPI_Group_difference(low, world, &made);
    CHECK(made == MPI_GROUP_EMPTY);
    expect(made, "");

    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK(MPI_Group_incl(world, 2, (int[]){1, 1}, &made) == MPI_ERR_RANK);
    CHECK(MPI_Group_excl(world, 1, (int[]){4}, &made) == MPI_ERR_RANK);
    CHECK(MPI_Group_range_incl(world, 1, (int[][3]){{0, 3, 0}}, &made) == MPI_ERR_ARG);
    expect(odd, "31");
    expect(low, "01");
    MPI_Group_free(&world);
    return finish();
}
