// Each way to write and to read a file, checked against the system's own calls.
// pes: 3
// expect: ok
#include "forms.h"

#include <fcntl.h>
#include <unistd.h>

// The view skips a header. After it, rank p's block of 4 ints is the p-th.
enum { HEADER = 12, BLOCK = 4 };

#define OUT sent, 2, pair
#define IN got, 2, pair

static char path[] = "/tmp/simrun-files-XXXXXX";
static MPI_File file;
static MPI_Request request;
static MPI_Status status;
static int at;

static void rewind_pointers(void) {
    MPI_File_seek(file, at, MPI_SEEK_SET);
    MPI_File_seek_shared(file, 0, MPI_SEEK_SET);
    MPI_Status_set_elements(&status, MPI_INT, 0);
    request = MPI_REQUEST_NULL;
    MPI_Barrier(WORLD);
}

typedef enum { OFFSET, OWN, SHARED, ORDERED } Pointer;

// Ranks use the shared pointer in turn, which gives it the order that ORDERED has by itself.
#define ACCESS(pointer, ...)                                                                                \
    do {                                                                                                    \
        MPI_Offset own, shared;                                                                             \
        rewind_pointers();                                                                                  \
        for (int p = 0; pointer == SHARED && p < rank; p++) MPI_Barrier(WORLD);                             \
        __VA_ARGS__;                                                                                        \
        if (request != MPI_REQUEST_NULL) MPI_Wait(&request, &status);                                       \
        for (int p = rank; pointer == SHARED && p < size; p++) MPI_Barrier(WORLD);                          \
        CHECK(count_of(&status, MPI_INT) == BLOCK);                                                         \
        MPI_File_sync(file), MPI_Barrier(WORLD);                                                            \
        CHECK(!MPI_File_get_position(file, &own) && own == at + (pointer == OWN ? BLOCK : 0));              \
        CHECK(!MPI_File_get_position_shared(file, &shared) && shared == (pointer >= SHARED ? BLOCK * size : 0)); \
        MPI_Barrier(WORLD);                                                                                 \
    } while (0)

#define READ(...)            \
    do {                     \
        ACCESS(__VA_ARGS__); \
        ARRIVED();           \
    } while (0)

// Each write has data of its own, so that it cannot pass on what the last has left.
#define WRITE(...)                                                                    \
    do {                                                                              \
        sent[0] = want[0] = sent_by(rank, __LINE__);                                  \
        ACCESS(__VA_ARGS__);                                                          \
        int descriptor = open(path, O_RDONLY);                                        \
        CHECK(pread(descriptor, got, 4 * BLOCK, HEADER + 4 * at) == 4 * BLOCK);       \
        close(descriptor);                                                            \
        ARRIVED();                                                                    \
    } while (0)

static void writes(void) {
    WRITE(OFFSET, SIZED(File_write_at)(file, at, OUT, &status));
    WRITE(OFFSET, SIZED(File_write_at_all)(file, at, OUT, &status));
    WRITE(OFFSET, SIZED(File_iwrite_at)(file, at, OUT, &request));
    WRITE(OFFSET, SIZED(File_iwrite_at_all)(file, at, OUT, &request));
    WRITE(OFFSET, SIZED(File_write_at_all_begin)(file, at, OUT), MPI_File_write_at_all_end(file, sent, &status));
    WRITE(OWN, SIZED(File_write)(file, OUT, &status));
    WRITE(OWN, SIZED(File_write_all)(file, OUT, &status));
    WRITE(OWN, SIZED(File_iwrite)(file, OUT, &request));
    WRITE(OWN, SIZED(File_iwrite_all)(file, OUT, &request));
    WRITE(OWN, SIZED(File_write_all_begin)(file, OUT), MPI_File_write_all_end(file, sent, &status));
    WRITE(SHARED, SIZED(File_write_shared)(file, OUT, &status));
    WRITE(SHARED, SIZED(File_iwrite_shared)(file, OUT, &request));
    WRITE(ORDERED, SIZED(File_write_ordered)(file, OUT, &status));
    WRITE(ORDERED, SIZED(File_write_ordered_begin)(file, OUT), MPI_File_write_ordered_end(file, sent, &status));
}

static void reads(void) {
    READ(OFFSET, SIZED(File_read_at)(file, at, IN, &status));
    READ(OFFSET, SIZED(File_read_at_all)(file, at, IN, &status));
    READ(OFFSET, SIZED(File_iread_at)(file, at, IN, &request));
    READ(OFFSET, SIZED(File_iread_at_all)(file, at, IN, &request));
    READ(OFFSET, SIZED(File_read_at_all_begin)(file, at, IN), MPI_File_read_at_all_end(file, got, &status));
    READ(OWN, SIZED(File_read)(file, IN, &status));
    READ(OWN, SIZED(File_read_all)(file, IN, &status));
    READ(OWN, SIZED(File_iread)(file, IN, &request));
    READ(OWN, SIZED(File_iread_all)(file, IN, &request));
    READ(OWN, SIZED(File_read_all_begin)(file, IN), MPI_File_read_all_end(file, got, &status));
    READ(SHARED, SIZED(File_read_shared)(file, IN, &status));
    READ(SHARED, SIZED(File_iread_shared)(file, IN, &request));
    READ(ORDERED, SIZED(File_read_ordered)(file, IN, &status));
    READ(ORDERED, SIZED(File_read_ordered_begin)(file, IN), MPI_File_read_ordered_end(file, got, &status));
}

static void queries(int mode) {
    int value, flag;
    char text[MPI_MAX_DATAREP_STRING];
    MPI_Offset start;
    MPI_Datatype element, layout;
    Extent extent;
    CHECK(!MPI_File_get_amode(file, &value) && value == mode);
    CHECK(!SIZED(File_get_type_extent)(file, pair, &extent) && extent == 8);
    MPI_File_get_view(file, &start, &element, &layout, text);
    CHECK(start == HEADER && element == MPI_INT && !MPI_Type_size(layout, &value) && value == 8 && !strcmp(text, "native"));
    MPI_Type_free(&layout);
    CHECK(!MPI_File_get_atomicity(file, &flag) && !flag);
    CHECK(!MPI_File_set_atomicity(file, 1) && !MPI_File_get_atomicity(file, &flag) && flag);

    MPI_Group group, world;
    MPI_File_get_group(file, &group), MPI_Comm_group(WORLD, &world);
    CHECK(!MPI_Group_compare(group, world, &value) && value == MPI_IDENT);
    MPI_Group_free(&group), MPI_Group_free(&world);

    MPI_Info hints;
    MPI_Info_create(&hints), MPI_Info_set(hints, "mpi_assert_memory_alloc_kinds", "system");
    MPI_File_set_info(file, hints), MPI_Info_free(&hints);
    MPI_File_get_info(file, &hints);
    CHECK_OURS(!MPI_Info_get_string(hints, "mpi_assert_memory_alloc_kinds", &(int){sizeof text}, text, &flag) && flag && !strcmp(text, "system"));
    MPI_Info_free(&hints);
}

int main(void) {
    int mode = MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    start_with_data();
    if (rank == 0) CHECK(!close(mkstemp(path)));
    MPI_Bcast(path, sizeof path, MPI_CHAR, 0, WORLD);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(WORLD, path, mode, MPI_INFO_NULL, &file);
    MPI_File_set_view(file, HEADER, MPI_INT, pair, "native", MPI_INFO_NULL);
    at = BLOCK * rank;
    expect(0, rank, 0, BLOCK);
    writes();
    reads();
    queries(mode);
    MPI_File_close(&file);
    return finish_with_data();
}
