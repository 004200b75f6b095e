// The typed forms that the runtime has in C++.
#ifndef SIMRUN_HIP_OVERLOADS_H
#define SIMRUN_HIP_OVERLOADS_H

template <class T> [[gnu::noinline]] hipError_t hipMalloc(T **ptr, size_t bytes) {
    simrun_hip_called_from(__builtin_return_address(0));
    return hipMalloc((void **)ptr, bytes);
}

template <class T> [[gnu::noinline]] hipError_t hipMallocAsync(T **ptr, size_t bytes, hipStream_t stream) {
    simrun_hip_called_from(__builtin_return_address(0));
    return hipMallocAsync((void **)ptr, bytes, stream);
}

template <class T> [[gnu::noinline]] hipError_t hipMallocPitch(T **ptr, size_t *pitch, size_t width, size_t height) {
    simrun_hip_called_from(__builtin_return_address(0));
    return hipMallocPitch((void **)ptr, pitch, width, height);
}

template <class T> [[gnu::noinline]] hipError_t hipMallocManaged(T **ptr, size_t bytes, unsigned flags = hipMemAttachGlobal) {
    simrun_hip_called_from(__builtin_return_address(0));
    return hipMallocManaged((void **)ptr, bytes, flags);
}

template <class T> [[gnu::noinline]] hipError_t hipHostMalloc(T **ptr, size_t bytes, unsigned flags = hipHostMallocDefault) {
    simrun_hip_called_from(__builtin_return_address(0));
    return hipHostMalloc((void **)ptr, bytes, flags);
}

template <class T> [[gnu::noinline]] hipError_t hipHostAlloc(T **ptr, size_t bytes, unsigned flags = hipHostMallocDefault) {
    simrun_hip_called_from(__builtin_return_address(0));
    return hipHostAlloc((void **)ptr, bytes, flags);
}

template <class... Parameters>
hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, void (*kernel)(Parameters...), int threads,
                                                        size_t shared_bytes) {
    return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, threads, shared_bytes);
}

template <class... Parameters>
hipError_t hipOccupancyMaxPotentialBlockSize(int *blocks, int *threads, void (*kernel)(Parameters...),
                                             size_t shared_bytes = 0, int limit = 0) {
    return hipOccupancyMaxPotentialBlockSize(blocks, threads, (const void *)kernel, shared_bytes, limit);
}

namespace simrun_hip {

// A __device__ or __constant__ variable, named by itself or by its address.
struct Symbol {
    char *start;
    size_t bytes;

    template <class T> Symbol(T &variable) : start((char *)__builtin_addressof(variable)), bytes(sizeof variable) {}
    template <class T> Symbol(T *&&address) : start((char *)address), bytes(SIZE_MAX) {}

    // Whether a copy stays within the variable. If so, the next call is made in the name of pc.
    bool admits(size_t offset, size_t count, const void *pc) const {
        if (offset > bytes || count > bytes - offset) return false;
        simrun_hip_called_from(pc);
        return true;
    }
};

} // namespace simrun_hip

[[gnu::noinline]] inline hipError_t hipMemcpyToSymbol(simrun_hip::Symbol symbol, const void *src, size_t bytes,
                                                      size_t offset = 0, hipMemcpyKind kind = hipMemcpyHostToDevice) {
    if (!symbol.admits(offset, bytes, __builtin_return_address(0))) return simrun_hip_set_error(hipErrorInvalidValue);
    return hipMemcpy(symbol.start + offset, src, bytes, kind);
}

[[gnu::noinline]] inline hipError_t hipMemcpyFromSymbol(void *dst, simrun_hip::Symbol symbol, size_t bytes,
                                                        size_t offset = 0, hipMemcpyKind kind = hipMemcpyDeviceToHost) {
    if (!symbol.admits(offset, bytes, __builtin_return_address(0))) return simrun_hip_set_error(hipErrorInvalidValue);
    return hipMemcpy(dst, symbol.start + offset, bytes, kind);
}

[[gnu::noinline]] inline hipError_t hipMemcpyToSymbolAsync(simrun_hip::Symbol symbol, const void *src, size_t bytes,
                                                           size_t offset, hipMemcpyKind kind, hipStream_t stream = 0) {
    if (!symbol.admits(offset, bytes, __builtin_return_address(0))) return simrun_hip_set_error(hipErrorInvalidValue);
    return hipMemcpyAsync(symbol.start + offset, src, bytes, kind, stream);
}

[[gnu::noinline]] inline hipError_t hipMemcpyFromSymbolAsync(void *dst, simrun_hip::Symbol symbol, size_t bytes,
                                                             size_t offset, hipMemcpyKind kind, hipStream_t stream = 0) {
    if (!symbol.admits(offset, bytes, __builtin_return_address(0))) return simrun_hip_set_error(hipErrorInvalidValue);
    return hipMemcpyAsync(dst, symbol.start + offset, bytes, kind, stream);
}

template <class T> hipError_t hipGetSymbolAddress(T **address, simrun_hip::Symbol symbol) {
    *address = (T *)symbol.start;
    return hipSuccess;
}

template <class T> hipError_t hipGetSymbolSize(size_t *bytes, T &symbol) {
    *bytes = sizeof symbol;
    return hipSuccess;
}

#endif
