// CUDA C++'s keywords and intrinsics, for the host compiler.
#pragma once

#include <math.h>
#include <string.h>

#include "block.h"

#define __device__
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ static
#define __constant__ static
#define __syncthreads() standin::meet_block(__LINE__)

#define KERNEL(name, Parameters, ...)                                                                                  \
    void name(const Parameters& p);                                                                                    \
    const bool name##_registered = standin::register_kernel(                                                           \
        #name, [](const void* p) { name(*static_cast<const Parameters*>(p)); }, sizeof(Parameters));                   \
    void name(const Parameters& p)

struct alignas(8) float2 {
    float x, y;
};

struct alignas(16) float4 {
    float x, y, z, w;
};

struct alignas(16) double2 {
    double x, y;
};

struct alignas(16) uint4 {
    unsigned x, y, z, w;
};

namespace standin {

template <typename To, typename From>
To bits_as(const From& from) {
    static_assert(sizeof(To) <= sizeof(From));
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

template <typename T>
T shuffle(unsigned mask, T value, unsigned source) {
    return bits_as<T>(meet_warp(mask, &value, sizeof value).of[source]);
}

template <typename T>
T exchange(T* place, T value) {
    T old = *place;
    *place = value;
    return old;
}

} // namespace standin

inline void* dynamic_shared() {
    return standin::shared;
}

inline float half_to_float(unsigned short bits) {
    return standin::bits_as<_Float16>(bits);
}

inline unsigned short float_to_half(float value) {
    return standin::bits_as<unsigned short>(_Float16(value));
}

inline void __syncwarp(unsigned mask = ~0u) {
    standin::shuffle(mask, 0, 0);
}

template <typename T>
T __shfl_sync(unsigned mask, T value, unsigned source, unsigned width = standin::LANES) {
    return standin::shuffle(mask, value, (standin::lane & ~(width - 1)) | (source & (width - 1)));
}

template <typename T>
T __shfl_up_sync(unsigned mask, T value, unsigned delta, unsigned width = standin::LANES) {
    return standin::shuffle(mask, value, standin::lane % width >= delta ? standin::lane - delta : standin::lane);
}

template <typename T>
T __shfl_down_sync(unsigned mask, T value, unsigned delta, unsigned width = standin::LANES) {
    return standin::shuffle(mask, value, standin::lane % width + delta < width ? standin::lane + delta : standin::lane);
}

template <typename T>
T __shfl_xor_sync(unsigned mask, T value, unsigned bits) {
    return standin::shuffle(mask, value, (standin::lane ^ bits) % standin::LANES);
}

inline unsigned __ballot_sync(unsigned mask, bool vote) {
    const standin::Offers& offers = standin::meet_warp(mask, &vote, sizeof vote);
    unsigned votes = 0;
    for (unsigned lane = 0; lane < standin::LANES; ++lane) {
        votes |= unsigned(offers.of[lane][0] & 1) << lane;
    }
    return votes & mask & offers.present;
}

// No other thread runs between a read and a write, so the atomics are plain.
template <typename T>
T atomicAdd(T* place, T value) {
    return standin::exchange<T>(place, *place + value);
}

template <typename T>
T atomicMin(T* place, T value) {
    return standin::exchange(place, value < *place ? value : *place);
}

template <typename T>
T atomicMax(T* place, T value) {
    return standin::exchange(place, value > *place ? value : *place);
}

template <typename T>
T atomicCAS(T* place, T expected, T value) {
    return standin::exchange(place, *place == expected ? value : *place);
}

template <typename T>
T __ldg(const T* place) {
    return *place;
}

template <typename T>
T min(T a, T b) {
    return b < a || a != a ? b : a;
}

template <typename T>
T max(T a, T b) {
    return b > a || a != a ? b : a;
}

inline unsigned __umulhi(unsigned a, unsigned b) {
    return uint64_t(a) * b >> 32;
}

inline int __popcll(unsigned long long bits) {
    return __builtin_popcountll(bits);
}

inline float __uint_as_float(unsigned bits) {
    return standin::bits_as<float>(bits);
}

inline unsigned __float_as_uint(float value) {
    return standin::bits_as<unsigned>(value);
}

inline double __longlong_as_double(long long bits) {
    return standin::bits_as<double>(bits);
}

inline long long __double_as_longlong(double value) {
    return standin::bits_as<long long>(value);
}
