// The user's callbacks expect the foreign values. Operations and error handlers get no state pointer that
// could say which function is meant, so each distinct function gets a relay of its own.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "face.h"

enum { CALLBACK_WORDS = 6 };
typedef int callback(word, word, word, word, word, word);

// The relays are the process's code, so its ranks share them and their lock.
static struct relayed {
    callback *function;
    const struct change *changes;
    adapter *adapter;
    word state;
} relayed[MAX_CALLBACKS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

// A program may make any number of operations with a state each, so those are known by their handles, not by their relays.
struct adapted {
    word op, state;
    adapter *adapter;
    void (*release)(word state);
    struct adapted *next;
};

struct rank *this_rank(void) {
    static struct rank only;
    return &only;
}

static struct adapted *adaptation_of(word op) {
    struct adapted *adapted = this_rank()->adapted_operations;
    while (adapted && adapted->op != op) adapted = adapted->next;
    return adapted;
}

void adapt_operation(word op, adapter *adapter, word state, void (*release)(word state)) {
    pthread_mutex_lock(&lock);
    struct adapted *adapted = adaptation_of(op), old = adapted ? *adapted : (struct adapted){0};
    if (!adapted && adapter && (adapted = malloc(sizeof *adapted))) {
        *adapted = (struct adapted){.op = op, .next = this_rank()->adapted_operations};
        this_rank()->adapted_operations = adapted;
    }
    if (adapted) adapted->adapter = adapter, adapted->state = state, adapted->release = release;
    pthread_mutex_unlock(&lock);
    if (old.release) old.release(old.state);
}

__attribute__((noinline)) static int relay(word a, word b, word c, word d, word e, word f, int slot) {
    word given[CALLBACK_WORDS] = {a, b, c, d, e, f}, args[CALLBACK_WORDS] = {a, b, c, d, e, f}, values[CALLBACK_WORDS];
    struct foreign_status status;
    struct standard_status *standard_status = NULL;
    for (const struct change *change = relayed[slot].changes; change->form != END; change++) {
        int at = change->position;
        if (change->form == VALUE) {
            args[at] = change->kind->to_foreign(change->kind->standard_is_wide ? given[at] : (int)given[at]);
        } else if (change->form == VALUES) { // one input; on a little-endian machine, a word reads as an int too
            values[at] = change->kind->to_foreign(*(int *)given[at]);
            args[at] = (word)&values[at];
        } else if (change->form == STATUSES) {
            standard_status = (struct standard_status *)given[at];
            memset(&status, 0, sizeof status);
            status_to_foreign(standard_status, &status);
            args[at] = (word)&status;
        }
    }
    struct relayed target = relayed[slot];
    const struct adapted *adapted = target.changes == User_function ? adaptation_of(e) : NULL; // the standard face adds the handle
    if (adapted) target.adapter = adapted->adapter, target.state = adapted->state;
    int code = target.adapter ? target.adapter((word)target.function, target.state, args)
                              : target.function(args[0], args[1], args[2], args[3], args[4], args[5]);
    if (standard_status) *standard_status = status_to_standard(&status);
    return (int)errorcode_kind.to_standard(code);
}

// Applies a macro to 0x00 up to 0xff.
#define SIXTEEN(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) X(n##8) X(n##9) X(n##a) X(n##b) X(n##c) X(n##d) X(n##e) X(n##f)
#define EVERY_SLOT(X) \
    SIXTEEN(X, 0x0) SIXTEEN(X, 0x1) SIXTEEN(X, 0x2) SIXTEEN(X, 0x3) SIXTEEN(X, 0x4) SIXTEEN(X, 0x5) SIXTEEN(X, 0x6) SIXTEEN(X, 0x7) \
    SIXTEEN(X, 0x8) SIXTEEN(X, 0x9) SIXTEEN(X, 0xa) SIXTEEN(X, 0xb) SIXTEEN(X, 0xc) SIXTEEN(X, 0xd) SIXTEEN(X, 0xe) SIXTEEN(X, 0xf)

#define DEFINE_RELAY(slot) \
    static int relay_##slot(word a, word b, word c, word d, word e, word f) { return relay(a, b, c, d, e, f, slot); }
#define NAME_RELAY(slot) relay_##slot,

EVERY_SLOT(DEFINE_RELAY)
static callback *const relays[MAX_CALLBACKS] = {EVERY_SLOT(NAME_RELAY)};

word relay_for(word function, const struct change *changes, adapter *adapter, word state) {
    const struct relayed wanted = {(callback *)function, changes, adapter, state};
    pthread_mutex_lock(&lock);
    int slot = 0;
    while (slot < MAX_CALLBACKS && relayed[slot].function && memcmp(&relayed[slot], &wanted, sizeof wanted) != 0) slot++;
    if (slot < MAX_CALLBACKS && !relayed[slot].function) relayed[slot] = wanted;
    pthread_mutex_unlock(&lock);
    return slot < MAX_CALLBACKS ? (word)relays[slot] : 0;
}
