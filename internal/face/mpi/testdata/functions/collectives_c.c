// pes: 3
// expect: ok
#define LARGE
#include "collectives.c"
