// The macros that functions.c is written in.
#ifndef SIMRUN_ABI_ENTRY_H
#define SIMRUN_ABI_ENTRY_H

#include "face.h"

// A change names only the fields that its form uses.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

// LIST_3(word) is "word a, word b, word c", and LIST_3() is "a, b, c".
#define LIST_0(type) NOTHING_##type
#define NOTHING_word void
#define NOTHING_ 0
#define LIST_1(type) type a
#define LIST_2(type) LIST_1(type), type b
#define LIST_3(type) LIST_2(type), type c
#define LIST_4(type) LIST_3(type), type d
#define LIST_5(type) LIST_4(type), type e
#define LIST_6(type) LIST_5(type), type f
#define LIST_7(type) LIST_6(type), type g
#define LIST_8(type) LIST_7(type), type h
#define LIST_9(type) LIST_8(type), type i
#define LIST_10(type) LIST_9(type), type j
#define LIST_11(type) LIST_10(type), type k
#define LIST_12(type) LIST_11(type), type l
#define LIST_13(type) LIST_12(type), type m

// Gives a function another name, which a profiling library may take over.
#define ALIAS(name, function) EXPORTED extern __typeof__(function) name __attribute__((weak, alias(#function)));
#define PUBLISH(name) ALIAS(MPI_##name, PMPI_##name)
#define ALSO_AS_MPIX(name) ALIAS(MPIX_##name, PMPI_##name) ALIAS(PMPIX_##name, PMPI_##name)

#define ENTRY(name, count, repair, ...) \
    EXPORTED int PMPI_##name(LIST_##count(word)) { \
        static const struct change changes[] = {__VA_ARGS__}; \
        static struct function function = {"PMPI_" #name, repair, changes, NULL}; \
        return call_standard(&function, __builtin_return_address(0), (const word[MAX_WORDS]){LIST_##count()}); \
    } \
    PUBLISH(name)

#define CALLBACK(name, ...) __attribute__((visibility("hidden"))) const struct change name[] = {__VA_ARGS__};

#define CONVERSIONS(object, kind) \
    EXPORTED int PMPI_##object##_c2f(word handle) { return (int)kind.to_fortran(to_standard(&kind, handle)); } \
    EXPORTED word PMPI_##object##_f2c(int handle) { return kind.to_foreign(kind.from_fortran(handle)); } \
    PUBLISH(object##_c2f) ALIAS(PMPI_##object##_toint, PMPI_##object##_c2f) ALIAS(MPI_##object##_toint, PMPI_##object##_c2f) \
    PUBLISH(object##_f2c) ALIAS(PMPI_##object##_fromint, PMPI_##object##_f2c) ALIAS(MPI_##object##_fromint, PMPI_##object##_f2c)

#define MISSING(name) \
    int P##name(void) { return (int)errorcode_kind.to_foreign(call_missing(#name, SIMRUN_CALLER)); } \
    ALIAS(name, P##name)

// No buffer can be in the memory of a real GPU.
#define NO_GPU_SUPPORT(name) \
    int PMPIX_Query_##name##_support(void) { return 0; } \
    ALIAS(MPIX_Query_##name##_support, PMPIX_Query_##name##_support)

// The predefined callbacks of attributes. They heed no handle, so they suit every kind of object.
#define COPY_ATTRIBUTE(name, keeps) \
    int name(word object, int keyval, void *state, void *value, void **copy, int *flag) { \
        (void)object, (void)keyval, (void)state; \
        if ((*flag = keeps)) *copy = value; \
        return 0; \
    }

#endif
