// Each size of data and of communicator takes another way through the engine. The sums depend on the order of ranks.
// pes: 6
// expect: ok
#include "../check.h"

static int me, members, round_number;
static double *out, *in;

static double item(int from, long i) { return (from % 2 ? 1e16 : 1.0 + from) * (from % 4 == 3 ? -1 : 1) + (double)((i + round_number) % 1001); }

static double sum_up_to(int end, long i) {
    double sum = item(0, i);
    for (int from = 1; from < end; from++) sum += item(from, i);
    return sum;
}

#define EACH(count) for (long i = 0; i < (count); i++)

// Gives the buffer to send from.
static void *fill(long count, int in_place) {
    round_number++;
    EACH(count) out[i] = item(me, i), in[i] = in_place ? out[i] : -1;
    return in_place ? MPI_IN_PLACE : out;
}

static void reductions(MPI_Comm comm, int n, int root, int in_place) {
    MPI_Request request;
    MPI_Allreduce(fill(n, in_place), in, n, MPI_DOUBLE, MPI_SUM, comm);
    EACH(n) CHECK(in[i] == sum_up_to(members, i));
    MPI_Iallreduce(fill(n, in_place), in, n, MPI_DOUBLE, MPI_SUM, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EACH(n) CHECK(in[i] == sum_up_to(members, i));
    MPI_Reduce(fill(n, in_place && me == root), in, n, MPI_DOUBLE, MPI_SUM, root, comm);
    EACH(n) CHECK(me != root || in[i] == sum_up_to(members, i));
    MPI_Scan(fill(n, in_place), in, n, MPI_DOUBLE, MPI_SUM, comm);
    EACH(n) CHECK(in[i] == sum_up_to(me + 1, i));
    MPI_Exscan(fill(n, in_place), in, n, MPI_DOUBLE, MPI_SUM, comm);
    EACH(n) CHECK(me == 0 || in[i] == sum_up_to(me, i));
    int share = n / members;
    MPI_Reduce_scatter_block(fill(n, in_place), in, share, MPI_DOUBLE, MPI_SUM, comm);
    EACH(share) CHECK(in[i] == sum_up_to(members, me * share + i));
}

static void blocks(MPI_Comm comm, int n, int root, int in_place) {
    int counts[6], places[6], own = in_place && me == root;
    EACH(members) counts[i] = n, places[i] = (members - 1 - i) * n;
    fill(n, 0);
    MPI_Bcast(out, n, MPI_DOUBLE, root, comm);
    EACH(n) CHECK(out[i] == item(root, i));
    fill(members * n, 0);
    MPI_Scatterv(out, counts, places, MPI_DOUBLE, own ? MPI_IN_PLACE : in, n, MPI_DOUBLE, root, comm);
    EACH(n) CHECK(in[i] == (own ? -1 : item(root, places[me] + i)));
    void *sent = fill(members * n, own);
    MPI_Gather(own ? sent : out + me * n, n, MPI_DOUBLE, in, n, MPI_DOUBLE, root, comm);
    EACH(members * n) CHECK(me != root || in[i] == item(i / n, i));
    MPI_Alltoall(fill(members * n, in_place), n, MPI_DOUBLE, in, n, MPI_DOUBLE, comm);
    EACH(members * n) CHECK(in[i] == item(i / n, me * n + i % n));
}

int main(void) {
    enum { MOST = 600000 };
    static const int counts[] = {1, 3, 250, 300, 4100, 40001, MOST};
    start();
    out = malloc(MOST * sizeof *out), in = malloc(MOST * sizeof *in);
    for (members = 1; members <= size; members += members < 3 ? 1 : 3) {
        MPI_Comm comm;
        MPI_Comm_split(WORLD, rank < members ? 0 : MPI_UNDEFINED, 0, &comm);
        if (comm == MPI_COMM_NULL) continue;
        me = rank, round_number = 0;
        for (int k = 0; k < 7; k++) {
            for (int pass = 0; pass < (k < 3 ? 150 : k < 6 ? 4 : 2); pass++) {
                reductions(comm, counts[k], pass / 2 % members, pass % 2);
                if (k < 6) blocks(comm, counts[k], pass / 2 % members, pass % 2);
            }
        }
        MPI_Comm_free(&comm);
    }
    free(out), free(in);
    return finish();
}
