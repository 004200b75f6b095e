// pes: 3
// expect: ok
#define LARGE
#include "files.c"
