// Texture objects of one and two dimensions. They are a way to read memory, so the runtime need not know of them.
#ifndef SIMRUN_HIP_TEXTURES_H
#define SIMRUN_HIP_TEXTURES_H

#include <type_traits>

enum hipChannelFormatKind { hipChannelFormatKindSigned, hipChannelFormatKindUnsigned, hipChannelFormatKindFloat };
enum hipResourceType { hipResourceTypeArray, hipResourceTypeLinear = 2, hipResourceTypePitch2D };
enum hipTextureAddressMode { hipAddressModeWrap, hipAddressModeClamp, hipAddressModeMirror, hipAddressModeBorder };
enum hipTextureFilterMode { hipFilterModePoint, hipFilterModeLinear };
enum hipTextureReadMode { hipReadModeElementType, hipReadModeNormalizedFloat };

#define hipArrayDefault 0x0

struct hipChannelFormatDesc {
    int x, y, z, w; // bits
    hipChannelFormatKind f;
};

typedef struct hipArray {
    void *devPtr;
    hipChannelFormatDesc desc;
    size_t width, height, pitchInBytes;
} *hipArray_t;

struct hipResourceDesc {
    hipResourceType resType;
    union {
        struct {
            hipArray_t array;
        } array;
        struct {
            void *devPtr;
            hipChannelFormatDesc desc;
            size_t sizeInBytes;
        } linear;
        hipArray pitch2D;
    } res;
};

struct hipTextureDesc {
    hipTextureAddressMode addressMode[3];
    hipTextureFilterMode filterMode;
    hipTextureReadMode readMode;
    float borderColor[4];
    int normalizedCoords;
};

namespace simrun_hip {

inline size_t bytes_of(const hipChannelFormatDesc &format) { return (format.x + format.y + format.z + format.w) / 8; }

template <class T, class = void> struct Channels {
    using Type = T;
};

template <class T> struct Channels<T, decltype(void(T::x))> {
    using Type = decltype(T::x);
};

struct Texture {
    hipArray memory;
    hipTextureDesc how;

    // Gives -1 for the border.
    long place(long i, long size, int axis) const {
        hipTextureAddressMode mode = how.addressMode[axis];
        if (mode == hipAddressModeBorder) return i < 0 || i >= size ? -1 : i;
        if (mode == hipAddressModeClamp || !how.normalizedCoords) return i < 0 ? 0 : i >= size ? size - 1 : i;
        long period = mode == hipAddressModeWrap ? size : 2 * size;
        i = (i % period + period) % period;
        return i < size ? i : period - 1 - i;
    }

    double channel(long x, long y, int number) const {
        if (x < 0 || y < 0) return how.borderColor[number];
        const int bits = memory.desc.x;
        const char *at = (const char *)memory.devPtr + y * memory.pitchInBytes + x * bytes_of(memory.desc) + number * bits / 8;
        if (memory.desc.f == hipChannelFormatKindFloat) return *(const float *)at;
        const bool is_signed = memory.desc.f == hipChannelFormatKindSigned;
        int64_t value = 0;
        memcpy(&value, at, bits / 8);
        if (is_signed && value >> (bits - 1)) value -= int64_t(1) << bits;
        return how.readMode == hipReadModeElementType ? value : fmax(-1, value / double((int64_t(1) << (bits - is_signed)) - 1));
    }

    double sample(float x, float y, int number, bool flat) const {
        const long width = memory.width, height = memory.height;
        if (how.normalizedCoords) x *= width, y *= height;
        auto at = [&](float i, float j) { return channel(place(long(floorf(i)), width, 0), flat ? 0 : place(long(floorf(j)), height, 1), number); };
        if (how.filterMode == hipFilterModePoint) return at(x, y);
        x -= 0.5f, y -= 0.5f;
        const double right = rint((x - floorf(x)) * 256) / 256, down = rint((y - floorf(y)) * 256) / 256; // hardware keeps 8 bits
        return (1 - down) * ((1 - right) * at(x, y) + right * at(x + 1, y)) + down * ((1 - right) * at(x, y + 1) + right * at(x + 1, y + 1));
    }

    template <class T, class Read> static T gather(Read read) {
        typename Channels<T>::Type channels[sizeof(T) / sizeof(typename Channels<T>::Type)];
        for (size_t i = 0; i < sizeof channels / sizeof *channels; i++) channels[i] = read(int(i));
        T value;
        memcpy((void *)&value, channels, sizeof value);
        return value;
    }
};

} // namespace simrun_hip

#ifdef SIMRUN_CUDA
typedef unsigned long long hipTextureObject_t;
#else
typedef simrun_hip::Texture *hipTextureObject_t;
#endif

inline hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind) { return {x, y, z, w, kind}; }

