// Threads of a block that share a row, a column or a channel. rust/cuda/src/dense/team.rs fills the struct.
#pragma once

#include "include/kernel.cuh"

constexpr u32 MOST_THREADS = 512;

// The threads of a team, and how far apart they are: either 1, or the number of teams in a block. All are powers of
// two.
struct Teams {
    u32 size;
    u32 distance;
    u32 per_block;

    // This thread's number in its team.
    INLINE u32 member() const {
        return threadIdx.x / distance & (size - 1);
    }

    // Its team's number in the grid's row.
    INLINE u32 team() const {
        return blockIdx.x * per_block + (distance == 1 ? threadIdx.x / size : threadIdx.x & (distance - 1));
    }

    // Gives every member the same fold of the team's values. The whole block must call it.
    template <typename T, typename Join>
    INLINE T fold(T value, Join join) const {
        __shared__ T values[MOST_THREADS];
        u32 reach = size * distance;
#pragma unroll 1
        for (u32 bit = distance; bit < min(reach, WARP); bit *= 2) {
            value = join(value, __shfl_xor_sync(ALL_LANES, value, bit));
        }
        u32 step = max(distance, WARP);
        if (reach > step) {
            values[threadIdx.x] = value;
            __syncthreads();
            u32 first = threadIdx.x & ~(reach - step);
            value = values[first];
#pragma unroll 8
            for (u32 other = step; other < reach; other += step) {
                value = join(value, values[first + other]);
            }
            __syncthreads();
        }
        return value;
    }

    template <typename T>
    INLINE T sum(T value) const {
        return fold(value, [](T first, T second) { return first + second; });
    }
};
