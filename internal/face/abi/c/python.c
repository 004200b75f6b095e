// Finds the Python lines that led to a call. That needs the interpreter's lock, which in the middle of a call
// another thread may hold while it waits for the rank. Where there is such a thread, they are found beforehand.
#define _GNU_SOURCE
#include <link.h>
#include <string.h>

#include "face.h"
#include "core/places/places.h"

// From the C API of Python 3.9 and later. They are null in any other program.
#define WEAK __attribute__((weak))
typedef struct object object;
WEAK int Py_IsInitialized(void);
WEAK void *PyGILState_GetThisThreadState(void);
WEAK void *PyThreadState_GetInterpreter(void *thread);
WEAK void *PyInterpreterState_ThreadHead(void *interpreter);
WEAK void *PyThreadState_Next(void *thread);
WEAK int PyGILState_Check(void);
WEAK int PyGILState_Ensure(void);
WEAK void PyGILState_Release(int state);
WEAK int PyGC_Disable(void); // from 3.10, as is the next
WEAK int PyGC_Enable(void);
WEAK void Py_IncRef(object *);
WEAK void Py_DecRef(object *);
WEAK void PyErr_Fetch(object **type, object **value, object **traceback);
WEAK void PyErr_Restore(object *type, object *value, object *traceback);
WEAK object *PyEval_GetFrame(void);
WEAK object *PyFrame_GetCode(object *frame);
WEAK object *PyFrame_GetBack(object *frame);
WEAK int PyFrame_GetLineNumber(object *frame);
WEAK object *PyObject_GetAttrString(object *, const char *name);
WEAK object *PyUnicode_EncodeFSDefault(object *text);
WEAK char *PyBytes_AsString(object *bytes);

// A part of a loaded module.
struct segment {
    uintptr_t start, size;
    bool is_mpi4py;
};

// On entry, the segment's start is the address to look for.
static int find_segment(struct dl_phdr_info *module, size_t size, void *result) {
    (void)size;
    struct segment *segment = result;
    for (const ElfW(Phdr) *header = module->dlpi_phdr; header < module->dlpi_phdr + module->dlpi_phnum; header++) {
        uintptr_t start = module->dlpi_addr + header->p_vaddr;
        if (header->p_type != PT_LOAD || segment->start - start >= header->p_memsz) continue;
        *segment = (struct segment){start, header->p_memsz, strstr(module->dlpi_name, "/mpi4py/MPI.") != NULL};
        return 1;
    }
    return 0;
}

static struct segment segment_of(const void *address) {
    static __thread struct segment last;
    if ((uintptr_t)address - last.start >= last.size) {
        last = (struct segment){.start = (uintptr_t)address};
        dl_iterate_phdr(find_segment, &last);
    }
    return last;
}

// The modules of mpi4py, and those that import it.
static bool is_library(const char *file) {
    return strstr(file, "-packages/mpi4py/") || strncmp(file, "<frozen ", strlen("<frozen ")) == 0;
}

static object *encoded_attribute(object *code, const char *name) {
    object *text = PyObject_GetAttrString(code, name), *bytes = text ? PyUnicode_EncodeFSDefault(text) : NULL;
    Py_DecRef(text);
    return bytes;
}

// It is empty for a frame that is not the user's.
static const char *place_of(object *frame) {
    object *code = PyFrame_GetCode(frame);
    int line = PyFrame_GetLineNumber(frame);
    const char *place = simrun_known_place(code, line);
    if (place) {
        Py_DecRef(code);
        return place;
    }
    // The code is kept from now on, so that no other can get its address.
    object *file = encoded_attribute(code, "co_filename"), *function = encoded_attribute(code, "co_name");
    bool is_users = file && function && !is_library(PyBytes_AsString(file));
    place = simrun_add_place(code, line, is_users ? PyBytes_AsString(file) : NULL, line, is_users ? PyBytes_AsString(function) : NULL);
    Py_DecRef(file);
    Py_DecRef(function);
    return place;
}

static size_t walk_frames(const char **places, size_t room) {
    int state = PyGILState_Ensure(), collects = PyGC_Disable && PyGC_Disable(); // a finalizer might make a call
    object *type, *value, *traceback, *frame = PyEval_GetFrame();
    PyErr_Fetch(&type, &value, &traceback);
    size_t found = 0;
    Py_IncRef(frame);
    while (frame) {
        found += *(places[found] = place_of(frame)) != '\0';
        object *outer = found < room ? PyFrame_GetBack(frame) : NULL;
        Py_DecRef(frame);
        frame = outer;
    }
    PyErr_Restore(type, value, traceback);
    if (collects) PyGC_Enable();
    PyGILState_Release(state);
    return found;
}

static bool runs_python(void) { return Py_IsInitialized() && PyGILState_GetThisThreadState(); }

static bool is_only_thread(void) {
    void *thread = PyGILState_GetThisThreadState();
    return PyInterpreterState_ThreadHead(PyThreadState_GetInterpreter(thread)) == thread && !PyThreadState_Next(thread);
}

static __thread struct python_frames *current;

static size_t locate(const char **places, size_t room) {
    if (current && current->count) {
        size_t count = current->count < room ? current->count : room;
        memcpy(places, current->places, count * sizeof *places);
        return count;
    }
    return runs_python() && (is_only_thread() || PyGILState_Check()) ? walk_frames(places, room) : 0;
}

const void *enter_from_python(struct python_frames *frames, const void *return_address) {
    static bool has_locator;
    if (!PyFrame_GetBack) return return_address;
    if (!__atomic_load_n(&has_locator, __ATOMIC_ACQUIRE)) {
        simrun_set_locator(locate);
        __atomic_store_n(&has_locator, true, __ATOMIC_RELEASE);
    }
    frames->outer = current, frames->count = 0, current = frames;
    struct segment caller = segment_of(return_address);
    // An exit handler that ends with its call returns straight to the interpreter.
    bool is_interpreter = (uintptr_t)Py_IsInitialized - caller.start < caller.size;
    if (!Py_IsInitialized() && (caller.is_mpi4py || is_interpreter))
        frames->places[frames->count++] = "(as Python exits)";
    else if (!caller.is_mpi4py || !runs_python()) // other native code may hold locks of its own, and has frames of its own
        return return_address;
    else if (!is_only_thread())
        frames->count = walk_frames(frames->places, sizeof frames->places / sizeof *frames->places);
    return SIMRUN_ASK_LOCATOR;
}

void leave_to_python(const struct python_frames *frames) {
    if (PyFrame_GetBack) current = frames->outer;
}
