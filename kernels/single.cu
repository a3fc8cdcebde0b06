// One common operation on dense floats of one type: no interpreter, few parameters, and all loads at once.

#include "include/program.cuh"

constexpr u32 THREADS = 256;

// An array with a stride of 1 or 0, or, if its address is zero, a constant.
struct Argument {
    Array array;
    i64 stride;
    u64 constant;
};

struct Single {
    u64 count;
    Operation operation;
    Array output;
    Argument first;
    Argument second;
};

// The elements of an argument, from the words that were read for it if it is dense.
template <typename T, Format FORMAT, typename Word, int N>
INLINE Vector<T, N> values_of(const Argument& argument, Vector<Word, N> words) {
    if (argument.stride != 0) {
        return decode<T>(FORMAT, converted<u64>(words));
    }
    const Word* stored = reinterpret_cast<const Word*>(argument.array.address);
    Vector<T, N> values;
    fill(values, stored != nullptr ? decode<T, 1>(FORMAT, {*stored}).at[0] : constant_from<T>(argument.constant));
    return values;
}

// Computes in `T`, on elements that are stored as `FORMAT` in a `Word` each.
template <typename T, typename Word, Format FORMAT>
INLINE void single(const Single& p) {
    constexpr int PACKS = 32 / sizeof(Pack<T>);
    u64 first = (u64(blockIdx.x) * blockDim.x * PACKS + threadIdx.x) * PACK;
    if (first >= p.count) {
        return;
    }
    Run runs[PACKS];
    Vector<Word, PACKS * PACK> firsts = {};
    Vector<Word, PACKS * PACK> seconds = {};
    EACH (pack, PACKS) {
        // Past the end a thread repeats its own first pack, which no other thread writes.
        u64 start = first + pack * PACK * blockDim.x;
        start = start < p.count ? start : first;
        runs[pack] = {i64(start), 1, u32(least<u64>(p.count - start, PACK))};
        if (p.first.stride != 0) {
            set_pack(firsts, pack, read_words<Word>(p.first.array, runs[pack]));
        }
        if (p.second.stride != 0) {
            set_pack(seconds, pack, read_words<Word>(p.second.array, runs[pack]));
        }
    }
    auto xs = values_of<T, FORMAT>(p.first, firsts);
    auto ys = values_of<T, FORMAT>(p.second, seconds);
    apply_common(p.operation, xs, ys, ys);
    EACH (pack, PACKS) {
        write_words(p.output, runs[pack], converted<Word>(encode(FORMAT, get_pack(xs, pack))));
    }
}

KERNEL(single_f16, Single, THREADS) {
    single<float, u16, F16>(p);
}

KERNEL(single_bf16, Single, THREADS) {
    single<float, u16, BF16>(p);
}

KERNEL(single_f32, Single, THREADS) {
    single<float, u32, F32>(p);
}

KERNEL(single_f64, Single, THREADS) {
    single<double, u64, F64>(p);
}
