// Info objects keep their order and lengths, before MPI_Init and after MPI_Finalize too.
// pes: 2
// expect: ok
#include "../check.h"

int main(void) {
    MPI_Info info, copy, launch;
    char text[MPI_MAX_INFO_VAL + 2];
    int found, length = 0;

    MPI_Info_create(&info);
    MPI_Info_set(info, "second", "");
    MPI_Info_set(info, "first", "value");
    MPI_Info_dup(info, &copy);

    start();
    MPI_Info_get_string(info, "first", &length, NULL, &found);
    CHECK(found && length == 6);
    length = 3;
    MPI_Info_get_string(info, "first", &length, text, &found);
    CHECK(length == 6 && strcmp(text, "va") == 0);
    MPI_Info_get(info, "first", 3, text, &found);
    CHECK(strcmp(text, "val") == 0);
    MPI_Info_get_valuelen(info, "absent", &length, &found);
    CHECK(!found && length == 6);
    MPI_Info_get_valuelen(info, "second", &length, &found);
    CHECK(found && length == 0);
    MPI_Info_create_env(2, (char *[]){"solver", "-v"}, &launch);
    MPI_Info_get(launch, "argv", 9, text, &found);
    CHECK(found && strcmp(text, "-v") == 0);
    MPI_Info_free(&launch);
    MPI_Info_get(MPI_INFO_ENV, "maxprocs", 9, text, &found);
    CHECK(found && atoi(text) == size);

    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    memset(text, 'x', sizeof text);
    text[sizeof text - 1] = 0;
    CHECK(MPI_Info_set(info, text, "v") == MPI_ERR_INFO_KEY);
    CHECK(MPI_Info_set(info, "key", text) == MPI_ERR_INFO_VALUE);
    CHECK(MPI_Info_delete(info, "absent") == MPI_ERR_INFO_NOKEY);
    CHECK(MPI_Info_get_nthkey(info, 2, text) == MPI_ERR_ARG);
    MPI_Info_delete(info, "second");
    MPI_Info_free(&info);
    finish();

    MPI_Info_get_nkeys(copy, &length);
    MPI_Info_get_nthkey(copy, 0, text);
    CHECK(length == 2 && strcmp(text, "second") == 0);
    return MPI_Info_free(&copy);
}
