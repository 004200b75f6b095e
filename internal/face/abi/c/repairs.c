// Outputs whose kind the tables cannot tell, because it depends on the call.
#include <mpi.h>

#include "face.h"

static void convert(int *value, const struct kind *kind) { *value = (int)kind->to_mpich(*value); }

// The standard's answer for a library that is not in its ABI.
void repair_abi_version(const word *args, int code) {
    if (code == MPI_SUCCESS) *(int *)args[0] = *(int *)args[1] = -1;
}

// Some predefined attributes point to a constant. What the user gets must stay valid.
void repair_attribute(const word *args, int code) {
    static int host, io, last_code, numbers[] = {0, 1, 2, 3, 4};
    if (code != MPI_SUCCESS || !*(int *)args[3]) return;
    int **value = (int **)args[2];
    switch (keyval_kind.to_standard((int)args[1])) {
    case MPI_HOST:
        host = (int)rank_kind.to_mpich(**value), *value = &host;
        break;
    case MPI_IO:
        io = (int)rank_kind.to_mpich(**value), *value = &io;
        break;
    case MPI_LASTUSEDCODE:
        last_code = (int)errorcode_kind.to_mpich(**value), *value = &last_code;
        break;
    case MPI_WIN_CREATE_FLAVOR:
        *value = &numbers[flavor_kind.to_mpich(**value)];
        break;
    case MPI_WIN_MODEL:
        *value = &numbers[model_kind.to_mpich(**value)];
        break;
    }
}

// The integers of an array type end with its order. Before that, a distributed one has a distribution,
// an argument and a number of processes for each dimension.
static void repair_integers(word datatype, int *integers) {
    MPI_Count count, addresses, large_counts, datatypes;
    int combiner;
    STANDARD(Type_get_envelope_c)((MPI_Datatype)datatype_kind.to_standard((int)datatype), &count, &addresses, &large_counts, &datatypes, &combiner);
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
    if (code == MPI_ERR_SPAWN && codes) STANDARD(Comm_rank)((MPI_Comm)comm_kind.to_standard((int)comm), &rank);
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
