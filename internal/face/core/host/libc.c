// The rest of what the C library keeps once for a process.
#include "host.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// A rank may change a setting's text, as strtok does. It gets a copy only of those that it finds, which saves a page.
static char *own_setting(char **setting) {
    for (char **shared = environ; self && *shared; shared++)
        if (*shared == *setting) return *setting = strdup(*shared) ?: *shared;
    return *setting;
}

char *simrun_own_getenv(const char *name) {
    size_t length = strlen(name);
    for (char **setting = self ? OWN_VARIABLE(environ) : environ; setting && *setting; setting++)
        if (!strncmp(*setting, name, length) && (*setting)[length] == '=') return own_setting(setting) + length + 1;
    return NULL;
}
ALSO(getenv, secure_getenv);

// What earlier jobs of this process have left in the heap must not decide a checked run, which has to repeat.
void *simrun_own_malloc(size_t size) { return &simrun_heap ? calloc(1, size) : malloc(size); }

static struct random_data *generator(void) {
    static __thread struct random_data data;
    static __thread int32_t state[32];
    if (!data.state) initstate_r(1, (char *)state, sizeof state, &data);
    return &data;
}

long simrun_own_random(void) {
    int32_t value;
    random_r(generator(), &value);
    return value;
}

int simrun_own_rand(void) { return (int)simrun_own_random(); }
void simrun_own_srandom(unsigned seed) { srandom_r(seed, generator()); }
ALSO(srandom, srand);

static __thread struct drand48_data generator48;

#define RAND48(type, name)                  \
    type simrun_own_##name(void) {          \
        type value;                         \
        name##_r(&generator48, &value);     \
        return value;                       \
    }

RAND48(double, drand48)
RAND48(long, lrand48)
RAND48(long, mrand48)
void simrun_own_srand48(long seed) { srand48_r(seed, &generator48); }

char *simrun_own_strtok(char *text, const char *separators) {
    static __thread char *rest;
    return strtok_r(text, separators, &rest);
}

static __thread struct tm date;
static __thread char date_text[32];

struct tm *simrun_own_gmtime(const time_t *when) { return gmtime_r(when, &date); }
struct tm *simrun_own_localtime(const time_t *when) { return localtime_r(when, &date); }
char *simrun_own_asctime(const struct tm *when) { return asctime_r(when, date_text); }
char *simrun_own_ctime(const time_t *when) { return simrun_own_asctime(simrun_own_localtime(when)); }

// The rest is for the runtimes of the compilers and simrun's own libraries. A program that names one runs as processes.
static __thread const void *specific[16];
static __thread pthread_key_t keys;

int simrun_own_pthread_key_create(pthread_key_t *key) { return keys < LENGTH(specific) ? (*key = keys++, 0) : EAGAIN; }
ALSO(pthread_key_create, __pthread_key_create);
int simrun_own_pthread_setspecific(pthread_key_t key, const void *value) { return specific[key] = value, 0; }
const void *simrun_own_pthread_getspecific(pthread_key_t key) { return specific[key]; }

// gfortran changes the mask only to learn it, and around a mkstemp, which needs none.
static mode_t file_mask;
void read_file_mask(void) { umask(file_mask = umask(0)); }
mode_t simrun_own_umask(void) { return file_mask; }

static int simrun_own_nothing(void) { return 0; }
ALSO(nothing, pthread_key_delete);
ALSO(nothing, __register_atfork); // no rank forks
ALSO(nothing, signal);            // gfortran's handlers only say that a rank has crashed

// The race checker's hooks stand before some functions of the C library, and the dynamic linker does not know their copy.
void *simrun_own_dlsym(void *library, const char *name) { return dlsym(library == RTLD_NEXT ? dlopen(LIBC_SO, RTLD_NOW) : library, name); }
void *simrun_own_dlvsym(void *library, const char *name) { return simrun_own_dlsym(library, name); }
