/* Where older programs look for the extensions to OpenSHMEM. */
#include "../shmemx.h"
