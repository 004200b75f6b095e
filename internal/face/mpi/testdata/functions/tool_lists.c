// The tool interface's lists agree with each other, and it refuses what is in none of them.
// pes: 1
// expect: ok
#include "forms.h"

#define NAME name, &(int){sizeof name}

static char name[256];
static int members[4096];

static void categories(void) {
    int count, controls, events, before, after, index, own_controls, own_categories, own_events;
    MPI_T_category_changed(&before);
    MPI_T_category_get_num(&count), MPI_T_cvar_get_num(&controls), MPI_T_event_get_num(&events);
    CHECK(count > 0);
    for (int i = 0; i < count; i++) {
        CHECK(!MPI_T_category_get_info(i, NAME, NULL, NULL, &own_controls, NULL, &own_categories));
        CHECK(!MPI_T_category_get_index(name, &index) && index == i);
        CHECK(!MPI_T_category_get_num_events(i, &own_events) && own_events <= events);
        memset(members, -1, sizeof members);
        CHECK(!MPI_T_category_get_events(i, 4096, members) && members[own_events] == -1);
        memset(members, -1, sizeof members);
        CHECK(!MPI_T_category_get_categories(i, 4096, members) && members[own_categories] == -1);
        memset(members, -1, sizeof members);
        CHECK(!MPI_T_category_get_cvars(i, 4096, members) && members[own_controls] == -1);
        for (int m = 0; m < own_controls; m++) CHECK(members[m] >= 0 && members[m] < controls);
    }
    CHECK(MPI_T_category_get_index("no such name", &index) == MPI_T_ERR_INVALID_NAME);
    CHECK(MPI_T_category_get_num_events(count, &own_events) == MPI_T_ERR_INVALID_INDEX);
    CHECK(!MPI_T_category_changed(&after) && after == before);
}

static void measures(void) {
    MPI_T_pvar_session session;
    MPI_T_pvar_handle handle;
    int count, class, binding, index, items;
    MPI_T_pvar_get_num(&count), MPI_T_pvar_session_create(&session);
    for (int i = 0; i < count; i++) {
        CHECK(!MPI_T_pvar_get_info(i, NAME, NULL, &class, NULL, NULL, NULL, NULL, &binding, NULL, NULL, NULL));
        CHECK(!MPI_T_pvar_get_index(name, class, &index) && index == i);
        if (binding != MPI_T_BIND_NO_OBJECT) continue;
        CHECK(!MPI_T_pvar_handle_alloc(session, i, NULL, &handle, &items));
        CHECK(!MPI_T_pvar_handle_free(session, &handle) && handle == MPI_T_PVAR_HANDLE_NULL);
    }
    MPI_T_pvar_session_free(&session);
}

static void events(void) {
    int count, index;
    MPI_Count ticks;
    MPI_Info info;
    CHECK(!MPI_T_source_get_num(&count) && MPI_T_source_get_timestamp(count, &ticks) == MPI_T_ERR_INVALID_INDEX);
    CHECK_OURS(MPI_T_source_get_info(count, NAME, NULL, NULL, NULL, NULL, NULL, NULL) == MPI_T_ERR_INVALID_INDEX);
    MPI_T_event_get_num(&count);
    CHECK_OURS(MPI_T_event_get_info(count, NAME, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL) == MPI_T_ERR_INVALID_INDEX);
    CHECK(MPI_T_event_get_index("no such name", &index) == MPI_T_ERR_INVALID_NAME);

    if (!on_simrun()) return;
    // simrun has no events, so no handle of one is valid.
    const int invalid = MPI_T_ERR_INVALID_HANDLE;
    CHECK(MPI_T_event_handle_get_info(NULL, &info) == invalid && MPI_T_event_handle_set_info(NULL, MPI_INFO_ENV) == invalid);
    CHECK(MPI_T_event_callback_get_info(NULL, MPI_T_CB_REQUIRE_NONE, &info) == invalid);
    CHECK(MPI_T_event_callback_set_info(NULL, MPI_T_CB_REQUIRE_NONE, MPI_INFO_ENV) == invalid);
    CHECK(MPI_T_event_register_callback(NULL, MPI_T_CB_REQUIRE_NONE, MPI_INFO_NULL, NULL, NULL) == invalid);
    CHECK(MPI_T_event_set_dropped_handler(NULL, NULL) == invalid && MPI_T_event_handle_free(NULL, NULL, NULL) == invalid);
    CHECK(MPI_T_event_read(NULL, 0, name) == invalid && MPI_T_event_copy(NULL, name) == invalid);
    CHECK(MPI_T_event_get_source(NULL, &index) == invalid && MPI_T_event_get_timestamp(NULL, &ticks) == invalid);
}

int main(void) {
    MPI_T_init_thread(MPI_THREAD_SINGLE, &(int){0});
    start();
    categories();
    measures();
    events();
    MPI_T_finalize();
    return finish();
}
