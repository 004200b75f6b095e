// The tool interface before MPI_Init, after MPI_Finalize, and on calls that C had begun to answer.
// pes: 2
// flags: -nodes 2 -allow overlap,leftover
// expect: ok
#include "../check.h"

#include <pthread.h>

typedef unsigned long long wide;

static MPI_T_pvar_session session;

static MPI_T_pvar_handle meter(MPI_T_pvar_session in, const char *name, int class) {
    int index, count;
    MPI_T_pvar_handle handle;
    CHECK(!MPI_T_pvar_get_index(name, class, &index) && !MPI_T_pvar_handle_alloc(in, index, NULL, &handle, &count) && count == 1);
    return handle;
}

static wide value(MPI_T_pvar_handle handle) {
    wide result = 0;
    CHECK(!MPI_T_pvar_read(session, handle, &result));
    return result;
}

static MPI_T_cvar_handle control(const char *name, int *count) {
    int index;
    MPI_T_cvar_handle handle;
    CHECK(!MPI_T_cvar_get_index(name, &index) && !MPI_T_cvar_handle_alloc(index, NULL, &handle, count));
    return handle;
}

static void lists(void) {
    int controls, measures, categories, length, index, n, filed = 0, members[64];
    char name[64], cut[8] = "xxxxxxx";
    MPI_T_cvar_get_num(&controls), MPI_T_pvar_get_num(&measures), MPI_T_category_get_num(&categories);
    for (int i = 0; i < controls; i++) {
        MPI_T_enum items;
        MPI_Datatype type;
        CHECK(!MPI_T_cvar_get_info(i, name, &(int){sizeof name}, NULL, &type, &items, NULL, NULL, NULL, NULL));
        CHECK(!MPI_T_cvar_get_index(name, &index) && index == i);
        if (items == MPI_T_ENUM_NULL) continue;
        CHECK(type == MPI_INT && !MPI_T_enum_get_info(items, &n, NULL, NULL) && n == 2);
        CHECK(!MPI_T_enum_get_item(items, 1, &index, name, &(int){sizeof name}) && index == 1 && !strcmp(name, "on"));
        CHECK(MPI_T_enum_get_item(items, n, &index, NULL, NULL) == MPI_T_ERR_INVALID_INDEX);
    }
    for (int i = 0; i < categories; i++) {
        int own_controls, own_measures;
        CHECK(!MPI_T_category_get_info(i, NULL, NULL, NULL, NULL, &own_controls, &own_measures, &n) && n == 0);
        members[own_measures] = -1;
        CHECK(!MPI_T_category_get_pvars(i, 64, members) && members[own_measures] == -1);
        filed += own_controls + own_measures;
    }
    CHECK(filed == controls + measures);

    MPI_T_category_get_info(0, name, (length = 0, &length), NULL, NULL, NULL, NULL, NULL);
    CHECK(length == sizeof "simrun_job");
    MPI_T_category_get_info(0, cut, (length = 4, &length), NULL, NULL, NULL, NULL, NULL);
    CHECK(length == 4 && !memcmp(cut, "sim\0xxx", 8));

    CHECK(MPI_T_cvar_get_info(controls, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL) == MPI_T_ERR_INVALID_INDEX);
    CHECK(MPI_T_pvar_get_index("simrun_waits", MPI_T_PVAR_CLASS_TIMER, &index) == MPI_T_ERR_INVALID_NAME);
    CHECK(MPI_T_enum_get_info(MPI_T_ENUM_NULL, &n, NULL, NULL) == MPI_T_ERR_INVALID_HANDLE);
    CHECK(MPI_T_pvar_get_num(NULL) == MPI_T_ERR_INVALID);
    CHECK(!MPI_T_event_get_num(&n) && MPI_T_event_handle_alloc(n, NULL, MPI_INFO_NULL, NULL) == MPI_T_ERR_INVALID_INDEX);
}

static void settings(void) {
    int count, nodes;
    char allowed[32];
    MPI_T_cvar_handle handle = control("simrun_nodes", &count), stale = handle;
    CHECK(!MPI_T_cvar_read(handle, &nodes) && nodes == 2 && MPI_T_cvar_write(handle, &nodes) == MPI_T_ERR_CVAR_SET_NEVER);
    CHECK(!MPI_T_cvar_handle_free(&handle) && handle == MPI_T_CVAR_HANDLE_NULL && MPI_T_cvar_read(stale, &nodes) == MPI_T_ERR_INVALID_HANDLE);
    CHECK(!MPI_T_cvar_read(control("simrun_allow", &count), allowed) && !strcmp(allowed, "overlap,leftover") && count == 17);
}

static void exchange(int rounds, MPI_Win win) {
    for (int i = 0, data[3] = {0}; i < rounds; i++) {
        if (rank == 0) MPI_Send(data, 3, MPI_INT, 1, 0, WORLD);
        MPI_Recv(data, 3, MPI_INT, left, 0, WORLD, MPI_STATUS_IGNORE);
        if (rank == 1) MPI_Send(data, 2, MPI_INT, 0, 0, WORLD);
        MPI_Put(&rounds, 1, MPI_INT, right, 0, 1, MPI_INT, win);
        MPI_Win_flush(right, win);
    }
}

static void *start_all(void *unused) {
    CHECK(!MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES));
    return unused;
}

