// Views, both pointers, atomic mode and external32; a full disk is an error.
// pes: 4
// expect: ok
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "../check.h"

static char name[] = "/tmp/données de test XXXXXX";

static MPI_File scratch(void) {
    MPI_File f;
    int mode = MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE;
    CHECK(MPI_File_open(WORLD, name, mode, MPI_INFO_NULL, &f) == MPI_SUCCESS);
    MPI_File_set_errhandler(f, MPI_ERRORS_ARE_FATAL);
    return f;
}

static void settle(MPI_File f) {
    MPI_File_sync(f);
    MPI_Barrier(WORLD);
    MPI_File_sync(f);
}

static int count_of(MPI_Status status, MPI_Datatype type) {
    int count;
    MPI_Get_count(&status, type, &count);
    return count;
}

static void interleaved_columns(void) {
    MPI_File f = scratch();
    MPI_Datatype column;
    MPI_Request request;
    MPI_Status status;
    MPI_Offset offset;
    int mine[3] = {rank, size + rank, 2 * size + rank}, all[64];
    MPI_Type_create_subarray(2, (int[]){2, size}, (int[]){2, 1}, (int[]){0, rank}, MPI_ORDER_C, MPI_INT, &column);
    MPI_Type_commit(&column);
    MPI_File_set_view(f, 8, MPI_INT, column, "native", MPI_INFO_NULL);
    MPI_Type_free(&column);
    MPI_File_write_all_begin(f, mine, 1, MPI_INT);
    MPI_File_write_all_end(f, mine, &status);
    MPI_File_iwrite_all(f, mine + 1, 2, MPI_INT, &request);
    MPI_Wait(&request, &status);
    CHECK(count_of(status, MPI_INT) == 2);
    settle(f);
    MPI_File_seek(f, -1, MPI_SEEK_END);
    MPI_File_get_position(f, &offset);
    CHECK(offset == 2);
    MPI_File_get_byte_offset(f, offset, &offset);
    CHECK(offset == 8 + 4 * (2 * size + rank));

    MPI_File_set_view(f, 8, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    MPI_File_iread(f, all, 64, MPI_INT, &request);
    MPI_Wait(&request, &status);
    CHECK(count_of(status, MPI_INT) == 3 * size);
    for (int i = 0; i < 3 * size; i++) CHECK(all[i] == i);
    MPI_File_close(&f);
    CHECK(f == MPI_FILE_NULL);
}

static void shared_pointer(void) {
    MPI_File f = scratch();
    MPI_Offset offset;
    char letters[8], text[64] = "";
    memset(letters, 'a' + rank, sizeof letters);
    MPI_File_write_ordered(f, letters, rank, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_write_shared(f, letters, 2, MPI_CHAR, MPI_STATUS_IGNORE);
    settle(f);
    MPI_File_get_position_shared(f, &offset);
    MPI_File_read_at(f, 0, text, sizeof text - 1, MPI_CHAR, MPI_STATUS_IGNORE);
    CHECK(offset == 14 && strlen(text) == 14 && strncmp(text, "bccddd", 6) == 0);
    CHECK(strstr(text + 6, (char[]){'a' + rank, 'a' + rank, 0}) != NULL);
    MPI_File_seek_shared(f, -4, MPI_SEEK_CUR);
    MPI_File_read_ordered(f, letters, 1, MPI_CHAR, MPI_STATUS_IGNORE);
    CHECK(letters[0] == text[10 + rank]);
    MPI_File_close(&f);
}

static void external32_scales_the_filetype(void) {
    MPI_File f = scratch();
    MPI_Datatype pair;
    MPI_Aint extent;
    unsigned char bytes[4];
    MPI_Type_vector(2, 1, size, MPI_LONG, &pair);
    MPI_Type_commit(&pair);
    MPI_File_set_view(f, 4 * rank, MPI_LONG, pair, "external32", MPI_INFO_NULL);
    MPI_File_get_type_extent(f, pair, &extent);
    CHECK(extent == 4 * (size + 1));
    MPI_File_write_at_all(f, 0, (long[]){rank, -2 - rank}, 2, MPI_LONG, MPI_STATUS_IGNORE);
    settle(f);
    MPI_File_set_view(f, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
    MPI_File_read_at(f, 4 * size, bytes, 4, MPI_BYTE, MPI_STATUS_IGNORE);
    CHECK(memcmp(bytes, "\xff\xff\xff\xfe", 4) == 0);
    MPI_Type_free(&pair);
    MPI_File_close(&f);
}

static void atomic_writes_do_not_interleave(void) {
    MPI_File f = scratch();
    MPI_Datatype alternate;
    int values[256];
    MPI_Type_create_resized(MPI_INT, 0, 8, &alternate);
    MPI_Type_commit(&alternate);
    MPI_File_set_view(f, 0, MPI_INT, alternate, "native", MPI_INFO_NULL);
    MPI_File_set_atomicity(f, 1);
    for (int round = 0; round < 8; round++) {
        for (int i = 0; i < 256; i++) values[i] = rank;
        MPI_File_write_at(f, 0, values, 256, MPI_INT, MPI_STATUS_IGNORE);
        MPI_File_read_at(f, 0, values, 256, MPI_INT, MPI_STATUS_IGNORE);
        CHECK(memcmp(values, values + 1, 255 * sizeof *values) == 0);
    }
    MPI_Type_free(&alternate);
    MPI_File_close(&f);
}

static void sizes(void) {
    MPI_File f = scratch();
    MPI_Offset bytes;
    MPI_File_set_size(f, 5LL << 30);
    MPI_File_preallocate(f, 100);
    MPI_File_get_size(f, &bytes);
    CHECK(bytes == 5LL << 30);
    MPI_File_set_size(f, 10);
    MPI_File_preallocate(f, 100);
    MPI_File_get_size(f, &bytes);
    CHECK(bytes == 100);
    MPI_File_close(&f);
    CHECK(access(name, F_OK) != 0);
}

// A limit on the size of files stops a write midway, as a disk that fills up does.
static int write_with_room_for_half(MPI_File f) {
    struct rlimit old;
    getrlimit(RLIMIT_FSIZE, &old);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, old.rlim_max});
    int result = MPI_File_write_at(f, 0, "12345678", 8, MPI_CHAR, MPI_STATUS_IGNORE);
    setrlimit(RLIMIT_FSIZE, &old);
    return result;
}

static void failures(void) {
    MPI_File f;
    CHECK(MPI_File_open(WORLD, name, MPI_MODE_RDONLY, MPI_INFO_NULL, &f) == MPI_ERR_NO_SUCH_FILE);
    CHECK(MPI_File_open(WORLD, name, MPI_MODE_RDONLY | MPI_MODE_CREATE, MPI_INFO_NULL, &f) == MPI_ERR_AMODE);
    CHECK(MPI_File_open(WORLD, name, rank ? MPI_MODE_RDONLY : MPI_MODE_RDWR, MPI_INFO_NULL, &f) == MPI_ERR_NOT_SAME);
    CHECK(MPI_File_delete(name, MPI_INFO_NULL) == MPI_ERR_NO_SUCH_FILE);
    MPI_File_open(WORLD, name, MPI_MODE_WRONLY | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &f);
    CHECK(write_with_room_for_half(f) == MPI_ERR_NO_SPACE);
    CHECK(MPI_File_read(f, &rank, 1, MPI_INT, MPI_STATUS_IGNORE) == MPI_ERR_ACCESS);
    CHECK(MPI_File_write_at(f, -1, &rank, 1, MPI_INT, MPI_STATUS_IGNORE) == MPI_ERR_ARG);
    CHECK(MPI_File_write_all_end(f, &rank, MPI_STATUS_IGNORE) == MPI_ERR_IO);
    CHECK(MPI_File_set_view(f, 0, MPI_INT, MPI_INT, "ebcdic", MPI_INFO_NULL) == MPI_ERR_UNSUPPORTED_DATAREP);
    MPI_File_close(&f);
}

int main(void) {
    start();
    if (rank == 0) CHECK(close(mkstemp(name)) == 0 && unlink(name) == 0);
    MPI_Bcast(name, sizeof name, MPI_CHAR, 0, WORLD);
    interleaved_columns();
    shared_pointer();
    external32_scales_the_filetype();
    atomic_writes_do_not_interleave();
    sizes();
    failures();
    return finish();
}
