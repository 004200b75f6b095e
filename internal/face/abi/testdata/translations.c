// Built with another library's header, this passes every kind of value that its ABI spells in its own way.
// It is correct for any number of ranks above 1.
#define OMPI_OMIT_MPI1_COMPAT_DECLS 0
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) \
    if (!(condition)) fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)

#if OMPI_MAJOR_VERSION == 4 // whose header hides what its library has
#undef MPI_Type_struct
#undef MPI_Type_extent
int MPI_Type_struct(int, int *, MPI_Aint *, MPI_Datatype *, MPI_Datatype *), MPI_Type_extent(MPI_Datatype, MPI_Aint *);
#endif

static int rank, size, next, previous;

static int class_of(int code) {
    MPI_Error_class(code, &code);
    return code;
}

static void messages(void) {
    enum { MANY = 40 };
    int sent[MANY], got[MANY], count, flag, index;
    MPI_Request requests[2 * MANY + 1];
    MPI_Status statuses[2 * MANY + 1], status = {.MPI_ERROR = 12345};
    for (int i = 0; i < MANY; i++) {
        sent[i] = rank + i;
        MPI_Irecv(&got[i], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &requests[i]);
        MPI_Isend(&sent[i], 1, MPI_INT, next, i, MPI_COMM_WORLD, &requests[MANY + i]);
    }
    requests[2 * MANY] = MPI_REQUEST_NULL;
    MPI_Waitall(2 * MANY + 1, requests, statuses);
    for (int i = 0; i < MANY; i++) {
        MPI_Get_count(&statuses[i], MPI_INT, &count);
        CHECK(got[i] == previous + i && statuses[i].MPI_SOURCE == previous && statuses[i].MPI_TAG == i && count == 1);
        CHECK(requests[i] == MPI_REQUEST_NULL && requests[MANY + i] == MPI_REQUEST_NULL);
    }
    CHECK(statuses[2 * MANY].MPI_SOURCE == MPI_ANY_SOURCE && statuses[2 * MANY].MPI_TAG == MPI_ANY_TAG);
    MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
    CHECK(index == MPI_UNDEFINED);

    MPI_Recv(got, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &status);
    CHECK(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG && status.MPI_ERROR == 12345);
    MPI_Message message;
    MPI_Mprobe(MPI_PROC_NULL, 0, MPI_COMM_WORLD, &message, &status);
    CHECK(message == MPI_MESSAGE_NO_PROC);
    MPI_Mrecv(got, 1, MPI_INT, &message, &status);
    CHECK(message == MPI_MESSAGE_NULL);

    MPI_Irecv(got, 1, MPI_INT, 0, 99, MPI_COMM_SELF, requests);
    MPI_Cancel(requests);
    MPI_Wait(requests, &status);
    MPI_Test_cancelled(&status, &flag);
    CHECK(flag);
    MPI_Count huge = 5LL << 32;
    MPI_Status_set_elements_x(&status, MPI_BYTE, huge);
    MPI_Get_elements_x(&status, MPI_BYTE, &huge);
    MPI_Test_cancelled(&status, &flag);
    CHECK(flag && huge == 5LL << 32);

#ifdef MPI_BUFFER_AUTOMATIC
    void *buffer;
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    MPI_Buffer_detach(&buffer, &count);
    CHECK(buffer == MPI_BUFFER_AUTOMATIC);
#endif
}

static void add(void *in, void *inout, int *length, MPI_Datatype *type) {
    CHECK(*type == MPI_LONG);
    for (int i = 0; i < *length; i++) ((long *)inout)[i] += ((long *)in)[i];
}

static void collectives(void) {
    long total = 1;
    MPI_Op op;
    MPI_Op_create(add, 1, &op);
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_LONG, op, MPI_COMM_WORLD);
    MPI_Op_free(&op);
    CHECK(total == size && op == MPI_OP_NULL);

