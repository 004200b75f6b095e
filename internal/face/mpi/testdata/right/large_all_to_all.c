// Blocks of every size and shape in one call, from a buffer that is overwritten as soon as the call returns.
// pes: 4
// expect: ok
#include "../check.h"

enum { RANKS = 4, ROOM = 2400000 };

static int length(int from, int to, int round) { return (int[]){0, 3, 5000, ROOM / 2, ROOM / 2}[(from * 3 + to + round) % 5]; }

static int item(int from, int to, int round, int i) { return from + RANKS * (to + RANKS * (round + i)); }

int main(void) {
    start();
    int *out = malloc(RANKS * ROOM * sizeof *out), *in = malloc(RANKS * ROOM * sizeof *in);
    MPI_Datatype every_other;
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &every_other);
    MPI_Type_commit(&every_other);
    for (int round = 0; round < 5; round++) {
        int sent[RANKS], received[RANKS], places[RANKS], out_step[RANKS], in_step[RANKS];
        MPI_Datatype out_types[RANKS], in_types[RANKS];
        for (int peer = 0; peer < RANKS; peer++) {
            sent[peer] = length(rank, peer, round), received[peer] = length(peer, rank, round), places[peer] = peer * ROOM * (int)sizeof(int);
            out_step[peer] = 1 + ((peer + round) % 4 == 0), in_step[peer] = 1 + ((peer + round) % 3 == 0);
            out_types[peer] = out_step[peer] == 1 ? MPI_INT : every_other, in_types[peer] = in_step[peer] == 1 ? MPI_INT : every_other;
            for (int i = 0; i < sent[peer]; i++) out[peer * ROOM + i * out_step[peer]] = item(rank, peer, round, i);
        }
        MPI_Alltoallw(out, sent, places, out_types, in, received, places, in_types, WORLD);
        memset(out, -1, RANKS * ROOM * sizeof *out);
        for (int peer = 0; peer < RANKS; peer++) {
            for (int i = 0; i < received[peer]; i++) CHECK(in[peer * ROOM + i * in_step[peer]] == item(peer, rank, round, i));
        }
    }
    MPI_Type_free(&every_other);
    free(out), free(in);
    return finish();
}
