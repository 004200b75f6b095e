// The calls that take the program's data. They take its address as a char *, since cgo would search the whole Go object behind
// a void * for pointers, and they give their results by value, since Go would allocate whatever they wrote to.
#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

// A buffer's type is an integer, whatever the library's handles are, so that cgo does not search a buffer either.
struct buffer {
    char *base;
    int count;
    uintptr_t type;
};

struct started {
    int code;
    MPI_Request request; // unless the call was blocking
};

struct outcome {
    int code, found, source, tag, cancelled;
    MPI_Count bytes;
};

// A roll call is a maximum over all of the launcher's processes, each of which exits or stays.
enum { ROLL_EXITS, ROLL_STAYS, ROLL_VALUES, ROLL_LENGTH = ROLL_VALUES + 4 };

// These are in process.c.
extern MPI_Comm everybody; // for roll calls
int start_library(void);   // gives the level of threads
void handle_exit_calls(void);
void set_between_jobs(bool between);
void hold_preemption(bool held);
bool loaded_another_library(void);

#define TYPE(b) ((MPI_Datatype)(b).type)
#define DATA(b) (b).base, (b).count, TYPE(b)

// RETURN_FROM returns from the blocking form of a call, or from the one that makes a request.
#define RETURN_FROM(now, later, ...)                                         \
    do {                                                                     \
        struct started s = {0};                                              \
        s.code = blocking ? now(__VA_ARGS__) : later(__VA_ARGS__, &s.request); \
        return s;                                                            \
    } while (0)

static inline uintptr_t number_of(MPI_Datatype type) { return (uintptr_t)type; }
static inline MPI_Datatype type_of(uintptr_t number) { return (MPI_Datatype)number; }

static inline struct outcome outcome_of(int code, int found, MPI_Status *status) {
    struct outcome o = {.code = code, .found = found};
    if (code == MPI_SUCCESS && found) {
        o.source = status->MPI_SOURCE;
        o.tag = status->MPI_TAG;
        MPI_Get_elements_x(status, MPI_BYTE, &o.bytes);
    }
    return o;
}

static inline struct started send_message(struct buffer b, int dest, int tag, MPI_Comm comm, bool synchronous, bool blocking) {
    if (synchronous) RETURN_FROM(MPI_Ssend, MPI_Issend, DATA(b), dest, tag, comm);
    RETURN_FROM(MPI_Send, MPI_Isend, DATA(b), dest, tag, comm);
}

static inline struct outcome receive(struct buffer b, int source, int tag, MPI_Comm comm) {
    MPI_Status status;
    return outcome_of(MPI_Recv(DATA(b), source, tag, comm, &status), true, &status);
}

static inline struct started start_receive(struct buffer b, int source, int tag, MPI_Comm comm) {
    struct started s;
    s.code = MPI_Irecv(DATA(b), source, tag, comm, &s.request);
    return s;
}

static inline struct started start_matched(struct buffer b, MPI_Message message) {
    struct started s;
    s.code = MPI_Imrecv(DATA(b), &message, &s.request);
    return s;
}

static inline struct outcome send_and_receive(struct buffer out, int dest, struct buffer in, int source, int tag, MPI_Comm comm, bool replace) {
    MPI_Status status;
    int code = replace ? MPI_Sendrecv_replace(DATA(in), dest, tag, source, tag, comm, &status)
                       : MPI_Sendrecv(DATA(out), dest, tag, DATA(in), source, tag, comm, &status);
    return outcome_of(code, true, &status);
}

static inline struct outcome probe(int source, int tag, MPI_Comm comm, bool blocking) {
    MPI_Status status;
    int found = true;
    int code = blocking ? MPI_Probe(source, tag, comm, &status) : MPI_Iprobe(source, tag, comm, &found, &status);
    return outcome_of(code, found, &status);
}

static inline struct outcome match(int source, int tag, MPI_Comm comm, MPI_Message *message) {
    MPI_Status status;
    return outcome_of(MPI_Mprobe(source, tag, comm, message, &status), true, &status);
}

static inline struct outcome complete(MPI_Request request, bool blocking) {
    MPI_Status status = {0};
    int found = true;
    int code = blocking ? MPI_Wait(&request, &status) : MPI_Test(&request, &found, &status);
    struct outcome o = outcome_of(code, found, &status);
    if (code == MPI_SUCCESS && found) MPI_Test_cancelled(&status, &o.cancelled);
    return o;
}

enum collective {
    BARRIER, BCAST, GATHER, SCATTER, ALLGATHER, ALLTOALL, REDUCE, ALLREDUCE, SCAN, EXSCAN, REDUCE_SCATTER, NEIGHBOR_ALLGATHER, NEIGHBOR_ALLTOALL,
    GATHERV, SCATTERV, ALLGATHERV, ALLTOALLV, NEIGHBOR_ALLTOALLV
};

