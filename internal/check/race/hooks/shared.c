/* What orders ranks through memory that they share. Another rank may act on it at once, so Go hears of it at once. */
#include "race.h"

void order_ranks(unsigned kind, const volatile void *address, size_t size, bool fences) {
    uintptr_t start = (uintptr_t)address;
    unsigned how = (fences ? SHARED_FENCES : 0) | (this_rank()->several_threads ? 0 : SHARED_ALONE);
    if (kind == EVENT_FENCE) this_rank()->link.flags_left = this_rank()->link.flag_allowance;
    log_now((struct event){.kind = kind, .subject = how, .start = start, .end = start + size});
}

bool log_flag_store(uintptr_t address, size_t size, uintptr_t pc) {
    struct rank *r = this_rank();
    uintptr_t *filler = &r->fillers[pc % FILLERS];
    if (size > sizeof(uint64_t) || !is_shared(address) || *filler == pc) return false;
    if (--r->link.flags_left <= 0) *filler = pc, r->link.flags_left = r->link.flag_allowance;
    log_now((struct event){.kind = EVENT_FLAG_STORE, .subject = with_callers(pc), .start = address, .end = address + size});
    return true;
}
