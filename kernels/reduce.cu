// Reductions of an array as it is stored, which need no interpreter, and the last pass of any that is cut into chunks.

#include "include/reduce.cuh"

// The program's one step loads an operand of the compute type, and the reduced axes are one loop. So a thread finds
// its first pack, and goes on from it in even strides.
template <typename T>
INLINE void reduce_stored(const Reduce& p) {
    constexpr int PACKS = 64 / sizeof(Pack<T>);
    u32 word = p.program.step(0).arguments[1];
    Array array = p.program.entry<Array>(word);
    i64 stride = p.program.entry<i64>(word + WORDS<Operand> + (p.along_rows ? 0 : p.program.outer_loops));
    reduce<T>(p, [&](Share share, Totals<T>& totals) {
        i64 position;
        Place place[] = {p.place(share.kept, share.first, position)};
        Run run[1];
        p.program.locate(word, place, run);
        u32 advance = p.along_rows ? share.step * PACK : share.step;
        i64 end = least(p.along_rows ? share.end * PACK : share.end, p.results.count);
        while (position < end) {
            Vector<T, PACKS * PACK> values = {};
            Span spans[PACKS];
            EACH (pack, PACKS) {
                u32 count = p.along_rows ? least<i64>(end - position, PACK) : place[0].count;
                spans[pack] = {position, position < end ? count : 0};
                if (position < end) {
                    set_pack(values, pack, read_words<T>(array, {run[0].offset, run[0].stride, count}));
                }
                position += advance;
                run[0].offset += advance * stride;
            }
            accumulate(p, totals, values, spans);
        }
    });
}

KERNEL(reduce_stored_f32, Reduce, REDUCING_THREADS, 3) {
    reduce_stored<float>(p);
}

KERNEL(reduce_stored_f64, Reduce, REDUCING_THREADS, 3) {
    reduce_stored<double>(p);
}

// A warp joins the chunks of one output.
template <typename W>
INLINE void finish(const Results& p) {
    u64 number = grid_thread() / WARP;
    if (number >= p.loops.count) {
        return;
    }
    Total<W> total = empty_total<W>(p.how);
    const Total<W>* partial = static_cast<const Total<W>*>(p.partial) + number * p.chunks;
    constexpr int LOADS = 8;
#pragma unroll 1
    for (u32 first = threadIdx.x % WARP; first < p.chunks; first += LOADS * WARP) {
        Total<W> loaded[LOADS];
        EACH (k, LOADS) {
            loaded[k] = partial[first + k * WARP < p.chunks ? first + k * WARP : first];
        }
        with_join<W>(p.how, [&](auto join) {
            EACH (k, LOADS) {
                if (first + k * WARP < p.chunks) {
                    join(total, loaded[k]);
                }
            }
        });
    }
    total = join_threads(p.how, total, 1, WARP);
    if (threadIdx.x % WARP == 0) {
        p.store(number, total);
    }
}

KERNEL(finish_f64, Results, REDUCING_THREADS) {
    finish<double>(p);
}

KERNEL(finish_i64, Results, REDUCING_THREADS) {
    finish<i64>(p);
}

KERNEL(finish_u64, Results, REDUCING_THREADS) {
    finish<u64>(p);
}
