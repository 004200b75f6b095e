// Finds the Python line of a call from mpi4py. That needs the interpreter's lock, so it is done before
// the call: in the middle, another thread may hold that lock while it waits for the rank.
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
WEAK int PyGILState_Ensure(void);
WEAK void PyGILState_Release(int state);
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
    object *name = PyObject_GetAttrString(code, "co_filename"), *bytes = name ? PyUnicode_EncodeFSDefault(name) : NULL;
    const char *file = bytes ? PyBytes_AsString(bytes) : NULL;
    place = simrun_add_place(code, line, file && !is_library(file) ? file : NULL, line);
    Py_DecRef(name);
    Py_DecRef(bytes);
    return place;
}

static const char *innermost_place(void) {
    const char *place = "";
    object *frame = PyEval_GetFrame();
    Py_IncRef(frame);
    while (frame) {
        place = place_of(frame);
        object *outer = *place ? NULL : PyFrame_GetBack(frame);
        Py_DecRef(frame);
        frame = outer;
    }
    return place;
}

const char *python_place(const void *return_address) {
    if (!PyFrame_GetBack) return NULL;
    struct segment caller = segment_of(return_address);
    // An exit handler that ends with its call returns straight to the interpreter.
    bool is_interpreter = (uintptr_t)Py_IsInitialized - caller.start < caller.size;
    if (!Py_IsInitialized()) return caller.is_mpi4py || is_interpreter ? "(as Python exits)" : NULL;
    // Other native code may hold locks of its own, and has source lines of its own.
    if (!caller.is_mpi4py || !PyGILState_GetThisThreadState()) return NULL;
    int state = PyGILState_Ensure();
    object *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    const char *place = innermost_place();
    PyErr_Restore(type, value, traceback);
    PyGILState_Release(state);
    return place;
}
