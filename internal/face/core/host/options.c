// getopt for each rank. The C library hides where it is among the arguments, so a rank's earlier calls are made again first.
#include "host.h"

#include <getopt.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef int parser(int argc, char *const *argv, const char *letters, const struct option *names, int *index);

// The calls since the rank last began afresh, with the arguments as each found them.
static __thread struct call {
    struct call *next;
    parser *parse;
    int argc, optind;
    char **argv, *letters;
    struct option *names; // which set no flag
} *calls;

static struct option *without_flags(const struct option *names) {
    size_t count = 0;
    while (names && names[count].name) count++;
    struct option *copy = names ? calloc(count + 1, sizeof *copy) : NULL;
    for (size_t i = 0; i < count; i++) copy[i] = (struct option){strdup(names[i].name), names[i].has_arg, NULL, names[i].val};
    return copy;
}

static void repeat(const struct call *call) {
    if (!call) return;
    repeat(call->next);
    char *argv[call->argc + 1];
    optind = call->next ? call->optind : 0;
    call->parse(call->argc, memcpy(argv, call->argv, sizeof argv), call->letters, call->names, NULL);
}

static int take_turn(parser *parse, int argc, char *const *argv, const char *letters, const struct option *names, int *index) {
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    int *next = &OWN_VARIABLE(optind);
    if (*next == 0) calls = NULL;
    struct call *call = malloc(sizeof *call);
    char **found = memcpy(calloc((size_t)argc + 1, sizeof *argv), argv, (size_t)argc * sizeof *argv);
    *call = (struct call){calls, parse, argc, *next, found, strdup(letters), without_flags(names)};

    pthread_mutex_lock(&turn);
    opterr = 0;
    if (!calls) optind = 0, parse(1, argv, letters, names, NULL);
    repeat(calls);
    optind = *next, opterr = OWN_VARIABLE(opterr);
    int result = parse(argc, argv, letters, names, index);
    *next = optind, OWN_VARIABLE(optarg) = optarg, OWN_VARIABLE(optopt) = optopt;
    pthread_mutex_unlock(&turn);
    calls = call;
    return result;
}

static int parse_letters(int argc, char *const *argv, const char *letters, const struct option *names, int *index) {
    (void)names, (void)index;
    return getopt(argc, argv, letters);
}

int simrun_own_getopt(int argc, char *const *argv, const char *letters) { return take_turn(parse_letters, argc, argv, letters, NULL, NULL); }

int simrun_own_getopt_long(int argc, char *const *argv, const char *letters, const struct option *names, int *index) {
    return take_turn(getopt_long, argc, argv, letters, names, index);
}
