// What the library says of itself, of its ABI, of the machine and of the time.
// pes: 2
// expect: ok
#include "forms.h"

#include <unistd.h>

static int number(MPI_Info info, const char *key) {
    char value[16];
    int flag;
    MPI_Info_get_string(info, key, &(int){sizeof value}, value, &flag);
    return flag ? atoi(value) : -1;
}

static void versions(void) {
    int major, minor, length;
    char text[MPI_MAX_LIBRARY_VERSION_STRING];
    CHECK(!MPI_Get_version(&major, &minor) && major == MPI_VERSION && minor == MPI_SUBVERSION);
    CHECK(!MPI_Abi_get_version(&major, &minor) && major == MPI_ABI_VERSION && minor == MPI_ABI_SUBVERSION);
    CHECK(!MPI_Get_library_version(text, &length) && length > 0 && length == (int)strlen(text));
}

static void abi(void) {
    MPI_Info info;
    MPI_Abi_get_info(&info);
    CHECK(number(info, "mpi_aint_size") == sizeof(MPI_Aint) && number(info, "mpi_count_size") == sizeof(MPI_Count));
    CHECK(number(info, "mpi_offset_size") == sizeof(MPI_Offset));
    MPI_Info_free(&info);

    // The library knows its Fortran, so it refuses to be told of another.
    int bytes, set, class, yes = -1, no = -1;
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Abi_get_fortran_info(&info);
    CHECK(!MPI_Type_size(MPI_INTEGER, &bytes) && number(info, "mpi_integer_size") == bytes);
    MPI_Info_set(info, "mpi_integer_size", "8");
    CHECK(!MPI_Error_class(MPI_Abi_set_fortran_info(info), &class) && class == MPI_ERR_ABI);
    MPI_Info_free(&info);
    CHECK(!MPI_Abi_get_fortran_booleans(sizeof yes, &yes, &no, &set) && set && yes == 1 && no == 0);
    CHECK(!MPI_Error_class(MPI_Abi_set_fortran_booleans(sizeof yes, &no, &yes), &class) && class == MPI_ERR_ABI);
}

static void machine(void) {
    char name[MPI_MAX_PROCESSOR_NAME], key[MPI_MAX_INFO_KEY], value[8];
    int length, keys, flag;
    CHECK(!MPI_Get_processor_name(name, &length) && length > 0 && length == (int)strlen(name));
    MPI_Info resources;
    CHECK(!MPI_Get_hw_resource_info(&resources) && !MPI_Info_get_nkeys(resources, &keys));
    CHECK_OURS(keys > 0);
    for (int n = 0; n < keys; n++) {
        MPI_Info_get_nthkey(resources, n, key), MPI_Info_get_string(resources, key, &(int){sizeof value}, value, &flag);
        CHECK(strstr(key, "://") && (!strcmp(value, "true") || !strcmp(value, "false")));
    }
    MPI_Info_free(&resources);

    MPI_Aint first, third;
    MPI_Get_address(sent, &first), MPI_Get_address(sent + 2, &third);
    CHECK(MPI_Aint_add(first, 8) == third && MPI_Aint_diff(first, third) == -8);

    double before = MPI_Wtime();
    usleep(2000);
    CHECK(MPI_Wtime() - before >= 0.001 && MPI_Wtime() - before < 1000 && MPI_Wtick() > 0 && MPI_Wtick() <= 0.001);
}

int main(void) {
    int provided, level;
    versions();
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided), MPI_Comm_rank(WORLD, &rank);
    CHECK(!MPI_Query_thread(&level) && level == provided && level >= MPI_THREAD_FUNNELED);
    CHECK(MPI_Pcontrol(1, "ignored") == MPI_SUCCESS);
    machine();
    abi();
    return finish();
}
