// The engine that multiplies at full precision, with fused multiply-adds.
#pragma once

#include "include/product/tile.cuh"

// The threads form a square of 16 by 16. Each has a patch of `RUN` by `RUN` sums in every `SQUARE` of the tile.
template <typename T, u32 TILE_ROWS, u32 TILE_COLUMNS>
struct Fused {
    using Format = Native<T>;
    static constexpr u32 RUN = TILE_ROWS % 64 == 0 ? 4 : 2;
    using Run = Vector<T, RUN>;
    static constexpr u32 ROWS = TILE_ROWS;
    static constexpr u32 COLUMNS = TILE_COLUMNS;
    static constexpr u32 DEPTH = 16;
    static constexpr bool TURNS = true;
    static constexpr u32 SQUARE = 16 * RUN;

    Vector<Run, COLUMNS / SQUARE> sums[ROWS / SQUARE * RUN];

    // The four spare elements spread the steps of a line over the banks.
    static INLINE constexpr u32 index(u32 lines, bool, u32 line, u32 step) {
        return step * (lines + 4) + line;
    }

    static INLINE constexpr u32 slab_size(u32 lines) {
        return index(lines, false, 0, DEPTH);
    }

    // A warp is 4 by 8 threads, so that each of its reads of shared memory takes one pass.
    static INLINE u32 first_row() {
        return (threadIdx.x / 64 * 4 + threadIdx.x % WARP / 8) * RUN;
    }

    static INLINE u32 first_column() {
        return (threadIdx.x / WARP % 2 * 8 + threadIdx.x % 8) * RUN;
    }

    INLINE void multiply(const T* left, const T* right) {
        left += first_row();
        right += first_column();
#pragma unroll
        for (u32 step = 0; step < DEPTH; ++step) {
            Run across[COLUMNS / SQUARE];
#pragma unroll
            for (u32 j = 0; j < COLUMNS / SQUARE; ++j) {
                across[j] = *reinterpret_cast<const Run*>(right + index(COLUMNS, false, j * SQUARE, step));
            }
#pragma unroll
            for (u32 i = 0; i < ROWS / SQUARE; ++i) {
                Run down = *reinterpret_cast<const Run*>(left + index(ROWS, false, i * SQUARE, step));
#pragma unroll
                for (u32 row = 0; row < RUN; ++row) {
#pragma unroll
                    for (u32 column = 0; column < COLUMNS / SQUARE * RUN; ++column) {
                        sums[i * RUN + row].at[column / RUN].at[column % RUN] +=
                            down.at[row] * across[column / RUN].at[column % RUN];
                    }
                }
            }
        }
    }

    template <typename Write>
    INLINE void emit(Write write) {
#pragma unroll 1
        for (u32 row = 0; row < ROWS / SQUARE * RUN; ++row) {
#pragma unroll
            for (u32 j = 0; j < COLUMNS / SQUARE; ++j) {
                write(first_row() + row / RUN * SQUARE + row % RUN, first_column() + j * SQUARE, sums[0].at[j]);
            }
            move_up(sums);
        }
    }
};
