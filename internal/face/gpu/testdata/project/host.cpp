#include <cuda_runtime_api.h>

void greet();

int main() {
    greet();
    return cudaDeviceSynchronize();
}