static void queues(void) {
    MPI_T_pvar_handle posted = meter(session, "simrun_posted_receives", MPI_T_PVAR_CLASS_LEVEL);
    MPI_T_pvar_handle unexpected = meter(session, "simrun_unexpected_messages", MPI_T_PVAR_CLASS_LEVEL);
    MPI_Request requests[5];
    for (int tag = 1; tag <= 3; tag++) MPI_Isend(NULL, 0, MPI_INT, 0, tag, MPI_COMM_SELF, &requests[1 + tag]);
    for (int i = 0; i < 2; i++) MPI_Irecv(NULL, 0, MPI_INT, 0, 4 + i, MPI_COMM_SELF, &requests[i]);
    MPI_Probe(0, 3, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    CHECK(value(posted) == 2 && value(unexpected) == 3);
    MPI_Cancel(&requests[0]);
    MPI_Send(NULL, 0, MPI_INT, 0, 5, MPI_COMM_SELF);
    for (int tag = 3; tag >= 1; tag--) MPI_Recv(NULL, 0, MPI_INT, 0, tag, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPI_Waitall(5, requests, MPI_STATUSES_IGNORE);
    CHECK(value(posted) == 0 && value(unexpected) == 0);
    CHECK(MPI_T_pvar_start(session, posted) == MPI_T_ERR_PVAR_NO_STARTSTOP && MPI_T_pvar_reset(session, posted) == MPI_T_ERR_PVAR_NO_WRITE);
    CHECK(MPI_T_pvar_readreset(session, posted, &(wide){0}) == MPI_T_ERR_PVAR_NO_ATOMIC);
}

static void counters(void) {
    MPI_T_pvar_session other;
    MPI_T_pvar_session_create(&other);
    MPI_T_pvar_handle sent = meter(session, "simrun_messages_sent", MPI_T_PVAR_CLASS_COUNTER);
    MPI_T_pvar_handle bytes = meter(session, "simrun_bytes_received", MPI_T_PVAR_CLASS_AGGREGATE);
    MPI_T_pvar_handle put = meter(session, "simrun_one_sided_bytes", MPI_T_PVAR_CLASS_AGGREGATE);
    MPI_T_pvar_handle waited = meter(session, "simrun_wait_time", MPI_T_PVAR_CLASS_TIMER);
    MPI_T_pvar_handle idle = meter(other, "simrun_messages_sent", MPI_T_PVAR_CLASS_COUNTER);
    MPI_Win win;
    int *cell;
    MPI_Win_allocate(sizeof *cell, sizeof *cell, MPI_INFO_NULL, WORLD, &cell, &win);
    MPI_Win_lock_all(0, win);
    exchange(20, win);
    pthread_t tool;
    pthread_create(&tool, NULL, start_all, NULL), pthread_join(tool, NULL);
    exchange(50, win);
    CHECK(value(sent) == 50 && value(bytes) == (rank ? 600 : 400) && value(put) == 200);

    wide before;
    double seconds;
    CHECK(!MPI_T_pvar_stop(session, bytes) && !MPI_T_pvar_readreset(session, sent, &before) && before == 50);
    CHECK(!MPI_T_pvar_write(session, put, &(wide){1000}));
    exchange(5, win);
    CHECK(value(sent) == 5 && value(bytes) == (rank ? 600 : 400) && value(put) == 1020);
    CHECK(!MPI_T_pvar_read(session, waited, &seconds));
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    CHECK(seconds > 0 && seconds < 240);
    CHECK(!MPI_T_pvar_reset(session, MPI_T_PVAR_ALL_HANDLES) && value(bytes) == 0);
    CHECK(!MPI_T_pvar_read(other, idle, &before) && before == 0 && MPI_T_pvar_read(session, idle, &before) == MPI_T_ERR_INVALID_HANDLE);
    CHECK(!MPI_T_pvar_session_free(&other) && MPI_T_pvar_start(other, idle) == MPI_T_ERR_INVALID_SESSION);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

int main(void) {
    int n, provided;
    CHECK(MPI_T_cvar_get_num(&n) == MPI_T_ERR_NOT_INITIALIZED && MPI_T_finalize() == MPI_T_ERR_NOT_INITIALIZED);
    CHECK(!MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided) && provided == MPI_THREAD_MULTIPLE);
    CHECK(!MPI_T_init_thread(MPI_THREAD_SINGLE, &provided) && !MPI_T_finalize());
    lists();
    settings();
    MPI_T_pvar_session_create(&session);
    MPI_T_pvar_handle state = meter(session, "simrun_state", MPI_T_PVAR_CLASS_STATE);
    CHECK(value(state) == 0);
    start();
    CHECK(value(state) == 1);
    queues();
    MPI_Barrier(WORLD);
    counters();
    MPI_Finalize();
    CHECK(value(state) == 2 && !MPI_T_finalize() && MPI_T_pvar_get_num(&n) == MPI_T_ERR_NOT_INITIALIZED);
    char text[MPI_MAX_ERROR_STRING];
    MPI_Error_string(MPI_T_ERR_PVAR_NO_ATOMIC, text, &n);
    CHECK(strstr(text, "MPI_T_ERR_PVAR_NO_ATOMIC"));
    if (rank == 0) puts("ok");
}