#ifdef MPIX_C_FLOAT16
    short half = 0x3c00, twice = half; // 1 in half precision, which mpi4py passes for NumPy's float16
    MPI_Reduce_local(&half, &twice, 1, MPIX_C_FLOAT16, MPI_SUM);
    CHECK(twice == 0x4000);
#endif

    int values[size], counts[size], offsets[size];
    MPI_Datatype types[size];
    for (int i = 0; i < size; i++) values[i] = rank, counts[i] = 1, offsets[i] = i * (int)sizeof(int), types[i] = MPI_INT;
    MPI_Alltoallw(MPI_IN_PLACE, NULL, NULL, NULL, values, counts, offsets, types, MPI_COMM_WORLD);
    for (int i = 0; i < size; i++) CHECK(values[i] == i);

    MPI_Comm line, graph;
    int below, above, kind, both[2] = {rank, rank}, got[2] = {-9, -9};
    MPI_Aint places[2] = {0, sizeof(int)};
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, (int[]){0}, 0, &line);
    MPI_Topo_test(line, &kind);
    MPI_Cart_shift(line, 0, 1, &below, &above);
    CHECK(kind == MPI_CART && below == (rank ? rank - 1 : MPI_PROC_NULL));
    MPI_Neighbor_alltoallw(both, counts, places, types, got, counts, places, types, line);
    CHECK(got[0] == (rank ? rank - 1 : -9));
    MPI_Comm_compare(line, MPI_COMM_WORLD, &kind);
    MPI_Comm_free(&line);
    CHECK(kind == MPI_CONGRUENT && line == MPI_COMM_NULL);

    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &previous, MPI_UNWEIGHTED, 1, &next, MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &graph);
    MPI_Neighbor_alltoallw(both, counts, places, types, got, counts, places, types, graph);
    CHECK(got[0] == previous);
    MPI_Comm_free(&graph);
}

static void datatypes(void) {
    MPI_Datatype type, inner;
    int integers[12], unused, combiner;
    MPI_Type_create_darray(1, 0, 2, (int[]){4, 6}, (int[]){MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC},
                           (int[]){MPI_DISTRIBUTE_DFLT_DARG, 2}, (int[]){1, 1}, MPI_ORDER_FORTRAN, MPI_DOUBLE_INT, &type);
    MPI_Type_get_envelope(type, &unused, &unused, &unused, &combiner);
    MPI_Type_get_contents(type, 12, 0, 1, integers, NULL, &inner);
    int wanted[] = {1, 0, 2, 4, 6, MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_DFLT_DARG, 2, 1, 1, MPI_ORDER_FORTRAN};
    CHECK(combiner == MPI_COMBINER_DARRAY && inner == MPI_DOUBLE_INT && memcmp(integers, wanted, sizeof wanted) == 0);
    MPI_Type_free(&type);

    MPI_Type_create_darray(2, 1, 1, (int[]){20}, (int[]){MPI_DISTRIBUTE_CYCLIC}, (int[]){19}, (int[]){2}, MPI_ORDER_C, MPI_CHAR, &type);
    MPI_Type_get_contents(type, 12, 0, 1, integers, NULL, &inner);
    MPI_Type_size(type, &unused);
    MPI_Type_free(&type);
    CHECK(unused == 1 && integers[5] == 19); // which is the default in the standard ABI

    MPI_Aint address, extent;
    MPI_Get_address(MPI_IN_PLACE, &address);
    CHECK(address == (MPI_Aint)MPI_IN_PLACE);
    MPI_Type_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){MPI_CHAR, MPI_DOUBLE}, &type);
    MPI_Type_extent(type, &extent);
    MPI_Type_free(&type);
    CHECK(extent == 16 && type == MPI_DATATYPE_NULL);
}

static int deletions;

static int count_deletion(MPI_Comm comm, int key, void *value, void *state) {
    (void)key, (void)value, (void)state;
    deletions += comm == MPI_COMM_SELF ? 1 : 10;
    return MPI_SUCCESS;
}