static inline struct started collective(enum collective kind, struct buffer out, struct buffer in, bool in_place, MPI_Op op, int root, MPI_Comm comm, bool blocking) {
    if (in_place) *(kind == SCATTER ? &in.base : &out.base) = MPI_IN_PLACE;
    switch (kind) {
    case BARRIER: RETURN_FROM(MPI_Barrier, MPI_Ibarrier, comm);
    case BCAST: RETURN_FROM(MPI_Bcast, MPI_Ibcast, DATA(in), root, comm);
    case GATHER: RETURN_FROM(MPI_Gather, MPI_Igather, DATA(out), DATA(in), root, comm);
    case SCATTER: RETURN_FROM(MPI_Scatter, MPI_Iscatter, DATA(out), DATA(in), root, comm);
    case ALLGATHER: RETURN_FROM(MPI_Allgather, MPI_Iallgather, DATA(out), DATA(in), comm);
    case ALLTOALL: RETURN_FROM(MPI_Alltoall, MPI_Ialltoall, DATA(out), DATA(in), comm);
    case REDUCE: RETURN_FROM(MPI_Reduce, MPI_Ireduce, out.base, DATA(in), op, root, comm);
    case ALLREDUCE: RETURN_FROM(MPI_Allreduce, MPI_Iallreduce, out.base, DATA(in), op, comm);
    case SCAN: RETURN_FROM(MPI_Scan, MPI_Iscan, out.base, DATA(in), op, comm);
    case EXSCAN: RETURN_FROM(MPI_Exscan, MPI_Iexscan, out.base, DATA(in), op, comm);
    case REDUCE_SCATTER: RETURN_FROM(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, out.base, DATA(in), op, comm);
    case NEIGHBOR_ALLGATHER: RETURN_FROM(MPI_Neighbor_allgather, MPI_Ineighbor_allgather, DATA(out), DATA(in), comm);
    case NEIGHBOR_ALLTOALL: RETURN_FROM(MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall, DATA(out), DATA(in), comm);
    default: return (struct started){.code = MPI_ERR_INTERN};
    }
}

static inline int allreduce_basic(char *send, char *recv, int count, uintptr_t type, MPI_Op op, MPI_Comm comm) {
    return MPI_Allreduce(send == recv ? MPI_IN_PLACE : send, recv, count, type_of(type), op, comm);
}

// The layout of a side of varying blocks is its count of them: first their lengths, then their displacements.
#define BLOCKS(b, layout) (b).base, layout, layout + (b).count, TYPE(b)

static inline int varying(enum collective kind, struct buffer out, int *sent, struct buffer in, int *received, int root, MPI_Comm comm) {
    switch (kind) {
    case GATHERV: return MPI_Gatherv(DATA(out), BLOCKS(in, received), root, comm);
    case SCATTERV: return MPI_Scatterv(BLOCKS(out, sent), DATA(in), root, comm);
    case ALLGATHERV: return MPI_Allgatherv(DATA(out), BLOCKS(in, received), comm);
    case ALLTOALLV: return MPI_Alltoallv(BLOCKS(out, sent), BLOCKS(in, received), comm);
    case NEIGHBOR_ALLTOALLV: return MPI_Neighbor_alltoallv(BLOCKS(out, sent), BLOCKS(in, received), comm);
    default: return MPI_ERR_INTERN;
    }
}

static inline int create_window(char *base, MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, MPI_Win *win) {
    return MPI_Win_create(base, size, unit, info, comm, win);
}

static inline int attach(MPI_Win win, char *base, MPI_Aint size) { return MPI_Win_attach(win, base, size); }
static inline int detach(MPI_Win win, char *base) { return MPI_Win_detach(win, base); }

enum transfer { PUT, GET, ACCUMULATE, GET_ACCUMULATE, COMPARE_AND_SWAP };

struct operation {
    enum transfer kind;
    struct buffer origin, result, target; // the last without a base
    char *compare;
    int rank;
    MPI_Aint displacement;
};

static inline int move_basic(bool put, char *base, int count, uintptr_t type, int rank, MPI_Aint displacement, MPI_Win win) {
    return put ? MPI_Put(base, count, type_of(type), rank, displacement, count, type_of(type), win)
               : MPI_Get(base, count, type_of(type), rank, displacement, count, type_of(type), win);
}

static inline int flush(int rank, bool local, MPI_Win win) { return local ? MPI_Win_flush_local(rank, win) : MPI_Win_flush(rank, win); }

#define TARGET(o) (o).rank, (o).displacement, (o).target.count, TYPE((o).target)

static inline struct started transfer(struct operation o, MPI_Op op, MPI_Win win, bool requested) {
    bool blocking = !requested;
    switch (o.kind) {
    case PUT: RETURN_FROM(MPI_Put, MPI_Rput, DATA(o.origin), TARGET(o), win);
    case GET: RETURN_FROM(MPI_Get, MPI_Rget, DATA(o.result), TARGET(o), win);
    case ACCUMULATE: RETURN_FROM(MPI_Accumulate, MPI_Raccumulate, DATA(o.origin), TARGET(o), op, win);
    case GET_ACCUMULATE:
        if (requested || o.target.count != 1) RETURN_FROM(MPI_Get_accumulate, MPI_Rget_accumulate, DATA(o.origin), DATA(o.result), TARGET(o), op, win);
        return (struct started){.code = MPI_Fetch_and_op(o.origin.base, o.result.base, TYPE(o.target), o.rank, o.displacement, op, win)};
    default:
        return (struct started){.code = MPI_Compare_and_swap(o.origin.base, o.compare, o.result.base, TYPE(o.target), o.rank, o.displacement, win)};
    }
}
