// The standard lets any thread use info objects at any time, whatever the thread level.
// pes: 1
// expect: ok
#include "check.h"

#include <pthread.h>

enum { HELD = 500 };

static void *use_infos(void *name) {
    MPI_Info held[HELD];
    char value[MPI_MAX_ERROR_STRING];
    int flag;
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < HELD; i++) MPI_Info_create(&held[i]), MPI_Info_set(held[i], "owner", name);
        for (int i = 0; i < HELD; i++) {
            MPI_Info_get_string(held[i], "owner", &(int){sizeof value}, value, &flag);
            CHECK(flag && !strcmp(value, name));
            MPI_Info_free(&held[i]);
        }
        MPI_Error_string(MPI_ERR_ARG, value, &flag);
    }
    return NULL;
}

int main(void) {
    pthread_t threads[2];
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
    pthread_create(&threads[0], NULL, use_infos, "first"), pthread_create(&threads[1], NULL, use_infos, "second");
    for (int i = 0; i < 10 * HELD; i++) {
        MPI_Info used;
        MPI_Comm_get_info(WORLD, &used);
        MPI_Comm_set_info(WORLD, used);
        MPI_Info_free(&used);
    }
    pthread_join(threads[0], NULL), pthread_join(threads[1], NULL);
    return finish();
}
