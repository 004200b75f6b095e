#ifndef SIMRUN_JAVA_FRAMES_H
#define SIMRUN_JAVA_FRAMES_H

#include <jni.h>

// Has findings give the line of the innermost Java frame outside package mpi.
__attribute__((visibility("hidden"))) void watch_frames(JavaVM *machine);

#endif
