// From a turn of nested loops to each operand's position. rust/cuda/src/loops.rs fills these structs.
#pragma once

#include "include/kernel.cuh"

// A number, with what it takes to divide by it with one multiplication (Granlund and Montgomery's method).
struct Divisor {
    u64 value;
    u32 multiplier;
    u32 shift;

    // For a dividend below 2^31.
    INLINE u32 divide_narrow(u32 dividend) const {
        return (__umulhi(dividend, multiplier) + dividend) >> shift;
    }

    INLINE u64 divide(u64 dividend) const {
        return dividend >> 31 == 0 ? divide_narrow(dividend) : dividend / value;
    }
};

constexpr int MOST_LOOPS = 32;

template <int OPERANDS>
struct Offsets {
    i64 of[OPERANDS];
};

// Loop 0 is the innermost.
template <int OPERANDS, int LEVELS = MOST_LOOPS>
struct Loops {
    struct Level {
        Divisor length;
        i64 strides[OPERANDS];
    };

    u64 count;
    u64 depth;
    Level levels[LEVELS];

    INLINE Offsets<OPERANDS> offsets(u64 turn) const {
        Offsets<OPERANDS> offsets = {};
#pragma unroll 1
        for (u32 level = 0; level < u32(depth); ++level) {
            u64 outer = level + 1 < u32(depth) ? levels[level].length.divide(turn) : 0;
            i64 index = turn - outer * levels[level].length.value;
#pragma unroll
            for (int operand = 0; operand < OPERANDS; ++operand) {
                offsets.of[operand] += index * levels[level].strides[operand];
            }
            turn = outer;
        }
        return offsets;
    }
};
