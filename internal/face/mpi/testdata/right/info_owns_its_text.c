// An info keeps copies, so the program may reuse the memory of a key or value.
// pes: 1
// expect: ok
#include "../check.h"

int main(void) {
    start();
    char key[MPI_MAX_INFO_KEY], value[8];
    int flag;
    MPI_Info info;
    MPI_Info_create(&info);
    for (int i = 0; i < 80; i++) {
        sprintf(key, "key%02d", i % 40);
        sprintf(value, "%d", i);
        MPI_Info_set(info, key, value);
    }
    for (int i = 0; i < 40; i++) {
        MPI_Info_get_nthkey(info, i, key);
        MPI_Info_get(info, key, sizeof value - 1, value, &flag);
        CHECK(flag && atoi(key + 3) == i && atoi(value) == 40 + i);
    }
    MPI_Info_free(&info);
    return finish();
}
