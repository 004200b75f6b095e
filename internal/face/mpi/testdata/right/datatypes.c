// Derived datatypes have the bounds and contents that the standard gives them, and pack as they should.
// pes: 1
// expect: ok
#include <stddef.h>

#include "../check.h"

struct particle {
    double place[2];
    char kind;
};

static MPI_Datatype particle_type(void) {
    MPI_Datatype t;
    MPI_Type_create_struct(2, (int[]){2, 1}, (MPI_Aint[]){0, offsetof(struct particle, kind)},
                           (MPI_Datatype[]){MPI_DOUBLE, MPI_CHAR}, &t);
    MPI_Type_commit(&t);
    return t;
}

static void bounds(void) {
    MPI_Datatype t = particle_type(), backwards;
    MPI_Aint lb, extent;
    MPI_Type_get_extent(t, &lb, &extent);
    CHECK(lb == 0 && extent == sizeof(struct particle));
    MPI_Type_vector(3, 1, -2, t, &backwards);
    MPI_Type_get_true_extent(backwards, &lb, &extent);
    CHECK(lb == -96 && extent == 96 + 17);
    MPI_Type_free(&backwards);
    MPI_Type_free(&t);
    CHECK(t == MPI_DATATYPE_NULL);
}

static void contents_outlive_their_handles(void) {
    MPI_Datatype inner = particle_type(), outer, found;
    MPI_Type_create_hindexed(2, (int[]){1, 2}, (MPI_Aint[]){96, 0}, inner, &outer);
    MPI_Type_free(&inner);
    int integers, addresses, types, combiner, values[3], size;
    MPI_Aint places[2];
    MPI_Type_get_envelope(outer, &integers, &addresses, &types, &combiner);
    CHECK(integers == 3 && addresses == 2 && types == 1 && combiner == MPI_COMBINER_HINDEXED);
    MPI_Type_get_contents(outer, 3, 2, 1, values, places, &found);
    CHECK(values[0] == 2 && values[2] == 2 && places[0] == 96);
    MPI_Type_size(found, &size);
    CHECK(size == 17);
    MPI_Type_free(&found);
    MPI_Type_free(&outer);
}

static void large_counts(void) {
    MPI_Datatype t, found;
    MPI_Count integers, addresses, counts, types, values[3], size;
    int combiner, small;
    MPI_Type_vector_c(1LL << 33, 1, 2, MPI_INT, &t);
    MPI_Type_size(t, &small);
    MPI_Type_size_c(t, &size);
    CHECK(small == MPI_UNDEFINED && size == 1LL << 35);
    MPI_Type_get_envelope_c(t, &integers, &addresses, &counts, &types, &combiner);
    CHECK(integers == 0 && addresses == 0 && counts == 3 && types == 1);
    MPI_Type_get_contents_c(t, 0, 0, 3, 1, NULL, NULL, values, &found);
    CHECK(values[0] == 1LL << 33 && found == MPI_INT);
    MPI_Type_free(&t);
}

static void partial_messages(void) {
    MPI_Datatype t = particle_type();
    struct particle received[2] = {0};
    MPI_Status status;
    int count;
    MPI_Sendrecv(&(double){7}, 1, MPI_DOUBLE, 0, 0, received, 2, t, 0, 0, MPI_COMM_SELF, &status);
    MPI_Get_count(&status, t, &count);
    CHECK(count == MPI_UNDEFINED && received[0].place[0] == 7);
    MPI_Get_elements(&status, t, &count);
    CHECK(count == 1);
    MPI_Status_set_elements(&status, t, 6);
    MPI_Get_count(&status, t, &count);
    CHECK(count == 2);
    MPI_Type_free(&t);
}

static void packing_from_absolute_addresses(void) {
    static int first = 3;
    int second = 4, unpacked[2], position = 0;
    MPI_Aint places[2];
    MPI_Get_address(&first, &places[0]);
    MPI_Get_address(&second, &places[1]);
    MPI_Datatype t;
    MPI_Type_create_hindexed_block(2, 1, places, MPI_INT, &t);
    MPI_Type_commit(&t);
    char packed[8];
    MPI_Pack(MPI_BOTTOM, 1, t, packed, sizeof packed, &position, MPI_COMM_SELF);
    CHECK(position == 8 && MPI_Pack(MPI_BOTTOM, 1, t, packed, sizeof packed, &position, MPI_COMM_SELF) != MPI_SUCCESS);
    position = 0;
    MPI_Unpack(packed, sizeof packed, &position, unpacked, 2, MPI_INT, MPI_COMM_SELF);
    CHECK(unpacked[0] == 3 && unpacked[1] == 4);
    MPI_Type_free(&t);
}

static void external32(void) {
    unsigned char packed[16];
    long double third = 1.0L / 3, back = 0;
    MPI_Aint position = 0;
    MPI_Pack_external("external32", &third, 1, MPI_LONG_DOUBLE, packed, sizeof packed, &position);
    CHECK(position == 16 && memcmp(packed, "\x3f\xfd\x55\x55", 4) == 0);
    position = 0;
    MPI_Unpack_external("external32", packed, sizeof packed, &position, &back, 1, MPI_LONG_DOUBLE);
    CHECK(back == third);
}

static void names_and_kinds(void) {
    char name[MPI_MAX_OBJECT_NAME];
    int length;
    MPI_Datatype t, again;
    MPI_Type_dup(MPI_INT, &t);
    MPI_Type_get_name(t, name, &length);
    CHECK(length == 0);
    MPI_Type_set_name(t, "cell");
    MPI_Type_get_name(t, name, &length);
    CHECK(length == 4 && strcmp(name, "cell") == 0);
    MPI_Type_free(&t);
    MPI_Type_create_f90_real(12, MPI_UNDEFINED, &t);
    MPI_Type_create_f90_real(12, MPI_UNDEFINED, &again);
    MPI_Type_size(t, &length);
    CHECK(t == again && length == 8);
    MPI_Type_match_size(MPI_TYPECLASS_INTEGER, 2, &t);
    CHECK(t == MPI_INTEGER2);
    MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &t);
    CHECK(t == MPI_DOUBLE_INT);
}

static void refusals(void) {
    MPI_Datatype t = MPI_INT;
    CHECK(MPI_Type_free(&t) == MPI_ERR_TYPE);
    CHECK(MPI_Type_contiguous(-1, MPI_INT, &t) == MPI_ERR_COUNT);
    CHECK(MPI_Type_contiguous(1, MPI_DATATYPE_NULL, &t) == MPI_ERR_TYPE);
    CHECK(MPI_Type_create_subarray(1, (int[]){4}, (int[]){3}, (int[]){2}, MPI_ORDER_C, MPI_INT, &t) == MPI_ERR_ARG);
    CHECK(MPI_Type_match_size(MPI_TYPECLASS_REAL, 3, &t) == MPI_ERR_ARG);
}

int main(void) {
    start();
    bounds();
    contents_outlive_their_handles();
    large_counts();
    partial_messages();
    external32();
    names_and_kinds();
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    packing_from_absolute_addresses();
    refusals();
    return finish();
}
