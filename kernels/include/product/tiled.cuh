// The tile loop of every contraction. A block sums one tile of the result. It holds a slab of each factor, a few steps
// deep, in shared memory, and the next slabs are on their way into registers while an engine multiplies these.
//
// An engine has a `Format`, the tile's `ROWS` and `COLUMNS`, a slab's `DEPTH`, the slab's layout (`slab_size`, `index`,
// and `TURNS` if it always has rows or columns innermost), `multiply`, and `emit`, which hands out runs of sums.
#pragma once

#include "include/product/contraction.cuh"

// The steps whose places are worked out at a time.
constexpr u32 TABLE = THREADS / 2;

// What registers hold: elements of two bytes stay in pairs, so that nothing has to wait for a load to unpack it.
template <typename T>
struct WordOf {
    using Type = T;
};

template <>
struct WordOf<u16> {
    using Type = u32;
};

// A loop's invariants are kept in registers, and those of all four ways to read both slabs do not fit. Whatever is
// worked out from this number is worked out again in each turn.
INLINE u32 fresh_thread_number() {
    u32 number = threadIdx.x;
#ifdef __CUDACC__
    asm volatile("mov.u32 %0, %%tid.x;" : "=r"(number));
#endif
    return number;
}

// Where the place of a line is kept. Threads that read every fourth or eighth place then use different banks.
INLINE u32 spread(u32 line) {
    return line ^ line / 8 % 8;
}

// One thread's share of a slab of `LINES` rows or columns, between global and shared memory.
template <typename Engine, u32 LINES>
struct Share {
    using T = typename Engine::Format::Stored;
    using Word = typename WordOf<T>::Type;
    static constexpr u32 ELEMENTS = LINES * Engine::DEPTH / THREADS;
    static constexpr u32 VECTOR = 16 / sizeof(T);
    static constexpr u32 WORDS = 16 / sizeof(Word);
    using Chunk = Vector<Word, WORDS>;

    Chunk chunks[ELEMENTS / VECTOR];

    INLINE T get(u32 element) const {
        if constexpr (sizeof(T) == 2) {
            return chunks[element / VECTOR].at[element / 2 % WORDS] >> element % 2 * 16;
        } else {
            return chunks[element / VECTOR].at[element % WORDS];
        }
    }

    // Elements are set in rising order.
    INLINE void set(u32 element, T value) {
        if constexpr (sizeof(T) == 2) {
            Word& word = chunks[element / VECTOR].at[element / 2 % WORDS];
            word = element % 2 == 0 ? value : word | Word(value) << 16;
        } else {
            chunks[element / VECTOR].at[element % WORDS] = value;
        }
    }

    // Where this thread's run number `run`, of `WIDTH` elements, starts in the slab.
    template <bool ALONG_STEPS, u32 WIDTH>
    struct Start {
        u32 line;
        u32 step;

        INLINE Start(u32 run) {
            constexpr u32 RUNS = (ALONG_STEPS ? Engine::DEPTH : LINES) / WIDTH;
            u32 thread = fresh_thread_number();
            u32 along = thread % RUNS * WIDTH;
            u32 across = thread / RUNS + run * (THREADS / RUNS);
            line = ALONG_STEPS ? across : along;
            step = ALONG_STEPS ? along : across;
        }
    };

    template <bool ALONG_STEPS, u32 WIDTH>
    INLINE void load_runs(const Factor& factor, const Place* lines, const Place* steps) {
#pragma unroll
        for (u32 run = 0; run < ELEMENTS / WIDTH; ++run) {
            Start<ALONG_STEPS, WIDTH> start(run);
            Place line = lines[spread(start.line)];
            Place step = steps[start.step];
            bool inside = factor.holds(line.code + step.code);
            const T* source = static_cast<const T*>(factor.data) + (line.offset + step.offset);
            if constexpr (WIDTH == 1) {
                set(run, inside ? *source : T(0));
            } else {
                chunks[run] = {};
                if (inside) {
                    chunks[run] = *reinterpret_cast<const Chunk*>(source);
                }
            }
        }
    }

    template <bool ALONG_STEPS, u32 WIDTH>
    INLINE void store_runs(T* slab) const {
#pragma unroll
        for (u32 run = 0; run < ELEMENTS / WIDTH; ++run) {
            Start<ALONG_STEPS, WIDTH> start(run);
            if constexpr (WIDTH == 1 || (ALONG_STEPS && Engine::TURNS)) {
#pragma unroll
                for (u32 k = 0; k < WIDTH; ++k) {
                    slab[Engine::index(LINES, ALONG_STEPS, start.line, start.step + k)] = get(run * WIDTH + k);
                }
            } else {
                *reinterpret_cast<Chunk*>(slab + Engine::index(LINES, ALONG_STEPS, start.line, start.step)) =
                    chunks[run];
            }
        }
    }

