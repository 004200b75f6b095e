#include <hip/hip_runtime.h>

#define LAUNCH_ONE(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)

namespace library {

template <class T, int Factor = 1> __global__ void store(T *to, T value) { *to = Factor * value; }

template <class T> void store_twice(T *to, T value) {
    store<T, 2>
        <<<dim3(1),
           dim3(1), 0, 0>>>(to, value);
}

} // namespace library
