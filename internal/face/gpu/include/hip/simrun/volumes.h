// Pitched memory of three dimensions, which the runtime sees as planes.
#ifndef SIMRUN_HIP_VOLUMES_H
#define SIMRUN_HIP_VOLUMES_H

struct hipPitchedPtr {
    void *ptr;
    size_t pitch, xsize, ysize;
};

struct hipExtent {
    size_t width, height, depth;
};

struct hipPos {
    size_t x, y, z;
};

struct hipMemcpy3DParms {
    hipPos srcPos;
    hipPitchedPtr srcPtr;
    hipPos dstPos;
    hipPitchedPtr dstPtr;
    hipExtent extent;
    hipMemcpyKind kind;
};

inline hipPitchedPtr make_hipPitchedPtr(void *ptr, size_t pitch, size_t xsize, size_t ysize) { return {ptr, pitch, xsize, ysize}; }
inline hipExtent make_hipExtent(size_t width, size_t height, size_t depth) { return {width, height, depth}; }
inline hipPos make_hipPos(size_t x, size_t y, size_t z) { return {x, y, z}; }

namespace simrun_hip {

inline char *plane_of(const hipPitchedPtr &memory, hipPos at, size_t z) {
    return (char *)memory.ptr + ((at.z + z) * memory.ysize + at.y) * memory.pitch + at.x;
}

// Each call is made in the name of pc.
template <class Call> hipError_t each_plane(hipExtent extent, const void *pc, Call call) {
    hipError_t result = hipSuccess;
    for (size_t z = 0; z < extent.depth && result == hipSuccess; z++) {
        simrun_hip_called_from(pc);
        result = call(z);
    }
    return result;
}

template <class Copy, class... Stream> hipError_t copy_planes(const hipMemcpy3DParms *p, const void *pc, Copy copy, Stream... stream) {
    if (!p) return simrun_hip_set_error(hipErrorInvalidValue);
    return each_plane(p->extent, pc, [&](size_t z) {
        return copy(plane_of(p->dstPtr, p->dstPos, z), p->dstPtr.pitch, plane_of(p->srcPtr, p->srcPos, z), p->srcPtr.pitch, p->extent.width,
                    p->extent.height, p->kind, stream...);
    });
}

template <class Fill, class... Stream>
hipError_t fill_planes(hipPitchedPtr memory, int value, hipExtent extent, const void *pc, Fill fill, Stream... stream) {
    return each_plane(extent, pc, [&](size_t z) { return fill(plane_of(memory, {}, z), memory.pitch, value, extent.width, extent.height, stream...); });
}

} // namespace simrun_hip

[[gnu::noinline]] inline hipError_t hipMalloc3D(hipPitchedPtr *memory, hipExtent extent) {
    size_t rows;
    if (!memory || __builtin_mul_overflow(extent.height, extent.depth, &rows)) return simrun_hip_set_error(hipErrorInvalidValue);
    *memory = {nullptr, 0, extent.width, extent.height};
    simrun_hip_called_from(__builtin_return_address(0));
    return hipMallocPitch(&memory->ptr, &memory->pitch, extent.width, rows);
}

[[gnu::noinline]] inline hipError_t hipMemcpy3D(const hipMemcpy3DParms *copy) {
    return simrun_hip::copy_planes(copy, __builtin_return_address(0), hipMemcpy2D);
}

[[gnu::noinline]] inline hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms *copy, hipStream_t stream = 0) {
    return simrun_hip::copy_planes(copy, __builtin_return_address(0), hipMemcpy2DAsync, stream);
}

[[gnu::noinline]] inline hipError_t hipMemset3D(hipPitchedPtr memory, int value, hipExtent extent) {
    return simrun_hip::fill_planes(memory, value, extent, __builtin_return_address(0), hipMemset2D);
}

[[gnu::noinline]] inline hipError_t hipMemset3DAsync(hipPitchedPtr memory, int value, hipExtent extent, hipStream_t stream = 0) {
    return simrun_hip::fill_planes(memory, value, extent, __builtin_return_address(0), hipMemset2DAsync, stream);
}

#endif
