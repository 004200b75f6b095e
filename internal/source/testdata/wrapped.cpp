// Each scenario makes its mistake behind other functions.
#include <mpi.h>

#include <algorithm>
#include <cstring>
#include <thread>
#include <vector>

namespace halo {
template <class T> struct Exchange {
    T value{};
    __attribute__((always_inline)) void send(MPI_Datatype type) { MPI_Send(&value, 1, type, 1, 0, MPI_COMM_WORLD); } // send
    __attribute__((noinline)) void receive(int from) { MPI_Recv(&value, 1, MPI_INT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); } // receive
};
}

namespace {
__attribute__((noinline)) void descend(int depth, int from) {
    if (depth == 0) return halo::Exchange<int>().receive(from); // bottom
    descend(depth - 1, from);                                   // recursion
    asm volatile("");
}
}

extern "C" void library_swap(int count);

int main(int argc, char **argv) {
    int rank, provided;
    auto is = [&](const char *name) { return std::strcmp(argv[1], name) == 0; };
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    halo::Exchange<int> exchange;
    if (is("deadlock")) {
        if (rank == 0)
            exchange.receive(1); // left
        else
            exchange.receive(0); // right
    }
    if (is("recursion")) descend(30 + argc, 1 - rank); // top
    if (is("thread")) std::thread([&] { exchange.receive(1 - rank); }).join(); // thread
    if (is("header")) {
        std::vector<int> peers(argc, 1 - rank);
        std::for_each(peers.begin(), peers.end(), [&](int peer) { exchange.receive(peer); }); // each
    }
    for (int round = 0; is("mismatch") && round < 3; round++) {
        if (rank == 0) {
            exchange.send(MPI_INT);
            exchange.send(MPI_FLOAT); // first send
            exchange.send(MPI_FLOAT); // second send
        } else {
            exchange.receive(0);
            exchange.receive(0); // first receive
            exchange.receive(0); // second receive
        }
    }
    if (is("library")) library_swap(1); // swap
    if (is("large")) library_swap(1 << 16);
    MPI_Finalize();
}
