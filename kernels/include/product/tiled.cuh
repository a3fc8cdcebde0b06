// The tile loop that takes any contraction. The next slabs are on their way into registers while the engine multiplies
// those in shared memory.
#pragma once

#include "include/product/tile.cuh"

// The steps whose places are worked out at a time.
constexpr u32 TABLE = THREADS / 2;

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

// One thread's share of a slab of one factor, between global and shared memory.
template <typename Engine, u32 SIDE>
struct Share {
    using T = typename Engine::Format::Stored;
    using Word = typename WordOf<T>::Type;
    static constexpr u32 LINES = SIDE == LEFT ? Engine::ROWS : Engine::COLUMNS;
    static constexpr u32 FIRST_LINE = SIDE == LEFT ? 0 : Engine::ROWS;
    static constexpr u32 ELEMENTS = LINES * Engine::DEPTH / THREADS;
    static constexpr u32 VECTOR = (ELEMENTS * sizeof(T) % 16 == 0 ? 16 : 8) / sizeof(T);
    static constexpr u32 WORDS = VECTOR * sizeof(T) / sizeof(Word);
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

    template <bool ALONG_STEPS, u32 WIDTH>
    INLINE void load_runs(const Factor& factor, const Place* lines, const Place* steps) {
#pragma unroll
        for (u32 run = 0; run < ELEMENTS / WIDTH; ++run) {
            RunStart<LINES, Engine::DEPTH, ALONG_STEPS, WIDTH> start(fresh_thread_number(), run);
            Place line = lines[spread(FIRST_LINE + start.line)];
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
            RunStart<LINES, Engine::DEPTH, ALONG_STEPS, WIDTH> start(fresh_thread_number(), run);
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
    tile.each_own_line([&](u32 line, u32 side, u64 turn) { lines.places[spread(line)] = tile.place(p, side, turn); });

    u64 first = tile.first_step(p);
    u32 slabs = (tile.steps(p) + DEPTH - 1) / DEPTH;
    Engine engine = {};
    Share<Engine, LEFT> left;
    Share<Engine, RIGHT> right;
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
            right.load(p.factors[RIGHT], lines.places, steps[RIGHT] + entry);
        }
        if (slab > 0) {
            const T* down = left_slabs[(slab - 1) % 2];
            const T* across = right_slabs[(slab - 1) % 2];
            if constexpr (Engine::TURNS) {
                engine.multiply(down, across);
            } else {
                with_directions(p, [&](auto directions) { engine.multiply(directions, down, across, [](u32) {}); });
            }
        }
        if (slab < slabs) {
            left.store(p.factors[LEFT], left_slabs[slab % 2]);
            right.store(p.factors[RIGHT], right_slabs[slab % 2]);
        }
        __syncthreads();
    }
    write_tile(p, engine, lines.targets);
}
