// The typed forms that the runtime has in C++.
#ifndef SIMRUN_HIP_OVERLOADS_H
#define SIMRUN_HIP_OVERLOADS_H

#include <type_traits>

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

#ifndef SIMRUN_CUDA
template <class T> [[gnu::noinline]] hipError_t hipHostMalloc(T **ptr, size_t bytes, unsigned flags = hipHostMallocDefault) {
    simrun_hip_called_from(__builtin_return_address(0));
    return hipHostMalloc((void **)ptr, bytes, flags);
}
#else
inline hipError_t hipEventCreate(hipEvent_t *event, unsigned flags) { return hipEventCreateWithFlags(event, flags); }

inline hipError_t hipGraphInstantiate(hipGraphExec_t *exec, hipGraph_t graph, hipGraphNode_t *, char *, size_t) {
    return hipGraphInstantiate(exec, graph);
}
#endif

template <class T> [[gnu::noinline]] hipError_t hipMallocFromPoolAsync(T **ptr, size_t bytes, hipMemPool_t pool, hipStream_t stream) {
    simrun_hip_called_from(__builtin_return_address(0));
    return hipMallocFromPoolAsync((void **)ptr, bytes, pool, stream);
}

template <class T> [[gnu::noinline]] hipError_t hipMallocHost(T **ptr, size_t bytes, unsigned = hipHostAllocDefault) {
    simrun_hip_called_from(__builtin_return_address(0));
    return hipMallocHost((void **)ptr, bytes);
}

template <class T> hipError_t hipHostGetDevicePointer(T **onDevice, void *onHost, unsigned flags) {
    return hipHostGetDevicePointer((void **)onDevice, onHost, flags);
}

template <class T> [[gnu::noinline]] hipError_t hipHostAlloc(T **ptr, size_t bytes, unsigned flags = hipHostAllocDefault) {
    simrun_hip_called_from(__builtin_return_address(0));
    return hipHostAlloc((void **)ptr, bytes, flags);
}

namespace simrun_hip {

template <size_t... Indices> struct Sequence {};

template <class... Parameters, size_t... Indices> void call_with(void (*kernel)(Parameters...), void **args, Sequence<Indices...>) {
    (void)args;
    kernel(*static_cast<typename std::remove_reference<Parameters>::type *>(args[Indices])...);
}

template <size_t Count, size_t... Indices> struct CountTo : CountTo<Count - 1, Count - 1, Indices...> {};
template <size_t... Indices> struct CountTo<0, Indices...> : Sequence<Indices...> {};

template <class... Parameters> void call_by_address(const void *kernel, void **args) {
    call_with((void (*)(Parameters...))kernel, args, CountTo<sizeof...(Parameters)>());
}

// The driver puts this around the name of a kernel that is cast to a void pointer. The name may be something else's there.
template <class T> constexpr T &&known(T &&other) { return static_cast<T &&>(other); }

template <class... Parameters> const void *address_of(void (*kernel)(Parameters...)) {
    simrun_hip_know_kernel((const void *)kernel, call_by_address<Parameters...>);
    return (const void *)kernel;
}

template <class... Parameters> auto known(void (*kernel)(Parameters...)) -> decltype(kernel) { return address_of(kernel), kernel; }

#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) || defined(HIP_API_PER_THREAD_DEFAULT_STREAM)
static const hipError_t per_thread_default __attribute__((unused)) = simrun_hip_per_thread_default();
#endif

} // namespace simrun_hip

template <class... Parameters>
[[gnu::noinline]] hipError_t hipLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void **args,
                                             size_t shared_bytes = 0, hipStream_t stream = nullptr) {
    return simrun_hip_launch_by_address(__builtin_return_address(0), SIMRUN_HIP_DIALECT, simrun_hip::address_of(kernel), grid, block,
                                        args, shared_bytes, stream);
}

template <class... Parameters>
[[gnu::noinline]] hipError_t hipLaunchCooperativeKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void **args,
                                                        size_t shared_bytes = 0, hipStream_t stream = nullptr) {
    return simrun_hip_launch_by_address(__builtin_return_address(0), SIMRUN_HIP_DIALECT | SIMRUN_HIP_COOPERATIVE,
                                        simrun_hip::address_of(kernel), grid, block, args, shared_bytes, stream);
}

template <class... Parameters> hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, void (*kernel)(Parameters...)) {
    return hipFuncGetAttributes(attributes, simrun_hip::address_of(kernel));
}

template <class... Parameters> hipError_t hipFuncSetAttribute(void (*kernel)(Parameters...), hipFuncAttribute attribute, int value) {
    return hipFuncSetAttribute((const void *)kernel, attribute, value);
}

template <class... Parameters> hipError_t hipFuncSetCacheConfig(void (*kernel)(Parameters...), hipFuncCache_t config) {
    return hipFuncSetCacheConfig((const void *)kernel, config);
}

template <class... Parameters>
hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, void (*kernel)(Parameters...), int threads,
                                                        size_t shared_bytes) {
    return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, simrun_hip::address_of(kernel), threads, shared_bytes);
}

template <class... Parameters>
hipError_t hipOccupancyMaxPotentialBlockSize(int *blocks, int *threads, void (*kernel)(Parameters...),
                                             size_t shared_bytes = 0, int limit = 0) {
    return hipOccupancyMaxPotentialBlockSize(blocks, threads, simrun_hip::address_of(kernel), shared_bytes, limit);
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
                                                           size_t offset = 0, hipMemcpyKind kind = hipMemcpyHostToDevice,
                                                           hipStream_t stream = 0) {
    if (!symbol.admits(offset, bytes, __builtin_return_address(0))) return simrun_hip_set_error(hipErrorInvalidValue);
    return hipMemcpyAsync(symbol.start + offset, src, bytes, kind, stream);
}

[[gnu::noinline]] inline hipError_t hipMemcpyFromSymbolAsync(void *dst, simrun_hip::Symbol symbol, size_t bytes,
                                                             size_t offset = 0, hipMemcpyKind kind = hipMemcpyDeviceToHost,
                                                             hipStream_t stream = 0) {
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
