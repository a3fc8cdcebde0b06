// What every kernel source needs. The few things that differ between NVRTC and the stand-in driver are defined here for
// NVRTC, and in standin/model.h for the stand-in.
#pragma once

using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;

#define INLINE __device__ __forceinline__
#define OUTLINE __device__ __noinline__

constexpr u32 WARP = 32;
constexpr u32 ALL_LANES = 0xffffffff;

#ifdef __CUDACC__

// Starts a kernel whose one parameter is `p`. The other arguments are those of __launch_bounds__.
#define KERNEL(name, Parameters, ...)                                                                                  \
    extern "C" __global__ void __launch_bounds__(__VA_ARGS__) name(const __grid_constant__ Parameters p)

// The shared memory whose size the launch gave, aligned to 16 bytes.
INLINE void* dynamic_shared() {
    extern __shared__ __align__(16) u8 dynamic_bytes[];
    return dynamic_bytes;
}

INLINE float half_to_float(u16 bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}

INLINE u16 float_to_half(float value) {
    u16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}

#endif

INLINE float bfloat_to_float(u16 bits) {
    return __uint_as_float(u32(bits) << 16);
}

// Rounds to the nearest, ties to even. Turing has no instruction for it.
INLINE u16 float_to_bfloat(float value) {
    u32 bits = __float_as_uint(value);
    return value != value ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

// Neighbouring elements that move in as few instructions as there can be. They must be aligned as the struct is.
template <typename T, int N>
struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) Vector {
    T at[N];
};

// This thread's number in a one-dimensional grid.
INLINE u64 grid_thread() {
    return u64(blockIdx.x) * blockDim.x + threadIdx.x;
}
