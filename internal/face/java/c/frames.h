#ifndef SIMRUN_JAVA_FRAMES_H
#define SIMRUN_JAVA_FRAMES_H

#include <jni.h>

// Has findings give the line of the innermost Java frame outside package mpi.
__attribute__((visibility("hidden"))) void watch_frames(JavaVM *machine);

// One call may need its place several times. Each call clears this when it begins and when it ends.
__attribute__((visibility("hidden"))) extern __thread const char *place_of_call;

#endif
