// The macros that functions.c is written in.
#ifndef SIMRUN_MPICH_ENTRY_H
#define SIMRUN_MPICH_ENTRY_H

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

// Gives a function its MPI_ name, which a profiling library may take over.
#define PUBLISH(name) extern __typeof__(PMPI_##name) MPI_##name __attribute__((weak, alias("PMPI_" #name)));

#define ENTRY(name, count, repair, ...) \
    int PMPI_##name(LIST_##count(word)) { \
        static const struct change changes[] = {__VA_ARGS__}; \
        static struct function function = {"PMPI_" #name, repair, changes, NULL}; \
        return call_standard(&function, __builtin_return_address(0), (const word[MAX_WORDS]){LIST_##count()}); \
    } \
    PUBLISH(name)

#define CALLBACK(name, ...) static const struct change name[] = {__VA_ARGS__};

// A handle is its own integer. Only a file's is wider.
#define CONVERSION(name) \
    word PMPI_##name(int handle) { return handle; } \
    PUBLISH(name)
#define CONVERSIONS(object) CONVERSION(object##_toint) CONVERSION(object##_fromint) CONVERSION(object##_c2f) CONVERSION(object##_f2c)

#define MISSING(name) \
    int name(void) { return (int)errorcode_kind.to_mpich(call_missing(#name, __builtin_return_address(0))); }

#endif
