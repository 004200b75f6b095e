// As mpi.c, with C++'s containers.
#include <mpi.h>

#include <array>
#include <complex>
#include <map>
#include <memory>
#include <string>
#include <vector>

static int rank, n;
static bool wrong;

static void receive() {
    int room[64];
    MPI_Recv(room, 64, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

template <class T> void share(T *data, int count, MPI_Datatype type) { MPI_Bcast(data, count, type, 0, MPI_COMM_WORLD); }

struct Base { virtual ~Base() = default; int step = 0; };

struct Mesh : Base {
    std::vector<size_t> offsets = std::vector<size_t>(n);
    double time = 0;
    __attribute__((noinline)) void exchange() {
        MPI_Bcast(offsets.data(), n, wrong ? MPI_INT : MPI_UNSIGNED_LONG, 0, MPI_COMM_WORLD); // <- type_of_vector
        step++;
    }
};

static void type_of_vector() { std::make_unique<Mesh>()->exchange(); }

static void bounds_of_vector() {
    std::vector<float> mine(1), all(wrong ? 1 : 2);
    MPI_Allgather(mine.data(), 1, MPI_FLOAT, all.data(), 1, MPI_FLOAT, MPI_COMM_WORLD); // <- bounds_of_vector
}

static void lifetime_growth() {
    std::vector<int> counts;
    MPI_Request requests[2];
    counts.reserve(wrong ? 1 : 2);
    for (MPI_Request &request : requests) {
        counts.push_back(n);                                                           // <- lifetime_growth
        MPI_Isend(&counts.back(), 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request); // <- lifetime_growth
    }
    receive(), receive();
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void lifetime_delete() {
    int *values = new int[n]();
    MPI_Request request;
    MPI_Isend(values, n, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request); // <- lifetime_delete
    receive();
    if (!wrong) MPI_Wait(&request, MPI_STATUS_IGNORE);
    delete[] values; // <- lifetime_delete
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

struct Pending {
    int value = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    ~Pending() { MPI_Wait(&request, MPI_STATUS_IGNORE); }
};

static Pending start() {
    Pending pending;
    MPI_Isend(&pending.value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &pending.request);
    return pending;
}

static void likes() {
    const Pending &built_in_place = start();
    receive();
    (void)built_in_place;
    try {
        Pending unwound = start();
        receive();
        throw 1;
    } catch (int) {
    }
    std::unique_ptr<Base> derived = std::make_unique<Mesh>();
    share(&static_cast<Mesh &>(*derived).time, 1, MPI_DOUBLE);
    std::vector<std::complex<double>> waves(n);
    std::vector<std::array<float, 3>> points(n);
    std::vector<char> bytes(8 * n);
    std::map<int, double> table{{1, 2.0}};
    std::string brief = "brief";
    auto counted = std::make_shared<long>();
    share(waves.data(), 2 * n, MPI_DOUBLE), share(points.data(), 3 * n, MPI_FLOAT), share(bytes.data(), n, MPI_DOUBLE);
    share(&table[1], 1, MPI_DOUBLE), share(&brief[0], 5, MPI_CHAR), share(counted.get(), 1, MPI_LONG);
}

static double *stale;

// The checker cannot look into a map, so the only pointer that it sees is one whose block has been freed.
__attribute__((noinline)) static void like_a_stale_pointer() {
    std::map<int, std::vector<float>> lists;
    lists[0].clear();
    share(stale = new double[n](), n, MPI_DOUBLE);
    delete[] stale;
    lists[0].resize(2 * n);
    share(lists[0].data(), n, MPI_FLOAT);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    n = 6 + argc, wrong = argc == 2;
#define RUN(name) if (argc == 1 || std::string(argv[1]) == #name) name()
    RUN(type_of_vector);
    RUN(bounds_of_vector);
    RUN(lifetime_growth);
    RUN(lifetime_delete);
    RUN(likes);
    RUN(like_a_stale_pointer);
    return MPI_Finalize();
}
