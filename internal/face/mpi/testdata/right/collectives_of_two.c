// Ranks that have a core each read while the others still write.
// pes: 2
// expect: ok
#include "collectives_of_every_size.c"
