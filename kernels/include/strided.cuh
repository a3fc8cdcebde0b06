// An operand of a fused kernel. Its offsets fit 32 bits, which halves the work of finding an element.
// rust/cuda/src/dense/strided.rs fills it.
#pragma once

#include "include/loops.cuh"

template <int AXES>
struct Strided {
    // Null for an operand that is left out.
    void* data;
    i32 strides[AXES];

    INLINE bool is_given() const {
        return data != nullptr;
    }

    template <typename T>
    INLINE T& at(const i32 (&index)[AXES]) const {
        i32 offset = 0;
#pragma unroll
        for (int axis = 0; axis < AXES; ++axis) {
            offset += index[axis] * strides[axis];
        }
        return static_cast<T*>(data)[offset];
    }
};

// Returns the remainder of `turn`, which is below 2^31, and leaves the quotient in it.
INLINE i32 split(u32& turn, const Divisor& length) {
    u32 whole = turn;
    turn = length.divide_narrow(whole);
    return whole - turn * u32(length.value);
}
