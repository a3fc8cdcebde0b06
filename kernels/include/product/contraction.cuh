// A sum of products over any axes: matrix products and all three passes of a convolution are such sums.
// rust/cuda/src/dense/contraction.rs fills these structs.
//
// An element of a factor lies at the sum of two places: that of its row or column, and that of its step in the sum.
// A place also has a code, whose bit fields are coordinates that may fall outside an image. Codes add as offsets do.
#pragma once

#include "include/loops.cuh"

constexpr u32 THREADS = 256;

// The operands of all the loops.
enum { LEFT, RIGHT, OUTPUT, ADDEND, CODE, ROLES };

// The lowest field of a code counts how many of its two places are past the end of their loops.
constexpr u32 PAST_THE_END = 1;

struct alignas(16) Place {
    i64 offset;
    u32 code;
};

struct Factor {
    const void* data;
    Place origin;
    // Each field of a code is biased by its top bit, its guard. So the guard is set if the coordinate is not negative,
    // and is clear once the length is taken off if the coordinate is below the length.
    u32 lengths;
    u32 guards;
    // Whether neighbouring threads read neighbouring steps, and not neighbouring rows or columns.
    u32 along_steps;
    // Whether they can read 16 bytes at a time.
    u32 vectors;

    // Whether the coordinates that have these guards are inside.
    INLINE bool holds(u32 code, u32 chosen) const {
        return (code & ~(code - lengths) & chosen) == chosen;
    }

    INLINE bool holds(u32 code) const {
        return holds(code, guards);
    }
};

// Where an element of the result goes, and where what is added to it lies.
struct alignas(16) Target {
    i64 output;
    i64 addend;

    INLINE Target operator+(Target other) const {
        return {output + other.output, addend + other.addend};
    }
};

// output = alpha * sum(left * right) + beta * addend.
struct Contraction {
    Factor factors[2];
    void* output;
    // Null if nothing is added.
    const void* addend;
    // Null, or the sums of each part of the steps, as [part, batch, row, column], for `finish` to add up.
    void* partial_sums;
    double alpha;
    double beta;
    u64 steps_per_part;
    Divisor parts;
    // Whether four columns from a multiple of four are an aligned vector of the output.
    u64 output_vectors;
    // The rows and the columns, and how many tiles cover each.
    Loops<ROLES, 4> sides[2];
    Divisor tiles[2];
    Loops<ROLES, 4> steps;
    Loops<ROLES, 12> batch;
    // For `direct`: the threads that share a sum, and how far apart they are. Both are powers of two.
    u32 sharers;
    u32 sharer_distance;
    Divisor side_lengths[2];
    // For `staged`: the pairs of slabs that shared memory holds.
    u32 stages;

    INLINE u64 outputs() const {
        return batch.count * sides[LEFT].count * sides[RIGHT].count;
    }
};

INLINE Place place_of(const Loops<ROLES, 4>& loops, u64 turn, u32 side) {
    if (turn >= loops.count) {
        return {0, PAST_THE_END};
    }
    Offsets<ROLES> offsets = loops.offsets(turn);
    return {side == LEFT ? offsets.of[LEFT] : offsets.of[RIGHT], u32(offsets.of[CODE])};
}

// A format says how elements are stored, and in what type they are summed.
template <typename T>
struct Native {
    using Stored = T;
    using Sum = T;

    static INLINE T widen(T value) {
        return value;
    }

    static INLINE T narrow(T value) {
        return value;
    }
};

struct Half {
    using Stored = u16;
    using Sum = float;

    static INLINE float widen(u16 bits) {
        return half_to_float(bits);
    }

    static INLINE u16 narrow(float value) {
        return float_to_half(value);
    }
};

struct Bfloat {
    using Stored = u16;
    using Sum = float;

    static INLINE float widen(u16 bits) {
        return bfloat_to_float(bits);
    }

    static INLINE u16 narrow(float value) {
        return float_to_bfloat(value);
    }
};

// What registers hold: elements of two bytes stay in pairs, so that nothing has to wait for a load to unpack it.
template <typename T>
struct WordOf {
    using Type = T;
};

template <>
struct WordOf<u16> {
    using Type = u32;
};

template <typename Format>
INLINE typename Format::Stored result_of(const Contraction& p, typename Format::Sum sum, i64 addend) {
    using Sum = typename Format::Sum;
    sum *= Sum(p.alpha);
    if (p.addend != nullptr) {
        sum += Sum(p.beta) * Format::widen(static_cast<const typename Format::Stored*>(p.addend)[addend]);
    }
    return Format::narrow(sum);
}
