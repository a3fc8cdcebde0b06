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
