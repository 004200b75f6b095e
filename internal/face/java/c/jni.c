// The native methods of mpi.Native. Java lays out the arguments, so one method makes every MPI call.
#include <dlfcn.h>
#include <jni.h>
#include <stdlib.h>
#include <string.h>

#include "core.h"
#include "frames.h"

#define METHOD(result, name, ...) JNIEXPORT result JNICALL Java_mpi_Native_##name(JNIEnv *env __attribute__((unused)), jclass class __attribute__((unused)), __VA_ARGS__)

static JavaVM *machine;
static void *standard_face;
static jclass native_class;
static jmethodID reduce_method;

// Callbacks come on the thread that is in an MPI call.
static JNIEnv *this_thread(void) {
    void *env = NULL;
    (*machine)->GetEnv(machine, &env, JNI_VERSION_1_8);
    return env;
}

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {
    (void)reserved;
    machine = vm;
    JNIEnv *env = this_thread();
    native_class = (*env)->NewGlobalRef(env, (*env)->FindClass(env, "mpi/Native"));
    reduce_method = (*env)->GetStaticMethodID(env, native_class, "reduce", "(JJJIJ)V");
    standard_face = dlopen("libmpi_abi.so.1", RTLD_NOW);
    watch_frames(vm);
    return JNI_VERSION_1_8;
}

METHOD(jlong, find, jstring name) {
    const char *text = (*env)->GetStringUTFChars(env, name, NULL);
    void *function = text ? dlsym(standard_face, text) : NULL;
    (*env)->ReleaseStringUTFChars(env, name, text);
    return (jlong)function;
}

// Every argument is an integer or a pointer, and a function ignores those that it does not have.
METHOD(jint, call, jlong function, jlong arguments) {
    typedef int any_function(jlong, jlong, jlong, jlong, jlong, jlong, jlong, jlong, jlong, jlong, jlong, jlong, jlong);
    const jlong *a = (const jlong *)arguments;
    simrun_caller = SIMRUN_ASK_LOCATOR, place_of_call = NULL;
    int code = ((any_function *)function)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12]);
    simrun_caller = NULL, place_of_call = NULL;
    return code;
}

METHOD(jdouble, callClock, jlong function) { return ((double (*)(void))function)(); }

METHOD(jlong, allocate, jlong bytes) { return (jlong)malloc((size_t)bytes); }

METHOD(void, release, jlong address) { free((void *)address); }

METHOD(jlong, addressOf, jobject buffer) { return (jlong)(*env)->GetDirectBufferAddress(env, buffer); }

METHOD(jobject, wrap, jlong address, jint bytes) { return (*env)->NewDirectByteBuffer(env, (void *)address, bytes); }

// An array is held only while it is copied: holding it through a call that waits would stop the collector.
METHOD(void, copy, jarray array, jlong offset, jlong address, jlong bytes, jboolean into_array) {
    char *elements = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    if (!elements) return;
    if (into_array) memcpy(elements + offset, (void *)address, (size_t)bytes);
    else memcpy((void *)address, elements + offset, (size_t)bytes);
    (*env)->ReleasePrimitiveArrayCritical(env, array, elements, into_array ? 0 : JNI_ABORT);
}

// An attribute's value is a global reference.

METHOD(jlong, retain, jobject value) { return (jlong)(*env)->NewGlobalRef(env, value); }

METHOD(jobject, retained, jlong reference) { return (*env)->NewLocalRef(env, (jobject)reference); }

METHOD(void, forget, jlong reference) { (*env)->DeleteGlobalRef(env, (jobject)reference); }

static int copy_attribute(void *object, int keyval, void *state, jobject value, jobject *copy, int *flag) {
    (void)object, (void)keyval, (void)state;
    JNIEnv *env = this_thread();
    *copy = (*env)->NewGlobalRef(env, value), *flag = 1;
    return 0;
}

static int delete_attribute(void *object, int keyval, jobject value, void *state) {
    (void)object, (void)keyval, (void)state;
    JNIEnv *env = this_thread();
    (*env)->DeleteGlobalRef(env, value);
    return 0;
}

// The last argument is simrun's own addition to a user's function: the handle that the operation had.
static void reduce(void *in, void *inout, int *count, jlong *datatype, jlong operation) {
    JNIEnv *env = this_thread();
    (*env)->CallStaticVoidMethod(env, native_class, reduce_method, operation, (jlong)in, (jlong)inout, *count, *datatype);
    if ((*env)->ExceptionCheck(env)) (*env)->ExceptionDescribe(env); // Java catches all but the lack of stack to do so
}

// In the order of mpi.Native's constants.
METHOD(jlong, callback, jint which) { return (jlong[]){(jlong)copy_attribute, (jlong)delete_attribute, (jlong)reduce}[which]; }
