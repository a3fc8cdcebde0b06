// The engine that multiplies on tensor cores.
#pragma once

#include "include/product/mma.cuh"
#include "include/product/tile.cuh"

// The warps form 2 rows of 4. A slab is `INSTRUCTIONS` deep.
template <typename Elements, u32 TILE_COLUMNS, u32 INSTRUCTIONS>
struct Tensor {
    using Format = Elements;
    using T = typename Format::Stored;
    using Sum = typename Format::Sum;
    using Fragment = FragmentOf<T>;
    static constexpr u32 ROWS = 128;
    static constexpr u32 COLUMNS = TILE_COLUMNS;
    // The steps of one instruction.
    static constexpr u32 STRIDE = sizeof(T) == 2 ? 16 : 8;
    static constexpr u32 DEPTH = INSTRUCTIONS * STRIDE;
    // Slabs lie as they do in global memory.
    static constexpr bool TURNS = false;
    // A warp's sums, in matrices of 16 by 8.
    static constexpr u32 DOWN = 4;
    static constexpr u32 ACROSS = COLUMNS / 4 / 8;
    static constexpr u32 PAUSES = INSTRUCTIONS;

    struct Strip {
        Sum of[ACROSS][4];
    } sums[DOWN];

    // One pass over the banks reads the same short run from each of several rows of a slab. Each row has its runs in
    // another order, so that they fall in different banks.
    static INLINE constexpr u32 index(u32 lines, bool along_steps, u32 line, u32 step) {
        constexpr u32 BANKS = 128 / sizeof(T);
        u32 run = sizeof(T) == 2 || (sizeof(T) == 4 && !along_steps) ? 8 : 4;
        u32 length = along_steps ? DEPTH : lines;
        u32 row = along_steps ? line : step;
        u32 order = length < BANKS ? row / (BANKS / length) % (length / run) : row % (BANKS / run);
        return row * length + ((along_steps ? step : line) ^ order * run);
    }

    static INLINE constexpr u32 slab_size(u32 lines) {
        return lines * DEPTH;
    }

    static INLINE u32 first_row() {
        return threadIdx.x / WARP / 4 % 2 * (ROWS / 2);
    }

    static INLINE u32 first_column() {
        return threadIdx.x / WARP % 4 * (COLUMNS / 4);
    }

    // Sixteen lines by one instruction's steps: one left matrix, or two right ones. The words are four quarters of
    // that, in the order in which the instruction wants them in neighbouring registers.
    template <u32 SIDE, bool ALONG_STEPS>
    static INLINE Fragment fragment(const T* slab, u32 line, u32 step) {
        constexpr u32 LINES = SIDE == LEFT ? ROWS : COLUMNS;
        u32 lane = threadIdx.x % WARP;
        auto line_of = [&](u32 quarter) { return line + (SIDE == LEFT ? quarter % 2 : quarter / 2) * 8; };
        auto step_of = [&](u32 quarter) { return step + (SIDE == LEFT ? quarter / 2 : quarter % 2) * (STRIDE / 2); };
        if constexpr (sizeof(T) == 2) {
            u32 own_line = line_of(lane / 8) + (ALONG_STEPS ? lane % 8 : 0);
            u32 own_step = step_of(lane / 8) + (ALONG_STEPS ? 0 : lane % 8);
            return load_matrices(slab + index(LINES, ALONG_STEPS, own_line, own_step), !ALONG_STEPS);
        } else {
            Fragment words;
#pragma unroll
            for (u32 k = 0; k < 4; ++k) {
                words.at[k] = word_of(slab[index(LINES, ALONG_STEPS, line_of(k) + lane / 4, step_of(k) + lane % 4)]);
            }
            return words;
        }
    }

    // Calls `meanwhile` `PAUSES` times with the numbers from zero, each time with the tensor cores at work.
    template <typename Given, typename Meanwhile>
    INLINE void multiply(Given, const T* left, const T* right, Meanwhile meanwhile) {
#pragma unroll
        for (u32 step = 0; step < DEPTH; step += STRIDE) {
            Fragment across[ACROSS / 2];
#pragma unroll
            for (u32 j = 0; j < ACROSS / 2; ++j) {
                across[j] = fragment<RIGHT, Given::OF_RIGHT>(right, first_column() + j * 16, step);
            }
            Fragment downs[DOWN];
#pragma unroll
            for (u32 i = 0; i < DOWN; ++i) {
                downs[i] = fragment<LEFT, Given::OF_LEFT>(left, first_row() + i * 16, step);
            }
#pragma unroll
            for (u32 i = 0; i < DOWN; ++i) {
#pragma unroll
                for (u32 j = 0; j < ACROSS; ++j) {
                    mma(Format(), sums[i].of[j], downs[i], across[j / 2].at[j % 2 * 2],
                        across[j / 2].at[j % 2 * 2 + 1]);
                }
                if (i == 0) {
                    meanwhile(step / STRIDE);
                }
            }
        }
    }

    template <typename Write>
    INLINE void emit(Write write) {
        u32 row = first_row() + threadIdx.x % WARP / 4;
        u32 column = first_column() + threadIdx.x % 4 * 2;
#pragma unroll 1
        for (u32 i = 0; i < DOWN; ++i) {
#pragma unroll
            for (u32 k = 0; k < 2 * ACROSS; ++k) {
                const Sum* pair = sums[0].of[k % ACROSS] + k / ACROSS * 2;
                write(row + i * 16 + k / ACROSS * 8, column + k % ACROSS * 8, Vector<Sum, 2>{pair[0], pair[1]});
            }
            move_up(sums);
        }
    }
};
