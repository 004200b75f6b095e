// Passes a huge count on the line that its argument gives. The comment there is what simrun must say.
#include <limits.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "check.h"

#define MISTAKE if (rank == 0 && atoi(argv[1]) == __LINE__)

// Returns a page of copies of a value, with nothing after it.
static void *page_of(const void *value, size_t size) {
    size_t page = (size_t)getpagesize();
    char *start = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(start + page, page, PROT_NONE);
    for (size_t at = 0; at < page; at += size) memcpy(start + at, value, size);
    return start;
}

#define PAGE_OF(type, value) ((type *)page_of(&(type){value}, sizeof(type)))

int main(int argc, char **argv) {
    MPI_Request *requests = PAGE_OF(MPI_Request, MPI_REQUEST_NULL), *garbage = PAGE_OF(MPI_Request, (MPI_Request)1);
    MPI_Datatype *types = PAGE_OF(MPI_Datatype, MPI_INT), type;
    MPI_Count *counts = PAGE_OF(MPI_Count, 1);
    MPI_Aint *offsets = PAGE_OF(MPI_Aint, 0);
    int *ones = PAGE_OF(int, 1), *zeros = PAGE_OF(int, 0), index, flag;
    MPI_Group group;
    MPI_Comm comm;
    CHECK(argc == 2);
    start();
    MPI_Comm_group(WORLD, &group);
    MISTAKE MPI_Waitall(INT_MAX, requests, MPI_STATUSES_IGNORE); // cannot be used
    MISTAKE MPI_Waitall(INT_MAX, garbage, MPI_STATUSES_IGNORE); // not a valid request
    MISTAKE MPI_Testany(INT_MAX, requests, &index, &flag, MPI_STATUS_IGNORE); // cannot be used
    MISTAKE MPI_Waitsome(INT_MAX, requests, &index, zeros, MPI_STATUSES_IGNORE); // cannot be used
    MISTAKE MPI_Startall(INT_MAX, garbage); // not a valid request
    MISTAKE MPI_Type_create_struct(INT_MAX, ones, offsets, types, &type); // cannot be used
    MISTAKE MPI_Type_create_struct_c(INT64_MAX, counts, counts, types, &type); // cannot be used
    MISTAKE MPI_Type_create_darray(1, 0, INT_MAX, ones, ones, ones, ones, MPI_ORDER_C, MPI_INT, &type); // cannot be used
    MISTAKE MPI_Dims_create(1, INT_MAX, zeros); // cannot be used
    MISTAKE MPI_Group_incl(group, INT_MAX, zeros, &group); // cannot be used
    MISTAKE MPI_Group_range_incl(group, INT_MAX, (int (*)[3])ones, &group); // cannot be used
    MISTAKE MPI_Group_range_incl(group, 1, (int[][3]){{0, INT_MAX, 1}}, &group); // is not in a group
    MISTAKE MPI_Cart_create(MPI_COMM_SELF, INT_MAX, ones, ones, 0, &comm); // cannot be used
    MISTAKE MPI_Graph_create(MPI_COMM_SELF, 1, (int[]){INT_MAX}, zeros, 0, &comm); // cannot be used
    MISTAKE MPI_Dist_graph_create(MPI_COMM_SELF, 1, zeros, (int[]){INT_MAX}, zeros, MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &comm); // cannot be used
    MISTAKE MPI_Comm_spawn_multiple(INT_MAX, PAGE_OF(char *, "true"), MPI_ARGVS_NULL, ones, PAGE_OF(MPI_Info, MPI_INFO_NULL), 0, MPI_COMM_SELF, &comm, MPI_ERRCODES_IGNORE); // cannot be used
    MISTAKE MPI_Reduce_local_c(ones, zeros, INT64_C(1) << 40, MPI_DOUBLE_INT, MPI_MAXLOC); // cannot be used
    MISTAKE MPI_Sendrecv_replace_c(ones, INT64_C(1) << 40, MPI_INT, 0, 0, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE); // cannot be used
    MISTAKE MPI_Sendrecv_replace_c(ones, INT64_C(1) << 55, MPI_INT, 0, 0, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE); // cannot be used
    MISTAKE MPI_Allreduce_c(ones, zeros, INT64_C(1) << 40, MPI_INT, MPI_SUM, MPI_COMM_SELF); // cannot be used
    MISTAKE MPI_Pack_external_c("external32", ones, INT64_C(1) << 40, MPI_INT, zeros, INT64_MAX, &(MPI_Count){0}); // cannot be used
    MPI_Group_free(&group);
    return finish();
}
