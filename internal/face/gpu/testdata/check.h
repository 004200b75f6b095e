#include <cstdio>
#include <cstdlib>

#define CHECK(condition) \
    do { \
        if (!(condition)) { \
            std::printf("%s:%d: %s does not hold\n", __FILE__, __LINE__, #condition); \
            std::fflush(stdout); \
            std::_Exit(1); \
        } \
    } while (0)

#define OK(call) CHECK((call) == hipSuccess)

template <class T> T *managed(size_t count) {
    T *memory;
    OK(hipMallocManaged(&memory, count * sizeof(T)));
    OK(hipMemset(memory, 0, count * sizeof(T)));
    return memory;
}
