// The tile loop for large dense factors, from Ampere on. Slabs go from global to shared memory without passing through
// registers, and several are on their way at once. Both factors are read in vectors and have no padding, and the steps
// are one loop.
#pragma once

#include "include/product/tile.cuh"

#ifdef __CUDACC__

// Starts a copy of 16 bytes to shared memory, or of zeros if they are not `wanted`.
INLINE void start_copy(void* target, const void* source, bool wanted) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                 :
                 : "r"(u32(__cvta_generic_to_shared(target))), "l"(source), "r"(wanted ? 16 : 0)
                 : "memory");
}

INLINE void end_group_of_copies() {
    asm volatile("cp.async.commit_group;" ::: "memory");
}

// Waits for this thread's groups, but for the last `PENDING`.
template <u32 PENDING>
INLINE void await_copies() {
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
}

#else

INLINE void start_copy(void* target, const void* source, bool wanted) {
    using Bytes = Vector<u32, 4>;
    *static_cast<Bytes*>(target) = wanted ? *static_cast<const Bytes*>(source) : Bytes{};
}

INLINE void end_group_of_copies() {}

template <u32 PENDING>
INLINE void await_copies() {}

#endif

// One thread's share of the copying of a factor.
template <typename Engine, u32 SIDE, bool ALONG_STEPS>
struct Feed {
    using T = typename Engine::Format::Stored;
    static constexpr u32 LINES = SIDE == LEFT ? Engine::ROWS : Engine::COLUMNS;
    static constexpr u32 VECTOR = 16 / sizeof(T);
    static constexpr u32 RUNS = LINES * Engine::DEPTH / VECTOR / THREADS;
    using Start = RunStart<LINES, Engine::DEPTH, ALONG_STEPS, VECTOR>;

    const T* sources[RUNS];
    i64 slab_stride;

    // `offsets` are those of the tile's rows or columns.
    INLINE Feed(const Contraction& p, const i64* offsets, u64 first_step) {
        i64 stride = p.steps.levels[0].strides[SIDE];
        slab_stride = stride * Engine::DEPTH;
#pragma unroll
        for (u32 run = 0; run < RUNS; ++run) {
            Start start(threadIdx.x, run);
            i64 offset = offsets[start.line] + i64(first_step + start.step) * stride;
            sources[run] = static_cast<const T*>(p.factors[SIDE].data) + offset;
        }
    }

    // Starts on one of the engine's `PAUSES` portions of the next slab, of which the first `steps` exist.
    INLINE void fetch(T* slab, u32 steps, u32 portion) {
        constexpr u32 PORTION = RUNS / Engine::PAUSES;
#pragma unroll
        for (u32 run = portion * PORTION; run < (portion + 1) * PORTION; ++run) {
            Start start(threadIdx.x, run);
            T* target = slab + Engine::index(LINES, ALONG_STEPS, start.line, start.step);
            start_copy(target, sources[run], start.step < steps);
            sources[run] += slab_stride;
        }
    }
};

// The dynamic shared memory is a ring of `p.stages` pairs of slabs, which may be 2, 3 or 4.
template <typename Engine>
INLINE void staged(const Contraction& p) {
    using T = typename Engine::Format::Stored;
    constexpr u32 LEFT_SIZE = Engine::slab_size(Engine::ROWS);
    constexpr u32 STAGE_SIZE = LEFT_SIZE + Engine::slab_size(Engine::COLUMNS);
    T* ring = static_cast<T*>(dynamic_shared());
    i64* offsets = static_cast<i64*>(dynamic_shared());

    // A line past the end has the place of the first. Its sums are not stored.
    Tile<Engine> tile(p);
    tile.each_own_line([&](u32 line, u32 side, u64 turn) { offsets[line] = tile.place(p, side, turn).offset; });
    __syncthreads();

    Engine engine = {};
    with_directions(p, [&](auto directions) {
        using Given = decltype(directions);
        Feed<Engine, LEFT, Given::OF_LEFT> left(p, offsets, tile.first_step(p));
        Feed<Engine, RIGHT, Given::OF_RIGHT> right(p, offsets + Engine::ROWS, tile.first_step(p));
        u64 unfetched = tile.steps(p);
        u32 ahead = p.stages - 1;
        u32 slabs = (unfetched + Engine::DEPTH - 1) / Engine::DEPTH;
        u32 stage = 0;
        // Fills the next stage, with zeros after the last slab. `work` says when each portion starts.
        auto fill_stage = [&](auto work) {
            T* filled = ring + stage * STAGE_SIZE;
            u32 steps = min(unfetched, u64(Engine::DEPTH));
            unfetched -= steps;
            stage = stage == ahead ? 0 : stage + 1;
            work([&](u32 portion) {
                left.fetch(filled, steps, portion);
                right.fetch(filled + LEFT_SIZE, steps, portion);
            });
            end_group_of_copies();
        };
        // The ring no longer holds the offsets.
        __syncthreads();
#pragma unroll 1
        for (u32 slab = 0; slab < ahead; ++slab) {
            fill_stage([](auto fetch) {
#pragma unroll
                for (u32 portion = 0; portion < Engine::PAUSES; ++portion) {
                    fetch(portion);
                }
            });
        }
#pragma unroll 1
        for (u32 slab = 0; slab < slabs; ++slab) {
            if (ahead == 1) {
                await_copies<0>();
            } else if (ahead == 2) {
                await_copies<1>();
            } else {
                await_copies<2>();
            }
            // Now the oldest stage is whole, and no thread still reads the one that is filled next.
            __syncthreads();
            fill_stage([&](auto fetch) {
                const T* oldest = ring + stage * STAGE_SIZE;
                engine.multiply(directions, oldest, oldest + LEFT_SIZE, fetch);
            });
        }
    });
    await_copies<0>();
    __syncthreads();
    write_tile(p, engine, static_cast<Target*>(dynamic_shared()));
}
