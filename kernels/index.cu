// Gather and scatter. The host has had the indices checked, but another thread may have changed them since, so these
// kernels still pass over any that is out of range.

#include "include/array.cuh"
#include "include/loops.cuh"

constexpr u32 THREADS = 256;
constexpr int WORDS_PER_THREAD = 4;

struct CheckIndices {
    const i64* indices;
    u64 length;
    Fault* fault;
    Loops<1> loops;
};

KERNEL(check_indices, CheckIndices, THREADS) {
    if (grid_thread() < p.loops.count) {
        i64 index = p.indices[p.loops.offsets(grid_thread()).of[0]];
        if (u64(index) >= p.length) {
            *p.fault = {1, index};
        }
    }
}

// The operands of the loops are the output, the source at position 0 of its axis, and the indices.
struct Gather {
    void* output;
    const void* source;
    const i64* indices;
    u64 length;
    i64 stride;
    Loops<3> loops;
};

template <typename Word>
INLINE void gather(const Gather& p) {
    u64 first = u64(blockIdx.x) * (THREADS * WORDS_PER_THREAD) + threadIdx.x;
    if (first >= p.loops.count) {
        return;
    }
    // Each round of loads is under way before the next waits for one. Past the end a thread repeats its first word.
    Offsets<3> offsets[WORDS_PER_THREAD];
    i64 indices[WORDS_PER_THREAD];
    Word words[WORDS_PER_THREAD] = {};
    EACH (k, WORDS_PER_THREAD) {
        offsets[k] = p.loops.offsets(first + k * THREADS < p.loops.count ? first + k * THREADS : first);
        indices[k] = p.indices[offsets[k].of[2]];
    }
    EACH (k, WORDS_PER_THREAD) {
        if (u64(indices[k]) < p.length) {
            words[k] = static_cast<const Word*>(p.source)[offsets[k].of[1] + indices[k] * p.stride];
        }
    }
    EACH (k, WORDS_PER_THREAD) {
        static_cast<Word*>(p.output)[offsets[k].of[0]] = words[k];
    }
}

KERNEL(gather_1, Gather, THREADS) {
    gather<u8>(p);
}

KERNEL(gather_2, Gather, THREADS) {
    gather<u16>(p);
}

KERNEL(gather_4, Gather, THREADS) {
    gather<u32>(p);
}

KERNEL(gather_8, Gather, THREADS) {
    gather<u64>(p);
}

KERNEL(gather_16, Gather, THREADS) {
    gather<Vector<u32, 4>>(p);
}

// nd4j_core::Combine.
enum class Combine : u64 { ASSIGN, ADD, SUBTRACT, MULTIPLY, DIVIDE, MIN, MAX };

// The indices have been sorted stably along the axis, so the updates of one element stand together and in order.
// The operands of the loops are the updates, the target at position 0 of its axis, the sorted indices, and the position
// along the axis.
struct Scatter {
    Combine how;
    Array updates;
    i64 update_stride;
    u64 update_count;
    Array target;
    i64 target_stride;
    u64 length;
    const i64* sorted;
    // Where each sorted index stood. It is laid out as they are.
    const i64* origins;
    i64 index_stride;
    Loops<4> loops;
};

template <typename T>
INLINE T combine(Combine how, T x, T y) {
    switch (how) {
    case Combine::ADD:
        return plus(x, y);
    case Combine::SUBTRACT:
        return minus(x, y);
    case Combine::MULTIPLY:
        return times(x, y);
    case Combine::DIVIDE:
        return divided(x, y);
    case Combine::MIN:
        return least(x, y);
    default:
        return greatest(x, y);
    }
}

// One thread does all the updates of an element, so there are no atomics, and the result is the CPU's to the bit.
template <typename T>
INLINE void scatter(const Scatter& p) {
    constexpr int BATCH = 8;
    if (grid_thread() >= p.loops.count) {
        return;
    }
    Offsets<4> offsets = p.loops.offsets(grid_thread());
    i64 position = offsets.of[3];
    i64 remaining = p.update_count - position;
    // These count from this thread's own position.
    auto index_at = [&](i64 k) { return p.sorted[offsets.of[2] + k * p.index_stride]; };
    auto update_at = [&](i64 k) {
        return offsets.of[0] + (p.origins[offsets.of[2] + k * p.index_stride] - position) * p.update_stride;
    };
    i64 index = index_at(0);
    if (u64(index) >= p.length) {
        return;
    }
    i64 target = offsets.of[1] + index * p.target_stride;
    bool more = remaining > 1 && index_at(1) == index;
    if (p.how == Combine::ASSIGN) {
        if (!more) {
            write_bits(p.target, target, read_bits(p.updates, update_at(0)));
        }
        return;
    }
    if (position > 0 && index_at(-1) == index) {
        return;
    }
    T total = combine(p.how, load_one<T>(p.target, target), load_one<T>(p.updates, update_at(0)));
    // Repeats are read in batches, so that their loads overlap.
    for (i64 first = 1; more; first += BATCH) {
        Vector<i64, BATCH> places;
        bool same[BATCH];
        EACH (k, BATCH) {
            i64 within = least(first + k, remaining - 1);
            same[k] = index_at(within) == index && first + k < remaining;
            places.at[k] = update_at(within);
        }
        Vector<T, BATCH> updates = decode<T>(p.updates.format, read_bits(p.updates, places));
        EACH (k, BATCH) {
            total = same[k] ? combine(p.how, total, updates.at[k]) : total;
        }
        more = same[BATCH - 1];
    }
    store_one(p.target, target, total);
}

KERNEL(scatter_f32, Scatter, THREADS) {
    scatter<float>(p);
}

KERNEL(scatter_f64, Scatter, THREADS) {
    scatter<double>(p);
}

KERNEL(scatter_i64, Scatter, THREADS) {
    scatter<i64>(p);
}

KERNEL(scatter_u64, Scatter, THREADS) {
    scatter<u64>(p);
}
