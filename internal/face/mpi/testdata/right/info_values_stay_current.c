// C answers for keys that were used before. Every other view of an object must agree with it.
// pes: 1
// expect: ok
#include "../check.h"

enum { OBJECTS = 5, KEYS = 40 };

static char model[OBJECTS][KEYS][100];

static void compare(MPI_Info info, const char *key, const char *want) {
    char value[100];
    int found, length = sizeof value;
    MPI_Info_get_string(info, key, &length, value, &found);
    CHECK(found == (*want != 0) && (!found || (strcmp(value, want) == 0 && length == (int)strlen(want) + 1)));
    MPI_Info_get(info, key, 3, value, &found);
    CHECK(!found || (strlen(value) <= 3 && strncmp(value, want, 3) == 0));
}

int main(void) {
    MPI_Info infos[OBJECTS], copy;
    start();
    for (int o = 0; o < OBJECTS; o++) MPI_Info_create(&infos[o]);
    for (int step = 0; step < 50000; step++) {
        int o = rand() % OBJECTS, k = rand() % (step % 2 ? KEYS : 2), action = rand() % 100;
        char key[16], *want = model[o][k];
        sprintf(key, "key%d", k);
        if (action < 45) {
            sprintf(want, "%0*d", 1 + rand() % 70, step);
            MPI_Info_set(infos[o], key, want);
        } else if (action < 50 && *want) {
            MPI_Info_delete(infos[o], key), *want = 0;
        } else if (action < 55) {
            MPI_Info_dup(infos[o], &copy);
            MPI_Info_free(&infos[o]);
            infos[o] = copy;
        } else {
            compare(infos[o], key, want);
        }
    }
    for (int o = 0; o < OBJECTS; o++) MPI_Info_free(&infos[o]);
    return finish();
}
