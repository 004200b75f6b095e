// Both ABIs have a source, a tag, an error, a size in bytes and a flag for a cancelled operation.
#include "face.h"

// MPICH has the size first, and the flag as the lowest bit of its high half. Open MPI ends with the flag and the size.
enum { FLAG_IS_IN_SIZE = FOREIGN_F_SOURCE != 0, FLAG = FLAG_IS_IN_SIZE ? 1 : 3, SIZE_LOW = FLAG_IS_IN_SIZE ? 0 : 4, SIZE_HIGH = SIZE_LOW + 1 };

struct standard_status status_to_standard(const struct foreign_status *status) {
    const int *words = status->words;
    return (struct standard_status){
        .source = (int)rank_kind.to_standard(words[FOREIGN_F_SOURCE]),
        .tag = (int)tag_kind.to_standard(words[FOREIGN_F_TAG]),
        .error_code = (int)errorcode_kind.to_standard(words[FOREIGN_F_ERROR]),
        .size_low = words[SIZE_LOW],
        .size_high = (unsigned)words[SIZE_HIGH] >> FLAG_IS_IN_SIZE,
        .cancelled = words[FLAG] & 1,
    };
}

void status_to_foreign(const struct standard_status *from, struct foreign_status *to) {
    int *words = to->words;
    if (from->source != UNTOUCHED) words[FOREIGN_F_SOURCE] = (int)rank_kind.to_foreign(from->source);
    if (from->tag != UNTOUCHED) words[FOREIGN_F_TAG] = (int)tag_kind.to_foreign(from->tag);
    if (from->error_code != UNTOUCHED) words[FOREIGN_F_ERROR] = (int)errorcode_kind.to_foreign(from->error_code);
    if ((int)from->size_high == UNTOUCHED) return;
    words[FLAG] = 0;
    words[SIZE_LOW] = from->size_low;
    words[SIZE_HIGH] = (int)(from->size_high << FLAG_IS_IN_SIZE);
    words[FLAG] |= from->cancelled != 0;
}
