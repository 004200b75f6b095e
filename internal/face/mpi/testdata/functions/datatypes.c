// Each constructor picks the ints that the standard says, and each way to pack keeps them.
// pes: 2
// expect: ok
#include "forms.h"

static MPI_Datatype type;

// Checks one item of the type: its bounds in ints, and the indices that it takes from sent. Frees the type.
#define PICKS(lower, extent, ...) picks(__LINE__, lower, extent, (int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__}) / sizeof(int))
static void picks(int line, int lower, int extent, const int *indices, int count) {
    int first = ROOM, last = 0;
    clear(want);
    for (int i = 0; i < count; i++) {
        want[i] = sent[indices[i]];
        first = indices[i] < first ? indices[i] : first, last = indices[i] > last ? indices[i] : last;
    }
    MPI_Type_commit(&type);
    MPI_Sendrecv(sent, 1, type, 0, 0, got, ROOM, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    arrived(__FILE__, line);

    Count bytes;
    Extent from, span;
    MPI_Count x_from, x_span;
    CHECK(!SIZED(Type_size)(type, &bytes) && bytes == 4 * count && !MPI_Type_size_x(type, &x_span) && x_span == bytes);
    CHECK(!SIZED(Type_get_extent)(type, &from, &span) && from == 4 * lower && span == 4 * extent);
    CHECK(!MPI_Type_get_extent_x(type, &x_from, &x_span) && x_from == from && x_span == span);
    CHECK(!SIZED(Type_get_true_extent)(type, &from, &span) && from == 4 * first && span == 4 * (last + 1 - first));
    CHECK(!MPI_Type_get_true_extent_x(type, &x_from, &x_span) && x_from == from && x_span == span);
    MPI_Type_free(&type);
}

static void constructors(void) {
    Count lengths[] = {2, 1}, places[] = {4, 1};
    Extent bytes[] = {20, 4};
    SIZED(Type_contiguous)(2, pair, &type), PICKS(0, 4, 0, 1, 2, 3);
    SIZED(Type_vector)(3, 2, 4, MPI_INT, &type), PICKS(0, 10, 0, 1, 4, 5, 8, 9);
    SIZED(Type_create_hvector)(2, 1, 12, pair, &type), PICKS(0, 5, 0, 1, 3, 4);
    SIZED(Type_indexed)(2, lengths, places, pair, &type), PICKS(2, 10, 8, 9, 10, 11, 2, 3);
    SIZED(Type_create_hindexed)(2, lengths, bytes, pair, &type), PICKS(1, 8, 5, 6, 7, 8, 1, 2);
    SIZED(Type_create_indexed_block)(2, 1, places, pair, &type), PICKS(2, 8, 8, 9, 2, 3);
    SIZED(Type_create_hindexed_block)(2, 1, bytes, pair, &type), PICKS(1, 6, 5, 6, 1, 2);
    SIZED(Type_create_struct)(2, lengths, bytes, (MPI_Datatype[]){MPI_INT, pair}, &type), PICKS(1, 6, 5, 6, 1, 2);
    SIZED(Type_create_resized)(pair, -4, 20, &type), PICKS(-1, 5, 0, 1);

    Count whole[] = {4, 5}, part[] = {2, 1}, starts[] = {1, 3};
    SIZED(Type_create_subarray)(2, whole, part, starts, MPI_ORDER_C, MPI_INT, &type), PICKS(0, 20, 8, 13);
    SIZED(Type_create_subarray)(2, whole, part, starts, MPI_ORDER_FORTRAN, MPI_INT, &type), PICKS(0, 20, 13, 14);
    // The third of 2 by 2 processes has rows 2 and 3, and every other column from the first.
    int ways[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC}, blocks[] = {MPI_DISTRIBUTE_DFLT_DARG, 1};
    SIZED(Type_create_darray)(4, 2, 2, whole, ways, blocks, (int[]){2, 2}, MPI_ORDER_C, MPI_INT, &type), PICKS(0, 20, 10, 12, 14, 15, 17, 19);
}

static void packing(void) {
    unsigned char packed[64];
    Count room, end = 0, at = 0;
    clear(want), expect(0, rank, 0, 4);
    SIZED(Pack_size)(2, pair, WORLD, &room);
    SIZED(Pack)(sent, 2, pair, packed, sizeof packed, &end, WORLD);
    CHECK(end >= 16 && end <= room);
    SIZED(Unpack)(packed, end, &at, got, 4, MPI_INT, WORLD);
    CHECK(at == end);
    ARRIVED();

    Extent bytes, written = 1, read = 1;
    CHECK(!SIZED(Pack_external_size)("external32", 2, pair, &bytes) && bytes == 16);
    SIZED(Pack_external)("external32", sent, 2, pair, packed, sizeof packed, &written);
    CHECK(written == 17 && !memcmp(packed + 1, (unsigned char[]){0, 0, 0, sent[0]}, 4));
    SIZED(Unpack_external)("external32", packed, written, &read, got, 4, MPI_INT);
    CHECK(read == 17);
    ARRIVED();
}

static void fortran_kinds(void) {
    int bytes;
    CHECK(!MPI_Type_create_f90_integer(4, &type) && !MPI_Type_size(type, &bytes) && bytes == 2);
    CHECK(!MPI_Type_create_f90_integer(10, &type) && !MPI_Type_size(type, &bytes) && bytes == 8);
    CHECK(!MPI_Type_create_f90_complex(6, MPI_UNDEFINED, &type) && !MPI_Type_size(type, &bytes) && bytes == 8);
    CHECK(!MPI_Type_create_f90_complex(6, 300, &type) && !MPI_Type_size(type, &bytes) && bytes == 16);
}

int main(void) {
    start_with_data();
    constructors();
    packing();
    fortran_kinds();
    return finish_with_data();
}