static void attributes_and_windows(void) {
    int key, flag, *value, *cell;
    MPI_Comm copy;
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, count_deletion, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, &key);
    MPI_Comm_dup(MPI_COMM_SELF, &copy);
    MPI_Comm_get_attr(copy, key, &value, &flag);
    MPI_Comm_free(&copy);
    MPI_Comm_delete_attr(MPI_COMM_SELF, key);
    MPI_Comm_free_keyval(&key);
    CHECK(flag && value == &key && deletions == 11 && key == MPI_KEYVAL_INVALID);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_IO, &value, &flag);
    CHECK(flag && *value == MPI_ANY_SOURCE);

    MPI_Win win;
    MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cell, &win);
    MPI_Win_get_attr(win, MPI_WIN_CREATE_FLAVOR, &value, &flag);
    CHECK(flag && *value == MPI_WIN_FLAVOR_ALLOCATE);
    MPI_Win_fence(MPI_MODE_NOPRECEDE | MPI_MODE_NOSTORE, win);
    MPI_Accumulate(&rank, 1, MPI_INT, next, 0, 1, MPI_INT, MPI_REPLACE, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, win);
    CHECK(*cell == previous);
    MPI_Win_unlock(rank, win);
    MPI_Win_free(&win);
    CHECK(win == MPI_WIN_NULL);
}

static void files(const char *path) {
    const int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    MPI_File file;
    MPI_Offset end;
    int given;
    CHECK(class_of(MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_RDONLY, MPI_INFO_NULL, &file)) == MPI_ERR_NO_SUCH_FILE);
    CHECK(MPI_File_open(MPI_COMM_WORLD, path, mode, MPI_INFO_NULL, &file) == MPI_SUCCESS);
    MPI_File_get_amode(MPI_File_f2c(MPI_File_c2f(file)), &given);
    MPI_File_set_size(file, 100);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_File_seek(file, -1, MPI_SEEK_END);
    MPI_File_get_position(file, &end);
    MPI_File_close(&file);
    CHECK(given == mode && end == 99 && file == MPI_FILE_NULL);
}

static int handled;

static void handle(MPI_Comm *comm, int *code, ...) { handled = *comm == MPI_COMM_WORLD ? class_of(*code) : -1; }

static int query(void *state, MPI_Status *status) {
    (void)state;
    status->MPI_SOURCE = MPI_PROC_NULL, status->MPI_TAG = 7;
    MPI_Status_set_cancelled(status, 0);
    return MPI_Status_set_elements(status, MPI_INT, 3);
}

static int release(void *state) { return state != NULL; }

static int cancel(void *state, int complete) { return state && complete; }

