// Outputs whose kind the tables cannot tell, because it depends on the call.
#include <mpi.h>
#include <string.h>

#include "face.h"

static void convert(int *value, const struct kind *kind) { *value = (int)kind->to_foreign(*value); }

// The standard's answer for a library that is not in its ABI.
void repair_abi_version(const word *args, int code) {
    if (code == MPI_SUCCESS) *(int *)args[0] = *(int *)args[1] = -1;
}

// Programs compare this with their header's.
void repair_version(const word *args, int code) {
    if (code == MPI_SUCCESS) *(int *)args[0] = FOREIGN_VERSION, *(int *)args[1] = FOREIGN_SUBVERSION;
}

static word made_handle(const struct kind *kind, word output) { return to_standard(kind, kind->foreign_is_wide ? *(word *)output : *(int *)output); }

// A key that the program has no room for is left out.
void repair_hints(const word *args, int code) {
    if (code != MPI_SUCCESS || FOREIGN_MAX_INFO_KEY + 1 >= MPI_MAX_INFO_KEY) return;
    MPI_Info hints = (MPI_Info)made_handle(&info_kind, args[1]);
    char key[MPI_MAX_INFO_KEY];
    int keys = 0;
    STANDARD(Info_get_nkeys)(hints, &keys);
    while (keys-- > 0)
        if (STANDARD(Info_get_nthkey)(hints, keys, key) == MPI_SUCCESS && strlen(key) >= FOREIGN_MAX_INFO_KEY) STANDARD(Info_delete)(hints, key);
}

void repair_operation(const word *args, int code) {
    if (code == MPI_SUCCESS) adapt_operation(made_handle(&op_kind, args[2]), NULL, 0, NULL);
}

// Some predefined attributes point to a constant. What the user gets must stay valid.
void repair_attribute(const word *args, int code) {
    static int numbers[] = {0, 1, 2, 3, 4};
    struct rank *r = this_rank();
    if (code != MPI_SUCCESS || !*(int *)args[3]) return;
    int **value = (int **)args[2];
    switch (keyval_kind.to_standard((int)args[1])) {
    case MPI_HOST:
        r->host = (int)rank_kind.to_foreign(**value), *value = &r->host;
        break;
    case MPI_IO:
        r->io = (int)rank_kind.to_foreign(**value), *value = &r->io;
        break;
    case MPI_LASTUSEDCODE:
        r->last_code = (int)errorcode_kind.to_foreign(**value), *value = &r->last_code;
        break;
    case MPI_WIN_CREATE_FLAVOR:
        *value = &numbers[flavor_kind.to_foreign(**value)];
        break;
    case MPI_WIN_MODEL:
        *value = &numbers[model_kind.to_foreign(**value)];
        break;
    }
}

// The integers of an array type end with its order. Before that, a distributed one has a distribution,
// an argument and a number of processes for each dimension.
static void repair_integers(word datatype, int *integers) {
    MPI_Count count, addresses, large_counts, datatypes;
    int combiner;
    STANDARD(Type_get_envelope_c)((MPI_Datatype)to_standard(&datatype_kind, datatype), &count, &addresses, &large_counts, &datatypes, &combiner);
    if (combiner != MPI_COMBINER_SUBARRAY && combiner != MPI_COMBINER_DARRAY) return;
    int *order = &integers[count - 1];
    convert(order, &order_kind);
    if (combiner != MPI_COMBINER_DARRAY) return;
    for (int i = 0, dimensions = integers[2]; i < dimensions; i++) {
        convert(order - 3 * dimensions + i, &distribution_kind);
        convert(order - 2 * dimensions + i, &darg_kind);
    }
}

void repair_contents(const word *args, int code) {
    if (code == MPI_SUCCESS) repair_integers(args[0], (int *)args[4]);
}

void repair_contents_c(const word *args, int code) {
    if (code == MPI_SUCCESS) repair_integers(args[0], (int *)args[5]);
}

// When a spawn fails, only its root knows how many codes there are, and only it gets them.
static bool has_spawn_codes(int code, word root, word comm, word codes) {
    int rank = MPI_UNDEFINED;
    if (code == MPI_ERR_SPAWN && codes) STANDARD(Comm_rank)((MPI_Comm)to_standard(&comm_kind, comm), &rank);
    return rank == (int)root;
}

static int *convert_spawn_codes(int *codes, int count) {
    for (; count > 0 && *codes == MPI_ERR_SPAWN; count--) convert(codes++, &errorcode_kind);
    return codes;
}

void repair_spawn(const word *args, int code) {
    if (has_spawn_codes(code, args[4], args[5], args[7])) convert_spawn_codes((int *)args[7], (int)args[2]);
}

void repair_spawn_multiple(const word *args, int code) {
    if (!has_spawn_codes(code, args[5], args[6], args[8])) return;
    int *codes = (int *)args[8];
    for (int i = 0; i < (int)args[0]; i++) codes = convert_spawn_codes(codes, ((int *)args[3])[i]);
}
