// A predefined handle is the address of an object, which may have been copied into the executable. Any other
// handle is the standard ABI's, and lies far from those.
#include "abi/c/face.h"

enum { BUCKETS = 512, PREDEFINED_HANDLES = 1024 };

static struct predefined by_address[BUCKETS];
static const void *by_handle[PREDEFINED_HANDLES];

static struct predefined *bucket_of(const void *object) {
    size_t at = (uintptr_t)object * UINT64_C(0x9e3779b97f4a7c15) >> 55;
    while (by_address[at].object && by_address[at].object != object) at = (at + 1) % BUCKETS;
    return &by_address[at];
}

__attribute__((constructor(101))) static void index_objects(void) {
    for (const struct predefined *p = predefined_objects; p->object; p++) {
        *bucket_of(p->object) = *p;
        if (!by_handle[p->handle]) by_handle[p->handle] = p->object;
    }
}

long handle_of_object(long address) {
    const struct predefined *bucket = bucket_of((const void *)address);
    return bucket->object ? bucket->handle : address;
}

long object_of_handle(long handle) { return (unsigned long)handle < PREDEFINED_HANDLES && by_handle[handle] ? (long)by_handle[handle] : handle; }