static void errors_and_callbacks(void) {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    int two[2] = {0}, added, *last, flag, count;
    // These are a wildcard, and MPI_ROOT or MPI_PROC_NULL, in the standard ABI.
    CHECK(class_of(MPI_Recv(two, 1, MPI_INT, 0, -2, MPI_COMM_WORLD, MPI_STATUS_IGNORE)) == MPI_ERR_TAG);
    CHECK(class_of(MPI_Recv(two, 1, MPI_INT, MPI_ROOT == -4 ? -3 : -4, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)) == MPI_ERR_RANK);

    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(handle, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Errhandler_free(&handler);
    MPI_Sendrecv(two, 2, MPI_INT, next, 0, &count, 1, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(handled == MPI_ERR_TRUNCATE);
    MPI_Add_error_class(&added);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, &last, &flag);
    MPI_Comm_call_errhandler(MPI_COMM_WORLD, added);
    CHECK(added > MPI_ERR_LASTCODE && *last >= added && handled == added);

    MPI_Request request;
    MPI_Status status;
    MPI_Grequest_start(query, release, cancel, NULL, &request);
    MPI_Grequest_complete(request);
    MPI_Wait(&request, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    CHECK(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == 7 && count == 3);
}

// What simrun has to say may be longer than the ABI has room for.
static void texts(void) {
    struct {
        char text[MPI_MAX_OBJECT_NAME], beyond[128];
    } name = {"", "intact"};
    char longer[120] = {0}, key[MPI_MAX_INFO_KEY + 1], value[8];
    int length, keys, flag;
    MPI_Comm_set_name(MPI_COMM_WORLD, memset(longer, 'x', sizeof longer - 1));
    MPI_Comm_get_name(MPI_COMM_WORLD, name.text, &length);
    CHECK(length == (MPI_MAX_OBJECT_NAME < 120 ? MPI_MAX_OBJECT_NAME - 1 : 119) && strlen(name.text) == (size_t)length && !strcmp(name.beyond, "intact"));

    MPI_Info hints;
    MPI_Comm_get_info(MPI_COMM_WORLD, &hints);
    MPI_Info_get_nkeys(hints, &keys);
    for (int i = 0; i < keys; i++) {
        MPI_Info_get_nthkey(hints, i, key);
        MPI_Info_get(hints, key, sizeof value - 1, value, &flag);
        CHECK(flag);
    }
    MPI_Info_free(&hints);
    CHECK(keys > 0 && hints == MPI_INFO_NULL);
}

static void for_fortran(void) {
    MPI_Comm copy;
    MPI_Fint integers[8];
    MPI_Status status = {.MPI_TAG = 5}, back;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    CHECK(MPI_Comm_f2c(MPI_Comm_c2f(copy)) == copy && MPI_Type_f2c(MPI_Type_c2f(MPI_REAL8)) == MPI_REAL8);
    MPI_Comm_free(&copy);
    CHECK(MPI_Comm_f2c(MPI_Comm_c2f(copy)) == MPI_COMM_NULL);
#ifdef OPEN_MPI
    CHECK(MPI_Comm_c2f(MPI_COMM_WORLD) == 0 && MPI_Op_f2c(3) == MPI_SUM);
#endif
    MPI_Status_c2f(&status, integers);
    MPI_Status_f2c(integers, &back);
    CHECK(back.MPI_TAG == 5 && MPI_F_STATUS_IGNORE != NULL);
}

static void tool_interface(void) {
    int provided, count, index, verbosity, class, bind, flags[3];
    char name[80];
    MPI_Datatype type;
    MPI_T_pvar_session session;
    CHECK(MPI_T_pvar_get_num(&count) == MPI_T_ERR_NOT_INITIALIZED);
    MPI_T_init_thread(MPI_THREAD_FUNNELED, &provided);
    MPI_T_pvar_get_num(&count);
    for (int i = 0; i < count; i++) {
        MPI_T_pvar_get_info(i, name, &(int){sizeof name}, &verbosity, &class, &type, NULL, NULL, NULL, &bind, flags, flags + 1, flags + 2);
        CHECK(MPI_T_pvar_get_index(name, class, &index) == MPI_SUCCESS && index == i && bind == MPI_T_BIND_NO_OBJECT);
        CHECK(verbosity >= MPI_T_VERBOSITY_USER_BASIC && verbosity <= MPI_T_VERBOSITY_MPIDEV_ALL);
        CHECK(type == MPI_UNSIGNED_LONG_LONG || type == MPI_DOUBLE || type == MPI_INT);
    }
    MPI_T_pvar_session_create(&session);
    CHECK(count > 0 && MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES) == MPI_SUCCESS);
    MPI_T_pvar_session_free(&session);
    MPI_T_finalize();
}

int main(int argc, char **argv) {
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK(provided == MPI_THREAD_FUNNELED && size > 1 && MPI_Wtime() > 0 && MPI_Aint_add(1L << 40, 2) == (1L << 40) + 2);
    next = (rank + 1) % size, previous = (rank + size - 1) % size;
    messages();
    collectives();
    datatypes();
    attributes_and_windows();
    files(argv[1]);
    texts();
    tool_interface();
    for_fortran();
    errors_and_callbacks();
    MPI_Finalize();
    if (rank == 0) puts("ok");
}
