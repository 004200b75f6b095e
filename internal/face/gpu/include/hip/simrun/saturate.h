// How a GPU converts to an integer: what is out of range gives the nearest one, and what is no number gives 0.
#ifndef SIMRUN_HIP_SATURATE_H
#define SIMRUN_HIP_SATURATE_H

#include <limits>

namespace simrun_hip {

template <class To> To saturate(double x) {
    using Limits = std::numeric_limits<To>;
    return x != x ? 0 : x <= double(Limits::min()) ? Limits::min() : x >= double(Limits::max()) ? Limits::max() : To(x);
}

} // namespace simrun_hip

#endif
