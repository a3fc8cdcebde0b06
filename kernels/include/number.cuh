// The four compute types: float, double, i64 and u64. They behave as they do on the CPU: integer arithmetic wraps,
// and floats become integers by saturating truncation.
#pragma once

#include "include/kernel.cuh"

template <typename T>
constexpr bool IS_FLOAT = T(0.5) != T(0);

template <typename T>
constexpr bool IS_SIGNED = T(-1) < T(0);

constexpr u64 SIGN_BIT = 1ull << 63;

INLINE double infinity() {
    return __longlong_as_double(0x7ff0000000000000);
}

INLINE double not_a_number() {
    return __longlong_as_double(0x7ff8000000000000);
}

template <typename T>
INLINE T highest() {
    if constexpr (IS_FLOAT<T>) {
        return infinity();
    } else {
        return ~0ull >> (64 - 8 * sizeof(T) + IS_SIGNED<T>);
    }
}

template <typename T>
INLINE T lowest() {
    if constexpr (IS_FLOAT<T>) {
        return -infinity();
    } else {
        return ~highest<T>();
    }
}

// Rust's `as`.
template <typename To, typename From>
INLINE To convert(From x) {
    if constexpr (IS_FLOAT<From> && !IS_FLOAT<To>) {
        if (x >= From(highest<To>())) {
            return highest<To>();
        }
        return x > From(lowest<To>()) ? To(x) : x != x ? 0 : lowest<To>();
    } else {
        return To(x);
    }
}

template <typename T>
INLINE bool is_negative(T x) {
    if constexpr (IS_SIGNED<T>) {
        return x < 0;
    } else {
        return false;
    }
}

template <typename T>
INLINE T plus(T x, T y) {
    if constexpr (IS_FLOAT<T>) {
        return x + y;
    } else {
        return u64(x) + u64(y);
    }
}

template <typename T>
INLINE T minus(T x, T y) {
    if constexpr (IS_FLOAT<T>) {
        return x - y;
    } else {
        return u64(x) - u64(y);
    }
}

template <typename T>
INLINE T times(T x, T y) {
    if constexpr (IS_FLOAT<T>) {
        return x * y;
    } else {
        return u64(x) * u64(y);
    }
}

// An integer divided by zero is zero here: callers report it.
template <typename T>
INLINE T divided(T x, T y) {
    if constexpr (IS_FLOAT<T>) {
        return x / y;
    } else {
        return y == 0 ? 0 : IS_SIGNED<T> && y == T(-1) ? minus<T>(0, x) : x / y;
    }
}

// NaN if either is.
template <typename T>
INLINE T least(T x, T y) {
    return x < y || x != x ? x : y;
}

// NaN if either is.
template <typename T>
INLINE T greatest(T x, T y) {
    return x > y || x != x ? x : y;
}

// Where a kernel reports data that makes its op fail. It lies in host memory.
struct Fault {
    u64 raised;
    i64 value;
};

// Within one unit in the last place, which CUDA's `expf` is not.
INLINE float exponential(float x) {
    // Beyond these limits the result is zero or infinite. A NaN passes.
    x = x < -110 ? -110 : x > 90 ? 90 : x;
    // Adding 1.5 * 2^23 rounds to an integer, which is then the low bits.
    float shifted = fmaf(x, 1.44269504f, 0x1.8p23f);
    float whole = shifted - 0x1.8p23f;
    float rest = fmaf(whole, -0x1.7f7d1cp-20f, fmaf(whole, -0x1.62e4p-1f, x));
    constexpr float SERIES[] = {1.0f / 720, 1.0f / 120, 1.0f / 24, 1.0f / 6, 0.5f, 1, 1};
    float sum = 1.0f / 5040;
#pragma unroll
    for (float coefficient : SERIES) {
        sum = fmaf(sum, rest, coefficient);
    }
    // The power of two comes in two factors, since it may be outside the range of normal numbers.
    i32 power = __float_as_uint(shifted) - __float_as_uint(0x1.8p23f);
    u32 half = power >> 1;
    return sum * __uint_as_float((half + 127) << 23) * __uint_as_float((power - half + 127) << 23);
}
