/* Extensions to OpenSHMEM. The standard asks for this header even where there are none. */
#include "shmem.h"
