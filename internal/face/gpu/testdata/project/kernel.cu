// It includes nothing, as nvcc allows.
extern "C" int printf(const char *, ...);

__global__ void say() {
#if __CUDA_ARCH__ >= 700
    __nanosleep(1);
#else
    __syncwarp();
#endif
#if __CUDA_ARCH__ >= 900
    __nanosleep(1);
#endif
    if (__activemask() == 0xffffffff && threadIdx.x == 63) printf("ok\n");
}

__global__ void left_out() {
#if __CUDA_ARCH__ >= 700
    __syncwarp();
#endif
}

void greet(bool in_vain) { (in_vain ? left_out : say)<<<1, 64>>>(); }
