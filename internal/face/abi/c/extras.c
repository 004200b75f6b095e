// What both libraries export that needs no translation, or that the standard ABI lacks.
#include <string.h>

#include "entry.h"

#define UNCHANGED(result, name, count) \
    EXPORTED result PMPI_##name(LIST_##count(word)) { \
        static result (*standard)(LIST_##count(word)); \
        if (!standard) standard = find_standard("PMPI_" #name); \
        return standard(ARGUMENTS_##count); \
    } \
    PUBLISH(name)
#define ARGUMENTS_0
#define ARGUMENTS_2 a, b

UNCHANGED(double, Wtime, 0)
UNCHANGED(double, Wtick, 0)
UNCHANGED(word, Aint_add, 2)
UNCHANGED(word, Aint_diff, 2)

// A status is the same integers in every language.
#define STATUS_CONVERSION(name) \
    EXPORTED int PMPI_##name(const void *from, void *to) { \
        if (!is_pointer((word)from) || !is_pointer((word)to)) return FOREIGN_ERR_ARG; \
        memmove(to, from, sizeof(struct foreign_status)); \
        return 0; \
    } \
    PUBLISH(name)

STATUS_CONVERSION(Status_c2f)
STATUS_CONVERSION(Status_f2c)
STATUS_CONVERSION(Status_c2f08)
STATUS_CONVERSION(Status_f082c)
STATUS_CONVERSION(Status_f2f08)
STATUS_CONVERSION(Status_f082f)

// The names that MPI 3 removed.
#define RENAMED(old, new, count) \
    int PMPI_##new(LIST_##count(word)); \
    EXPORTED int PMPI_##old(LIST_##count(word)) { \
        simrun_caller = __builtin_return_address(0); \
        return PMPI_##new(LIST_##count()); \
    } \
    PUBLISH(old)

RENAMED(Address, Get_address, 2)
RENAMED(Errhandler_create, Comm_create_errhandler, 2)
RENAMED(Errhandler_get, Comm_get_errhandler, 2)
RENAMED(Errhandler_set, Comm_set_errhandler, 2)
RENAMED(Type_hindexed, Type_create_hindexed, 5)
RENAMED(Type_hvector, Type_create_hvector, 5)
RENAMED(Type_struct, Type_create_struct, 5)

int PMPI_Type_get_extent(LIST_3(word));

#define BOUND(name, value) \
    EXPORTED int PMPI_##name(word datatype, word *result) { \
        word lower, extent; \
        simrun_caller = __builtin_return_address(0); \
        int code = PMPI_Type_get_extent(datatype, (word)&lower, (word)&extent); \
        if (code == 0) *result = value; \
        return code; \
    } \
    PUBLISH(name)

BOUND(Type_extent, extent)
BOUND(Type_lb, lower)
BOUND(Type_ub, lower + extent)
