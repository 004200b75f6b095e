// What several kinds of object have alike: error handlers, attributes, names, and handles as integers.
// pes: 2
// expect: ok
#include "forms.h"

static MPI_Comm comm;
static MPI_Win win;
static MPI_File file;
static MPI_Session session;

static int raised;
static void on_comm(MPI_Comm *object, int *code, ...) { raised = *object == comm ? *code : -1; }
static void on_win(MPI_Win *object, int *code, ...) { raised = *object == win ? *code : -1; }
static void on_file(MPI_File *object, int *code, ...) { raised = *object == file ? *code : -1; }
static void on_session(MPI_Session *object, int *code, ...) { raised = *object == session ? *code : -1; }

#define HANDLER(Kind, object, initial)                                                             \
    do {                                                                                           \
        MPI_Errhandler own, found;                                                                 \
        CHECK(!MPI_##Kind##_get_errhandler(object, &found) && found == initial);                   \
        MPI_Errhandler_free(&found);                                                               \
        MPI_##Kind##_create_errhandler(on_##object, &own), MPI_##Kind##_set_errhandler(object, own); \
        CHECK(!MPI_##Kind##_get_errhandler(object, &found) && found == own);                       \
        CHECK(MPI_Errhandler_fromint(MPI_Errhandler_toint(own)) == own);                           \
        MPI_Errhandler_free(&found), MPI_Errhandler_free(&own);                                    \
        raised = 0;                                                                                \
        CHECK(!MPI_##Kind##_call_errhandler(object, MPI_ERR_OTHER) && raised == MPI_ERR_OTHER);    \
    } while (0)

static void handlers(void) {
    HANDLER(Comm, comm, MPI_ERRORS_ARE_FATAL);
    HANDLER(Win, win, MPI_ERRORS_ARE_FATAL);
    HANDLER(File, file, MPI_ERRORS_RETURN);
    HANDLER(Session, session, MPI_ERRORS_RETURN);
}

static void own_errors(void) {
    int class, code, length;
    char text[MPI_MAX_ERROR_STRING];
    MPI_Add_error_class(&class), MPI_Add_error_code(class, &code), MPI_Add_error_string(code, "own");
    CHECK(!MPI_Error_string(code, text, &length) && !strcmp(text, "own"));
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK(MPI_Remove_error_class(class) && MPI_Remove_error_code(code)); // each still has a part
    CHECK(!MPI_Remove_error_string(code) && !MPI_Error_string(code, text, &length) && length == 0);
    CHECK(!MPI_Remove_error_code(code) && MPI_Remove_error_code(code));
    CHECK(!MPI_Remove_error_class(class) && MPI_Remove_error_class(class));
}

// A key's extra state is where its callback leaves the value that was deleted.
static int drop_comm(MPI_Comm object, int key, void *value, void *last) { return *(void **)last = value, MPI_SUCCESS; }
static int drop_type(MPI_Datatype object, int key, void *value, void *last) { return *(void **)last = value, MPI_SUCCESS; }
static int drop_win(MPI_Win object, int key, void *value, void *last) { return *(void **)last = value, MPI_SUCCESS; }

#define ATTRIBUTE(object, copy, drop, create, set, get, delete, free)                \
    do {                                                                             \
        int key, flag;                                                               \
        void *value, *dropped = NULL;                                                \
        create(copy, drop, &key, &dropped), set(object, key, sent);                  \
        CHECK(!get(object, key, &value, &flag) && flag && value == sent && !dropped); \
        CHECK(!delete(object, key) && dropped == sent);                              \
        CHECK(!get(object, key, &value, &flag) && !flag);                            \
        CHECK(!free(&key) && key == MPI_KEYVAL_INVALID);                             \
    } while (0)

#define ATTRIBUTE_OF(Kind, object, copy, drop) \
    ATTRIBUTE(object, copy, drop, MPI_##Kind##_create_keyval, MPI_##Kind##_set_attr, MPI_##Kind##_get_attr, MPI_##Kind##_delete_attr, MPI_##Kind##_free_keyval)

static void attributes(void) {
    ATTRIBUTE(comm, MPI_NULL_COPY_FN, drop_comm, MPI_Keyval_create, MPI_Attr_put, MPI_Attr_get, MPI_Attr_delete, MPI_Keyval_free);
    ATTRIBUTE_OF(Comm, comm, MPI_COMM_NULL_COPY_FN, drop_comm);
    ATTRIBUTE_OF(Type, pair, MPI_TYPE_NULL_COPY_FN, drop_type);
    ATTRIBUTE_OF(Win, win, MPI_WIN_NULL_COPY_FN, drop_win);
}

static void names(void) {
    char name[MPI_MAX_OBJECT_NAME];
    int length;
    CHECK(!MPI_Comm_get_name(WORLD, name, &length) && !strcmp(name, "MPI_COMM_WORLD") && length == 14);
    CHECK(!MPI_Comm_get_name(comm, name, &length) && !*name && length == 0);
    CHECK(!MPI_Comm_set_name(comm, "copy") && !MPI_Comm_get_name(comm, name, &length) && !strcmp(name, "copy") && length == 4);
    CHECK(!MPI_Win_get_name(win, name, &length) && !*name && length == 0);
    CHECK(!MPI_Win_set_name(win, "cells") && !MPI_Win_get_name(win, name, &length) && !strcmp(name, "cells") && length == 5);
}

// The integer of a predefined handle is its value in the ABI.
#define CONVERTS(Kind, own, predefined)                                     \
    CHECK(MPI_##Kind##_fromint(MPI_##Kind##_toint(own)) == own &&           \
          MPI_##Kind##_toint(predefined) == (intptr_t)predefined && MPI_##Kind##_fromint((intptr_t)predefined) == predefined)

static void never_called(void *in, void *inout, int *count, MPI_Datatype *type) { abort(); }

static void integers(void) {
    MPI_Group group;
    MPI_Info info;
    MPI_Op op;
    MPI_Request request;
    MPI_Message message;
    MPI_Comm_group(comm, &group), MPI_Info_create(&info), MPI_Op_create(never_called, 1, &op);
    MPI_Isend(NULL, 0, MPI_INT, rank, 0, comm, &request), MPI_Mprobe(rank, 0, comm, &message, MPI_STATUS_IGNORE);
    CONVERTS(Comm, comm, MPI_COMM_SELF);
    CONVERTS(File, file, MPI_FILE_NULL);
    CONVERTS(Group, group, MPI_GROUP_EMPTY);
    CONVERTS(Info, info, MPI_INFO_ENV);
    CONVERTS(Message, message, MPI_MESSAGE_NO_PROC);
    CONVERTS(Op, op, MPI_SUM);
    CONVERTS(Request, request, MPI_REQUEST_NULL);
    CONVERTS(Session, session, MPI_SESSION_NULL);
    CONVERTS(Type, pair, MPI_INT);
    CONVERTS(Win, win, MPI_WIN_NULL);
    MPI_Mrecv(NULL, 0, MPI_INT, &message, MPI_STATUS_IGNORE), MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Group_free(&group), MPI_Info_free(&info), MPI_Op_free(&op);
}

int main(int argc, char **argv) {
    start_with_data();
    MPI_Comm_dup(WORLD, &comm);
    MPI_Win_create(got, sizeof got, 1, MPI_INFO_NULL, WORLD, &win);
    CHECK(!MPI_File_open(WORLD, argv[0], MPI_MODE_RDONLY, MPI_INFO_NULL, &file));
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    attributes();
    names();
    integers();
    handlers();
    own_errors();
    MPI_Comm_free(&comm), MPI_Win_free(&win), MPI_File_close(&file), MPI_Session_finalize(&session);
    return finish_with_data();
}
