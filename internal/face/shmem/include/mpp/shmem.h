/* Where older programs look for the OpenSHMEM header. */
#include "../shmem.h"