template <class T> hipChannelFormatDesc hipCreateChannelDesc() {
    using Channel = typename simrun_hip::Channels<T>::Type;
    const int bits = 8 * sizeof(Channel), count = sizeof(T) / sizeof(Channel);
    return {bits, bits * (count > 1), bits * (count > 2), bits * (count > 3),
            std::is_floating_point<Channel>::value ? hipChannelFormatKindFloat
            : std::is_signed<Channel>::value       ? hipChannelFormatKindSigned
                                                   : hipChannelFormatKindUnsigned};
}

inline hipError_t hipMallocArray(hipArray_t *array, const hipChannelFormatDesc *format, size_t width, size_t height = 0, unsigned = 0) {
    if (!array || !format) return simrun_hip_set_error(hipErrorInvalidValue);
    hipArray made = {nullptr, *format, width, height ? height : 1, width * simrun_hip::bytes_of(*format)};
    hipError_t result = hipMalloc(&made.devPtr, made.pitchInBytes * made.height);
    *array = result == hipSuccess ? new hipArray(made) : nullptr;
    return result;
}

inline hipError_t hipFreeArray(hipArray_t array) {
    hipError_t result = hipFree(array ? array->devPtr : nullptr);
    delete array;
    return result;
}

inline hipError_t hipMemcpy2DToArray(hipArray_t array, size_t x_bytes, size_t y, const void *source, size_t pitch, size_t width,
                                     size_t height, hipMemcpyKind kind) {
    if (!array) return simrun_hip_set_error(hipErrorInvalidValue);
    return hipMemcpy2D((char *)array->devPtr + y * array->pitchInBytes + x_bytes, array->pitchInBytes, source, pitch, width, height, kind);
}

inline hipError_t hipMemcpy2DFromArray(void *target, size_t pitch, const hipArray *array, size_t x_bytes, size_t y, size_t width,
                                       size_t height, hipMemcpyKind kind) {
    if (!array) return simrun_hip_set_error(hipErrorInvalidValue);
    return hipMemcpy2D(target, pitch, (char *)array->devPtr + y * array->pitchInBytes + x_bytes, array->pitchInBytes, width, height, kind);
}

// An array's rows have no gaps, so these run on from one into the next.
inline hipError_t hipMemcpyToArray(hipArray_t array, size_t x_bytes, size_t y, const void *source, size_t bytes, hipMemcpyKind kind) {
    if (!array) return simrun_hip_set_error(hipErrorInvalidValue);
    return hipMemcpy((char *)array->devPtr + y * array->pitchInBytes + x_bytes, source, bytes, kind);
}

inline hipError_t hipMemcpyFromArray(void *target, const hipArray *array, size_t x_bytes, size_t y, size_t bytes, hipMemcpyKind kind) {
    if (!array) return simrun_hip_set_error(hipErrorInvalidValue);
    return hipMemcpy(target, (char *)array->devPtr + y * array->pitchInBytes + x_bytes, bytes, kind);
}

inline hipError_t hipCreateTextureObject(hipTextureObject_t *texture, const hipResourceDesc *resource, const hipTextureDesc *how,
                                         decltype(nullptr)) {
    if (!texture || !resource || !how || (resource->resType == hipResourceTypeArray && !resource->res.array.array))
        return simrun_hip_set_error(hipErrorInvalidValue);
    hipArray memory = resource->resType == hipResourceTypeArray ? *resource->res.array.array : resource->res.pitch2D;
    const int bits = memory.desc.x;
    if (bits != 32 && (memory.desc.f == hipChannelFormatKindFloat || (bits != 8 && bits != 16))) return simrun_hip_set_error(hipErrorNotSupported);
    if (resource->resType == hipResourceTypeLinear) memory.width = resource->res.linear.sizeInBytes / simrun_hip::bytes_of(memory.desc), memory.height = 1;
    simrun_hip::Texture *made = nullptr;
    hipError_t result = hipMallocManaged((void **)&made, sizeof *made, hipMemAttachGlobal);
    if (result == hipSuccess) *made = {memory, *how};
    *texture = (hipTextureObject_t)made;
    return result;
}

inline hipError_t hipDestroyTextureObject(hipTextureObject_t texture) { return hipFree((void *)texture); }

template <class T> T tex1Dfetch(hipTextureObject_t texture, int x) {
    const auto &t = *(simrun_hip::Texture *)texture;
    return t.gather<T>([&](int number) { return size_t(x) < t.memory.width ? t.channel(x, 0, number) : 0; });
}

template <class T> T tex1D(hipTextureObject_t texture, float x) {
    const auto &t = *(simrun_hip::Texture *)texture;
    return t.gather<T>([&](int number) { return t.sample(x, 0, number, true); });
}

template <class T> T tex2D(hipTextureObject_t texture, float x, float y) {
    const auto &t = *(simrun_hip::Texture *)texture;
    return t.gather<T>([&](int number) { return t.sample(x, y, number, false); });
}

#endif
