// Each rank has its own objects, streams and exceptions in flight.
// pes: 4
// expect: ok
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <unistd.h>

#include "check.h"

static int rank;
static std::map<std::string, int> counts{{"made", 1}};
static thread_local std::string name = "unnamed";

static struct Last {
    ~Last() {
        if (rank == 0) std::cout << "ok" << std::endl;
    }
} last;

struct MeetsWhileUnwinding {
    ~MeetsWhileUnwinding() {
        meet();
        CHECK(std::uncaught_exceptions() == 1);
    }
};

static int &once() {
    static int value = rank;
    return value;
}

static void throw_error(MPI_Comm *, int *, ...) { throw std::runtime_error(std::to_string(rank)); }

int main() {
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    CHECK(name == "unnamed" && counts.size() == 1);
    counts[name = std::to_string(rank)] = once();
    std::cout.precision(rank + 1);
    environ[0][0] = char('a' + rank);
    meet();
    CHECK(environ[0][0] == 'a' + rank);
    CHECK(counts.size() == 2 && name == std::to_string(rank) && once() == rank && std::cout.precision() == rank + 1);

    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(throw_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Errhandler_free(&handler);
    std::string caught;
    try {
        try {
            MeetsWhileUnwinding guard;
            MPI_Send(&rank, 1, MPI_INT, 99, 0, MPI_COMM_WORLD);
        } catch (const std::exception &) {
            meet();
            throw;
        }
    } catch (const std::runtime_error &error) {
        caught = error.what();
    }
    CHECK(caught == name);
    return MPI_Finalize();
}
