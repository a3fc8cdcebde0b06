// Reductions of an array as it is stored, which need no interpreter, and the last pass of any that is cut into chunks.

#include "include/reduce.cuh"

// Stands for a program whose one step loads an operand of the compute type.
template <typename Number>
class Reader {
  public:
    using T = Number;
    static constexpr int PACKS = 64 / sizeof(Pack<T>);

    INLINE explicit Reader(const Program& program)
        : program(program), word(program.step(0).arguments[1]), array(program.entry<Array>(word)) {}

    INLINE Vector<T, PACKS * PACK> run(const Place (&places)[PACKS]) const {
        Vector<T, PACKS * PACK> values;
        Run runs[PACKS];
        program.locate(word, places, runs);
        EACH (pack, PACKS) {
            set_pack(values, pack, read_words<T>(array, runs[pack]));
        }
        return values;
    }

  private:
    const Program& program;
    u32 word;
    Array array;
};

KERNEL(reduce_stored_f32, Reduce, REDUCING_THREADS, 3) {
    reduce<Reader<float>>(p);
}

KERNEL(reduce_stored_f64, Reduce, REDUCING_THREADS, 3) {
    reduce<Reader<double>>(p);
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
    with_join<W>(p.how, [&](auto join) {
#pragma unroll 4
        for (u32 chunk = threadIdx.x % WARP; chunk < p.chunks; chunk += WARP) {
            join(total, partial[chunk]);
        }
    });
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
