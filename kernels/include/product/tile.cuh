// What the tile loops share. A block sums one tile of the result. It holds slabs of each factor, a few steps deep, in
// shared memory, and an engine multiplies them.
//
// An engine has a `Format`, the tile's `ROWS` and `COLUMNS`, a slab's `DEPTH`, the slab's layout (`slab_size`, `index`,
// and `TURNS` if it always has rows or columns innermost), `multiply`, and `emit`, which hands out runs of sums.
#pragma once

#include "include/product/contraction.cuh"

// Where a thread's run number `run`, of `WIDTH` elements, starts in a slab of `LINES` rows or columns.
template <u32 LINES, u32 DEPTH, bool ALONG_STEPS, u32 WIDTH>
struct RunStart {
    u32 line;
    u32 step;

    INLINE RunStart(u32 thread, u32 run) {
        constexpr u32 RUNS = (ALONG_STEPS ? DEPTH : LINES) / WIDTH;
        // In the usual case the compiler is to see that a thread's runs are all as far along.
        u32 number = THREADS % RUNS == 0 ? thread : thread + run * THREADS;
        u32 along = number % RUNS * WIDTH;
        u32 across = number / RUNS + (THREADS % RUNS == 0 ? run * (THREADS / RUNS) : 0);
        line = ALONG_STEPS ? across : along;
        step = ALONG_STEPS ? along : across;
    }
};

// Whether each factor is read along the steps, as a type.
template <bool LEFT_ALONG_STEPS, bool RIGHT_ALONG_STEPS>
struct Directions {
    static constexpr bool OF_LEFT = LEFT_ALONG_STEPS;
    static constexpr bool OF_RIGHT = RIGHT_ALONG_STEPS;
};

template <typename Work>
INLINE void with_directions(const Contraction& p, Work work) {
    if (p.factors[LEFT].along_steps && p.factors[RIGHT].along_steps) {
        work(Directions<true, true>());
    } else if (p.factors[LEFT].along_steps) {
        work(Directions<true, false>());
    } else if (p.factors[RIGHT].along_steps) {
        work(Directions<false, true>());
    } else {
        work(Directions<false, false>());
    }
}

// The work of this block.
template <typename Engine>
struct Tile {
    u64 row;
    u64 column;
    u32 part;
    u32 matrix;

    INLINE Tile(const Contraction& p) {
        u32 strip = p.tiles[RIGHT].divide_narrow(blockIdx.x);
        u32 layer = p.tiles[LEFT].divide_narrow(strip);
        matrix = p.parts.divide_narrow(layer);
        part = layer - matrix * u32(p.parts.value);
        row = u64(strip - layer * u32(p.tiles[LEFT].value)) * Engine::ROWS;
        column = u64(blockIdx.x - strip * u32(p.tiles[RIGHT].value)) * Engine::COLUMNS;
    }

    // The tile's rows and then its columns are its lines. Calls `visit` with the number, the side and the turn of those
    // that fall to this thread.
    template <typename Visit>
    INLINE void each_own_line(Visit visit) const {
#pragma unroll 1
        for (u32 line = threadIdx.x; line < Engine::ROWS + Engine::COLUMNS; line += THREADS) {
            bool is_row = line < Engine::ROWS;
            visit(line, is_row ? LEFT : RIGHT, is_row ? row + line : column + (line - Engine::ROWS));
        }
    }

    // The place of a row or a column of this tile's matrix.
    INLINE Place place(const Contraction& p, u32 side, u64 turn) const {
        Place own = place_of(p.sides[side], turn, side);
        Offsets<ROLES> batch = p.batch.offsets(matrix);
        Place origin = p.factors[side].origin;
        i64 start = origin.offset + (side == LEFT ? batch.of[LEFT] : batch.of[RIGHT]);
        return {start + own.offset, origin.code + own.code};
    }

    INLINE u64 first_step(const Contraction& p) const {
        return part * p.steps_per_part;
    }

    // A part is a whole number of slabs, so only the last part can end inside one.
    INLINE u64 steps(const Contraction& p) const {
        return min(p.steps_per_part, p.steps.count - first_step(p));
    }
};

// Takes runs of sums from an engine, and stores those that are inside the result.
template <typename Format>
struct Writer {
    using Stored = typename Format::Stored;
    using Sum = typename Format::Sum;

    const Contraction& p;
    const Target* row_targets;
    const Target* column_targets;
    u32 rows;
    u32 columns;

    template <int N>
    INLINE void operator()(u32 row, u32 column, Vector<Sum, N> sums) const {
        if (row >= rows || column >= columns) {
            return;
        }
        Target start = row_targets[row];
        if (p.output_vectors) {
            Vector<Stored, N> results;
#pragma unroll
            for (int k = 0; k < N; ++k) {
                results.at[k] = result_of<Format>(p, sums.at[k], start.addend + column_targets[column + k].addend);
            }
            Stored* output = static_cast<Stored*>(p.output) + (start.output + column_targets[column].output);
            *reinterpret_cast<Vector<Stored, N>*>(output) = results;
            return;
        }
#pragma unroll
        for (int k = 0; k < N; ++k) {
            if (column + k < columns) {
                Target target = start + column_targets[column + k];
                static_cast<Stored*>(p.output)[target.output] = result_of<Format>(p, sums.at[k], target.addend);
            }
        }
    }
};

// Likewise for the sums of one part of the steps.
template <typename Sum>
struct PartWriter {
    Sum* first;
    u64 row_stride;
    u32 rows;
    u32 columns;

    template <int N>
    INLINE void operator()(u32 row, u32 column, Vector<Sum, N> sums) const {
#pragma unroll
        for (int k = 0; k < N; ++k) {
            if (row < rows && column + k < columns) {
                first[row * row_stride + column + k] = sums.at[k];
            }
        }
    }
};

// Drops the first of an engine's rows of sums, and moves the others up. An array that a variable indexes cannot stay in
// registers, so this is how a loop that is not unrolled goes through them.
template <typename Row, u32 COUNT>
INLINE void move_up(Row (&rows)[COUNT]) {
#pragma unroll
    for (u32 k = 0; k + 1 < COUNT; ++k) {
        rows[k] = rows[k + 1];
    }
}

// `targets` is shared memory that no thread is still reading.
template <typename Engine>
INLINE void write_tile(const Contraction& p, Engine& engine, Target* targets) {
    using Sum = typename Engine::Format::Sum;
    Tile<Engine> tile(p);
    u32 rows = min(p.sides[LEFT].count - tile.row, u64(Engine::ROWS));
    u32 columns = min(p.sides[RIGHT].count - tile.column, u64(Engine::COLUMNS));
    if (p.partial_sums != nullptr) {
        u64 line = (tile.part * p.batch.count + tile.matrix) * p.sides[LEFT].count + tile.row;
        Sum* first = static_cast<Sum*>(p.partial_sums) + line * p.sides[RIGHT].count + tile.column;
        engine.emit(PartWriter<Sum>{first, p.sides[RIGHT].count, rows, columns});
        return;
    }
    tile.each_own_line([&](u32 line, u32 side, u64 turn) {
        Offsets<ROLES> own = p.sides[side].offsets(turn);
        Offsets<ROLES> batch = p.batch.offsets(side == LEFT ? tile.matrix : 0);
        targets[line] = {own.of[OUTPUT] + batch.of[OUTPUT], own.of[ADDEND] + batch.of[ADDEND]};
    });
    __syncthreads();
    engine.emit(Writer<typename Engine::Format>{p, targets, targets + Engine::ROWS, rows, columns});
}
