// The C++ bindings that MPI 3 removed, from the library's own libmpicxx or libmpi_cxx.
#include <mpi.h>

#include <cstdio>

static void add(const void *in, void *inout, int length, const MPI::Datatype &type) {
    for (int i = 0; i < length && type == MPI::INT; i++) static_cast<int *>(inout)[i] += static_cast<const int *>(in)[i];
}

static void keep_larger(const void *in, void *inout, int, const MPI::Datatype &) {
    if (*static_cast<const int *>(in) > *static_cast<int *>(inout)) *static_cast<int *>(inout) = *static_cast<const int *>(in);
}

int main(int argc, char **argv) {
    MPI::Init(argc, argv);
    int mine = MPI::COMM_WORLD.Get_rank() + 2, result = 0, right = 0;
    for (int i = 0; i < 600; i++) { // more than there are relays
        MPI::Op op;
        op.Init(i % 2 ? add : keep_larger, true);
        MPI::COMM_WORLD.Allreduce(&mine, &result, 1, MPI::INT, op);
        op.Free();
        right += result == (i % 2 ? 5 : 3);
    }
    if (mine == 2 && right == 600) std::puts("ok");
    MPI::Finalize();
}
