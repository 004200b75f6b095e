// pes: 3
// expect: ok
#define LARGE
#include "windows.c"
