// One common operation on dense arrays of the compute type: no interpreter, few parameters, and all loads at once.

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

template <typename T>
INLINE Pack<T> read(const Argument& argument, Run run) {
    if (argument.stride != 0) {
        return read_words<T>(argument.array, run);
    }
    const T* stored = reinterpret_cast<const T*>(argument.array.address);
    Pack<T> pack;
    fill(pack, stored != nullptr ? *stored : constant_from<T>(argument.constant));
    return pack;
}

template <typename T>
INLINE void single(const Single& p) {
    constexpr int PACKS = 32 / sizeof(Pack<T>);
    u64 first = (u64(blockIdx.x) * blockDim.x * PACKS + threadIdx.x) * PACK;
    if (first >= p.count) {
        return;
    }
    Run runs[PACKS];
    Vector<T, PACKS * PACK> xs;
    Vector<T, PACKS * PACK> ys;
    EACH (pack, PACKS) {
        // Past the end a thread repeats its own first pack, which no other thread writes.
        u64 start = first + pack * PACK * blockDim.x;
        start = start < p.count ? start : first;
        runs[pack] = {i64(start), 1, u32(least<u64>(p.count - start, PACK))};
        set_pack(xs, pack, read<T>(p.first, runs[pack]));
        set_pack(ys, pack, read<T>(p.second, runs[pack]));
    }
    apply_common(p.operation, xs, ys, ys);
    EACH (pack, PACKS) {
        write_words(p.output, runs[pack], get_pack(xs, pack));
    }
}

KERNEL(single_f32, Single, THREADS) {
    single<float>(p);
}

KERNEL(single_f64, Single, THREADS) {
    single<double>(p);
}
