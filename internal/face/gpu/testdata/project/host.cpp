#include <cuda_runtime_api.h>

void greet(bool in_vain);

int main(int argc, char **) {
    greet(argc > 1);
    return cudaDeviceSynchronize();
}
