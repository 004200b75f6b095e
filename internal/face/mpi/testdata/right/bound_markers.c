// MPI_LB and MPI_UB, which stick through later constructors.
// pes: 1
// expect: ok
#include "../check.h"

static int has_bounds(MPI_Datatype type, MPI_Aint want_lb, MPI_Aint want_ub) {
    MPI_Aint lb, ub, extent;
    MPI_Type_lb(type, &lb), PMPI_Type_ub(type, &ub), MPI_Type_extent(type, &extent);
    return lb == want_lb && ub == want_ub && extent == ub - lb;
}

static MPI_Datatype pairs[6];
static int made;

static MPI_Datatype pair(MPI_Datatype first, MPI_Aint first_at, MPI_Datatype second, MPI_Aint second_at) {
    MPI_Type_struct(2, (int[]){1, 1}, (MPI_Aint[]){first_at, second_at}, (MPI_Datatype[]){first, second}, &pairs[made]);
    return pairs[made++];
}

int main(void) {
    start();
    MPI_Datatype marked, two, members[3];
    MPI_Type_struct(3, (int[]){1, 1, 1}, (MPI_Aint[]){-3, 0, 6}, (MPI_Datatype[]){MPI_LB, MPI_INT, MPI_UB}, &marked);
    MPI_Type_contiguous(2, marked, &two);
    CHECK(has_bounds(marked, -3, 6) && has_bounds(two, -3, 15));
    CHECK(has_bounds(pair(marked, 0, MPI_DOUBLE, 64), -3, 6));

    // One marker leaves the other bound to the data.
    CHECK(has_bounds(pair(pair(MPI_INT, 0, MPI_UB, 5), 0, MPI_INT, -16), -16, 5));
    CHECK(has_bounds(pair(pair(MPI_INT, 0, MPI_LB, -1), 0, MPI_INT, 16), -1, 23));
    CHECK(has_bounds(pair(MPI_UB, 12, MPI_UB, 4), 0, 12));

    int bytes, integers[4], length, position = 0, packed[2];
    MPI_Aint lb, extent, addresses[3];
    MPI_Type_size(two, &bytes);
    MPI_Type_get_true_extent(two, &lb, &extent);
    CHECK(bytes == 8 && lb == 0 && extent == 13);
    MPI_Type_get_contents(marked, 4, 3, 3, integers, addresses, members);
    CHECK(members[0] == MPI_LB && members[2] == MPI_UB && addresses[2] == 6);
    char name[MPI_MAX_OBJECT_NAME], memory[13] = {1, [9] = 2};
    MPI_Type_get_name(MPI_UB, name, &length);
    CHECK(!strcmp(name, "MPI_UB"));

    MPI_Type_commit(&two);
    MPI_Pack(memory, 1, two, packed, sizeof packed, &position, WORLD);
    CHECK(position == 8 && packed[0] == 1 && packed[1] == 2);
    MPI_Status status;
    MPI_Sendrecv(packed, 2, MPI_INT, 0, 0, memory, 1, two, 0, 0, WORLD, &status);
    MPI_Get_elements(&status, two, &length);
    CHECK(length == 2);

    // Alone, a marker is a type without data.
    MPI_Sendrecv(packed, 3, MPI_UB, 0, 0, memory, 3, MPI_LB, 0, 0, WORLD, &status);
    MPI_Get_count(&status, MPI_LB, &length);
    MPI_Pack_external_size("external32", 3, MPI_UB, &extent);
    CHECK(length == 0 && extent == 0);
    MPI_Win win;
    int *cell;
    MPI_Win_allocate(sizeof *cell, 1, MPI_INFO_NULL, WORLD, &cell, &win);
    *cell = 7;
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    MPI_Win_fence(0, win);
    MPI_Fetch_and_op(&packed[0], &packed[1], MPI_UB, 0, 0, MPI_REPLACE, win);
    MPI_Win_fence(0, win);
    CHECK(*cell == 7 && packed[1] == 2);
    MPI_Win_free(&win);
    while (made > 0) MPI_Type_free(&pairs[--made]);
    MPI_Type_free(&marked), MPI_Type_free(&two);
    return finish();
}
