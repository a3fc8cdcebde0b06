// The engine that multiplies on tensor cores, and sums in FLOAT.
#pragma once

#include "include/product/mma.cuh"
#include "include/product/tiled.cuh"

// The warps form 2 rows of 4, and each has 64 by 32 sums.
template <typename Elements>
struct Tensor {
    using Format = Elements;
    using T = typename Format::Stored;
    static constexpr u32 ROWS = 128;
    static constexpr u32 COLUMNS = 128;
    // The steps of one instruction.
    static constexpr u32 STRIDE = 32 / sizeof(T);
    static constexpr u32 DEPTH = 2 * STRIDE;
    // 16-bit slabs lie as they do in global memory, since `load_matrices` can turn them.
    static constexpr bool TURNS = sizeof(T) == 4;
    // Spare elements, which spread a fragment over all the banks.
    static constexpr u32 SPARE = 8;

    float sums[4][4][4];

    static INLINE constexpr u32 index(u32 lines, bool along_steps, u32 line, u32 step) {
        return along_steps && !TURNS ? line * (DEPTH + SPARE) + step : step * (lines + SPARE) + line;
    }

    static INLINE constexpr u32 slab_size(u32 lines) {
        return TURNS ? DEPTH * (lines + SPARE) : lines * (DEPTH + SPARE);
    }

    static INLINE u32 first_row() {
        return threadIdx.x / WARP / 4 * 64;
    }

    static INLINE u32 first_column() {
        return threadIdx.x / WARP % 4 * 32;
    }

    // Sixteen lines by one instruction's steps: one left matrix, or two right ones. The words are four quarters of
    // that, in the order in which the instruction wants them in neighbouring registers.
    template <u32 SIDE>
    static INLINE Fragment fragment(const Contraction& p, const T* slab, u32 line, u32 step) {
        u32 lane = threadIdx.x % WARP;
        auto line_of = [&](u32 quarter) { return line + (SIDE == LEFT ? quarter % 2 : quarter / 2) * 8; };
        auto step_of = [&](u32 quarter) { return step + (SIDE == LEFT ? quarter / 2 : quarter % 2) * (STRIDE / 2); };
        if constexpr (TURNS) {
            Fragment words;
#pragma unroll
            for (u32 k = 0; k < 4; ++k) {
                words.at[k] = round_to_tf32(slab[index(ROWS, false, line_of(k) + lane / 4, step_of(k) + lane % 4)]);
            }
            return words;
        } else {
            bool along_steps = p.factors[SIDE].along_steps;
            u32 own_line = line_of(lane / 8) + (along_steps ? lane % 8 : 0);
            u32 own_step = step_of(lane / 8) + (along_steps ? 0 : lane % 8);
            return load_matrices(slab + index(ROWS, along_steps, own_line, own_step), !along_steps);
        }
    }

    INLINE void multiply(const Contraction& p, const T* left, const T* right) {
#pragma unroll
        for (u32 step = 0; step < DEPTH; step += STRIDE) {
            Fragment across[2];
#pragma unroll
            for (u32 j = 0; j < 2; ++j) {
                across[j] = fragment<RIGHT>(p, right, first_column() + j * 16, step);
            }
#pragma unroll
            for (u32 i = 0; i < 4; ++i) {
                Fragment down = fragment<LEFT>(p, left, first_row() + i * 16, step);
#pragma unroll
                for (u32 j = 0; j < 4; ++j) {
                    mma(Format(), sums[i][j], down, across[j / 2].at[j % 2 * 2], across[j / 2].at[j % 2 * 2 + 1]);
                }
            }
        }
    }

    template <typename Write>
    INLINE void emit(Write write) const {
        u32 row = first_row() + threadIdx.x % WARP / 4;
        u32 column = first_column() + threadIdx.x % 4 * 2;
#pragma unroll
        for (u32 i = 0; i < 8; ++i) {
#pragma unroll
            for (u32 j = 0; j < 4; ++j) {
                const float(&four)[4] = sums[i / 2][j];
                write(row + i * 8, column + j * 8, Vector<float, 2>{four[i % 2 * 2], four[i % 2 * 2 + 1]});
            }
        }
    }
};
