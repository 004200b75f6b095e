// pes: 2
// expect: ok
#define LARGE
#include "datatypes.c"
