#include <pthread.h>
#include <unistd.h>

#include "_cgo_export.h"

static void *run(void *unused) {
    sleep(3);
    calledBack();
    return NULL;
}

void call_later(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, run, NULL);
}