    INLINE void load(const Factor& factor, const Place* lines, const Place* steps) {
        if (factor.along_steps && factor.vectors) {
            load_runs<true, VECTOR>(factor, lines, steps);
        } else if (factor.along_steps) {
            load_runs<true, 1>(factor, lines, steps);
        } else if (factor.vectors) {
            load_runs<false, VECTOR>(factor, lines, steps);
        } else {
            load_runs<false, 1>(factor, lines, steps);
        }
    }

    INLINE void store(const Factor& factor, T* slab) const {
        if (factor.along_steps && factor.vectors) {
            store_runs<true, VECTOR>(slab);
        } else if (factor.along_steps) {
            store_runs<true, 1>(slab);
        } else if (factor.vectors) {
            store_runs<false, VECTOR>(slab);
        } else {
            store_runs<false, 1>(slab);
        }
    }
};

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

    // The tile's rows and then its columns are its lines, and a thread works out the places of one.
    static INLINE u32 own_side() {
        return threadIdx.x < Engine::ROWS ? LEFT : RIGHT;
    }

    INLINE u64 own_turn() const {
        return own_side() == LEFT ? row + threadIdx.x : column + (threadIdx.x - Engine::ROWS);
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

// `targets` is shared memory that no thread is still reading.
template <typename Engine>
INLINE void write_tile(const Contraction& p, const Engine& engine, Target* targets) {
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
    if (threadIdx.x < Engine::ROWS + Engine::COLUMNS) {
        Offsets<ROLES> own = p.sides[tile.own_side()].offsets(tile.own_turn());
        Offsets<ROLES> batch = p.batch.offsets(tile.own_side() == LEFT ? tile.matrix : 0);
        targets[threadIdx.x] = {own.of[OUTPUT] + batch.of[OUTPUT], own.of[ADDEND] + batch.of[ADDEND]};
    }
    __syncthreads();
    engine.emit(Writer<typename Engine::Format>{p, targets, targets + Engine::ROWS, rows, columns});
}

template <typename Engine>
INLINE void tiled(const Contraction& p) {
    using T = typename Engine::Format::Stored;
    constexpr u32 ROWS = Engine::ROWS;
    constexpr u32 COLUMNS = Engine::COLUMNS;
    constexpr u32 DEPTH = Engine::DEPTH;
    __shared__ __align__(16) T left_slabs[2][Engine::slab_size(ROWS)];
    __shared__ __align__(16) T right_slabs[2][Engine::slab_size(COLUMNS)];
    __shared__ Place steps[2][TABLE];
    __shared__ union {
        Place places[ROWS + COLUMNS];
        Target targets[ROWS + COLUMNS];
    } lines;

    Tile<Engine> tile(p);
    if (threadIdx.x < ROWS + COLUMNS) {
        u32 side = tile.own_side();
        Place own = place_of(p.sides[side], tile.own_turn(), side);
        Offsets<ROLES> batch = p.batch.offsets(tile.matrix);
        Place origin = p.factors[side].origin;
        i64 start = origin.offset + (side == LEFT ? batch.of[LEFT] : batch.of[RIGHT]);
        lines.places[spread(threadIdx.x)] = {start + own.offset, origin.code + own.code};
    }

    // A part is a whole number of slabs, so only the last part can end inside one.
    u64 first = tile.part * p.steps_per_part;
    u32 slabs = (min(p.steps_per_part, p.steps.count - first) + DEPTH - 1) / DEPTH;
    Engine engine = {};
    Share<Engine, ROWS> left;
    Share<Engine, COLUMNS> right;
#pragma unroll 1
    for (u32 slab = 0; slab <= slabs; ++slab) {
        u32 entry = slab * DEPTH % TABLE;
        if (slab < slabs) {
            if (entry == 0) {
                u32 thread = fresh_thread_number();
                u32 side = thread / TABLE;
                u32 own = thread % TABLE;
                steps[side][own] = place_of(p.steps, first + u64(slab) * DEPTH + own, side);
                __syncthreads();
            }
            left.load(p.factors[LEFT], lines.places, steps[LEFT] + entry);
            right.load(p.factors[RIGHT], lines.places + ROWS, steps[RIGHT] + entry);
        }
        if (slab > 0) {
            engine.multiply(p, left_slabs[(slab - 1) % 2], right_slabs[(slab - 1) % 2]);
        }
        if (slab < slabs) {
            left.store(p.factors[LEFT], left_slabs[slab % 2]);
            right.store(p.factors[RIGHT], right_slabs[slab % 2]);
        }
        __syncthreads();
    }
    write_tile(p, engine, lines.targets);
}
