// The place is needed for every message, and JVMTI walks a stack far faster than Java's own means do.
#include "frames.h"

#include <jvmti.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core.h"
#include "core/places/places.h"

static jvmtiEnv *tool;

static int line_of(jvmtiFrameInfo frame) {
    jint count = 0, line = 0;
    jlocation start = -1;
    jvmtiLineNumberEntry *table = NULL;
    (*tool)->GetLineNumberTable(tool, frame.method, &count, &table);
    for (int i = 0; i < count; i++)
        if (table[i].start_location <= frame.location && table[i].start_location > start)
            start = table[i].start_location, line = table[i].line_number;
    (*tool)->Deallocate(tool, (unsigned char *)table);
    return line;
}

// A class's signature is like "Lcom/example/Main;".
static const char *add_user_place(jvmtiFrameInfo frame, const char *signature, const char *source) {
    const char *name = signature + 1, *slash = strrchr(name, '/'), *root = getenv("SIMRUN_JAVA_SOURCES");
    char file[PATH_MAX], path[2 * PATH_MAX];
    if (source) snprintf(file, sizeof file, "%.*s%s", slash ? (int)(slash + 1 - name) : 0, name, source);
    else snprintf(file, sizeof file, "%.*s.class", (int)strlen(name) - 1, name);
    snprintf(path, sizeof path, "%s/%s", root ? root : "", file);
    char *method = NULL;
    (*tool)->GetMethodName(tool, frame.method, &method, NULL, NULL);
    const char *place = simrun_add_place(frame.method, frame.location, root && access(path, F_OK) == 0 ? path : file, line_of(frame), method ? method : "");
    (*tool)->Deallocate(tool, (unsigned char *)method);
    return place;
}

// It is empty for a frame that is not the user's.
static const char *place_of(jvmtiFrameInfo frame) {
    const char *place = simrun_known_place(frame.method, frame.location), ours[] = "Lmpi/";
    if (place) return place;
    jclass class;
    char *signature = NULL, *source = NULL;
    if ((*tool)->GetMethodDeclaringClass(tool, frame.method, &class) || (*tool)->GetClassSignature(tool, class, &signature, NULL)) return "";
    (*tool)->GetSourceFileName(tool, class, &source);
    bool is_platforms = strncmp(signature, "Ljava/", strlen("Ljava/")) == 0 || strncmp(signature, "Ljdk/", strlen("Ljdk/")) == 0 || strstr(signature, "$$Lambda");
    if (is_platforms || (strncmp(signature, ours, strlen(ours)) == 0 && !strchr(signature + strlen(ours), '/')))
        place = simrun_add_place(frame.method, frame.location, NULL, 0, NULL);
    else
        place = add_user_place(frame, signature, source);
    (*tool)->Deallocate(tool, (unsigned char *)signature);
    (*tool)->Deallocate(tool, (unsigned char *)source);
    return place;
}

static size_t walk_stack(const char **places, size_t room) {
    enum { ALWAYS_OURS = 3, AT_ONCE = 3 }; // Native.call, Frame.call and a generated method
    jvmtiFrameInfo frames[AT_ONCE];
    jint count = AT_ONCE;
    size_t found = 0;
    for (int depth = ALWAYS_OURS; found < room && count == AT_ONCE && !(*tool)->GetStackTrace(tool, NULL, depth, AT_ONCE, frames, &count); depth += AT_ONCE)
        for (int i = 0; i < count && found < room; i++) found += *(places[found] = place_of(frames[i])) != '\0';
    return found;
}

__thread const char *place_of_call;

static size_t locate(const char **places, size_t room) {
    if (room > 1) return walk_stack(places, room);
    if (!place_of_call) walk_stack(&place_of_call, 1);
    return (*places = place_of_call) != NULL;
}

void watch_frames(JavaVM *machine) {
    if ((*machine)->GetEnv(machine, (void **)&tool, JVMTI_VERSION_1_2) != JNI_OK) return;
    (*tool)->AddCapabilities(tool, &(jvmtiCapabilities){.can_get_line_numbers = 1, .can_get_source_file_name = 1});
    simrun_set_locator(locate);
}
