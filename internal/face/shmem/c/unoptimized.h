// The functions only pass their arguments on, and optimizing so many would hold up a user's first build.
#ifndef __clang__
#pragma GCC optimize("O0")
#endif
