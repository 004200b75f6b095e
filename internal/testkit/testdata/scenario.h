// For programs that testkit.Scenarios runs.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank, fixed;

#define SCENARIO(name) \
    if (strcmp(argv[1], #name) == 0) fixed = argc > 2, name()

#define REQUIRE(condition) \
    if (!(condition)) printf("rank %d, line %d: %s\n", rank, __LINE__, #condition), exit(3)

// Keeps a load from being optimized away.
static volatile long sink;
