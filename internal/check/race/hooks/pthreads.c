/* What orders POSIX threads. These hide the C library's functions, so they see C++'s threads too. */
#include "race.h"

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <threads.h>

static bool is_engine(uintptr_t pc) {
    Dl_info module;
    return dladdr((void *)pc, &module) && strstr(module.dli_fname, "/libsimrun.so");
}

EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *), void *argument) {
    if (!is_engine(CALLER)) {
        this_rank()->several_threads = true;
        release(KEY_CREATED);
    }
    return NEXT(pthread_create)(thread, attributes, body, argument);
}

/* A mutex or the like may be shared between processes. */
static void order_ranks_by(unsigned kind, uintptr_t object, uintptr_t pc) {
    if (this_rank()->link.flag_allowance && is_shared(object) && !is_engine(pc)) order_ranks(kind, (void *)object, 1, true);
}

#define ORDERS(name, parameters, arguments, released, acquired) \
    EXPORT int name parameters { \
        const uintptr_t gives = (uintptr_t)(released), takes = (uintptr_t)(acquired); \
        if (gives) release(gives), order_ranks_by(EVENT_SHARED_RELEASE, gives, CALLER); \
        int result = NEXT(name) arguments; \
        if (takes) acquire(takes), order_ranks_by(EVENT_SHARED_ACQUIRE, takes, CALLER); \
        return result; \
    }

#define TAKES(name, type) ORDERS(name, (type * object), (object), 0, object)
#define GIVES(name, type) ORDERS(name, (type * object), (object), object, 0)
#define TAKES_BY(name, type) ORDERS(name, (type * object, const struct timespec *limit), (object, limit), 0, object)

ORDERS(pthread_join, (pthread_t thread, void **result_of), (thread, result_of), 0, KEY_ENDED)
ORDERS(pthread_barrier_wait, (pthread_barrier_t * barrier), (barrier), barrier, barrier)
ORDERS(pthread_cond_wait, (pthread_cond_t * c, pthread_mutex_t *mutex), (c, mutex), mutex, mutex)
ORDERS(pthread_cond_timedwait, (pthread_cond_t * c, pthread_mutex_t *mutex, const struct timespec *limit), (c, mutex, limit), mutex, mutex)
ORDERS(pthread_cond_clockwait, (pthread_cond_t * c, pthread_mutex_t *mutex, clockid_t clock, const struct timespec *limit),
       (c, mutex, clock, limit), mutex, mutex)
TAKES(pthread_mutex_lock, pthread_mutex_t)
TAKES(pthread_mutex_trylock, pthread_mutex_t)
TAKES_BY(pthread_mutex_timedlock, pthread_mutex_t)
GIVES(pthread_mutex_unlock, pthread_mutex_t)
TAKES(pthread_rwlock_rdlock, pthread_rwlock_t)
TAKES(pthread_rwlock_tryrdlock, pthread_rwlock_t)
TAKES(pthread_rwlock_wrlock, pthread_rwlock_t)
TAKES(pthread_rwlock_trywrlock, pthread_rwlock_t)
GIVES(pthread_rwlock_unlock, pthread_rwlock_t)
TAKES(pthread_spin_lock, pthread_spinlock_t)
TAKES(pthread_spin_trylock, pthread_spinlock_t)
GIVES(pthread_spin_unlock, pthread_spinlock_t)
TAKES(sem_wait, sem_t)
TAKES(sem_trywait, sem_t)
TAKES_BY(sem_timedwait, sem_t)
GIVES(sem_post, sem_t)

EXPORT int thrd_create(thrd_t *thread, thrd_start_t body, void *argument) {
    this_rank()->several_threads = true;
    release(KEY_CREATED);
    return NEXT(thrd_create)(thread, body, argument);
}

#define TAKES_BY_CLOCK(name, type) ORDERS(name, (type * object, clockid_t clock, const struct timespec *limit), (object, clock, limit), 0, object)

ORDERS(thrd_join, (thrd_t thread, int *result_of), (thread, result_of), 0, KEY_ENDED)
TAKES(mtx_lock, mtx_t)
TAKES(mtx_trylock, mtx_t)
GIVES(mtx_unlock, mtx_t)
TAKES_BY(mtx_timedlock, mtx_t)
ORDERS(cnd_wait, (cnd_t * c, mtx_t *mutex), (c, mutex), mutex, mutex)
ORDERS(cnd_timedwait, (cnd_t * c, mtx_t *mutex, const struct timespec *limit), (c, mutex, limit), mutex, mutex)
ORDERS(pthread_tryjoin_np, (pthread_t thread, void **result_of), (thread, result_of), 0, KEY_ENDED)
ORDERS(pthread_timedjoin_np, (pthread_t thread, void **result_of, const struct timespec *limit), (thread, result_of, limit), 0, KEY_ENDED)
TAKES_BY(pthread_rwlock_timedrdlock, pthread_rwlock_t)
TAKES_BY(pthread_rwlock_timedwrlock, pthread_rwlock_t)
#if __GLIBC_PREREQ(2, 30)
TAKES_BY_CLOCK(pthread_mutex_clocklock, pthread_mutex_t)
TAKES_BY_CLOCK(pthread_rwlock_clockrdlock, pthread_rwlock_t)
TAKES_BY_CLOCK(pthread_rwlock_clockwrlock, pthread_rwlock_t)
TAKES_BY_CLOCK(sem_clockwait, sem_t)
#endif
