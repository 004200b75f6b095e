// How rocSHMEM's headers make a call: every argument and the result is a word.
#ifndef SIMRUN_HIP_WORDS_H
#define SIMRUN_HIP_WORDS_H

#include <hip/simrun/kernel_abi.h>

namespace simrun_hip {

template <class T> uint64_t to_word(T value) {
    uint64_t word = 0;
    __builtin_memcpy(&word, &value, sizeof value);
    return word;
}

template <class T> T from_word(uint64_t word) {
    T value;
    __builtin_memcpy(&value, &word, sizeof value);
    return value;
}

} // namespace simrun_hip

// The function must stay a call, since its return address is the user's line.
#define SIMRUN_HIP_ENTRY __attribute__((noinline)) inline
#define SIMRUN_HIP_CALL(function, scope, ...) \
    const uint64_t words[] = {(uint64_t)__func__, __VA_ARGS__}; \
    const uint64_t result = simrun_hip_call(function, SIMRUN_HIP_##scope, __builtin_return_address(0), words)

#endif
