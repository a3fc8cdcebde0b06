// The functions of the fused layers, for float and for double. The long ones for double are compiled only once.
#pragma once

#include "include/special.cuh"

// For softmax, which the more accurate `exponential` slows by a sixth.
INLINE float quick_exponential(float x) {
    return expf(x);
}

INLINE double quick_exponential(double x) {
    return exponential(x);
}

INLINE float logarithm(float x) {
    return logf(x);
}

INLINE float square_root(float x) {
    return sqrtf(x);
}

INLINE double square_root(double x) {
    return sqrt(x);
}

INLINE float hyperbolic_tangent(float x) {
    return tanhf(x);
}

OUTLINE double hyperbolic_tangent(double x) {
    return tanh(x);
}

template <typename T>
INLINE T sigmoid(T x) {
    return 1 / (1 + exponential(-x));
}
