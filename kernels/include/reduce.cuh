// Reductions. Packs run along the reduced axes or along the kept ones, whichever are faster in memory, and so do a
// warp's threads. The order in which values are joined depends only on the launch, so results are reproducible.
#pragma once

#include "include/program.cuh"

constexpr u32 REDUCING_THREADS = 256;

// nd4j_core::Reduction.
enum class How : u32 { SUM, MEAN, PRODUCT, MIN, MAX, ARG_MIN, ARG_MAX };

template <typename T>
struct WideOf {
    using Type = T;
};

template <>
struct WideOf<float> {
    using Type = double;
};

// What has been made of some values so far. The position is that of the extreme, if one is searched for.
template <typename W>
struct alignas(16) Total {
    W value;
    i64 position;
};

template <typename W>
INLINE Total<W> empty_total(How how) {
    W extreme = how == How::MIN || how == How::ARG_MIN ? highest<W>() : lowest<W>();
    return {how >= How::MIN ? extreme : W(how == How::PRODUCT), highest<i64>()};
}

template <typename W>
INLINE bool beats(How how, W value, W other) {
    return (how == How::ARG_MAX ? value > other : value < other) || (value != value && other == other);
}

// Calls `work` with the function that joins a second total to a first, so that loops need not decide it at each turn.
template <typename W, typename Work>
INLINE void with_join(How how, Work work) {
    if (how <= How::MEAN) {
        work([](Total<W>& total, Total<W> other) { total.value = plus(total.value, other.value); });
    } else if (how == How::PRODUCT) {
        work([](Total<W>& total, Total<W> other) { total.value = times(total.value, other.value); });
    } else if (how == How::MIN) {
        work([](Total<W>& total, Total<W> other) { total.value = least(total.value, other.value); });
    } else if (how == How::MAX) {
        work([](Total<W>& total, Total<W> other) { total.value = greatest(total.value, other.value); });
    } else {
        work([how](Total<W>& total, Total<W> other) {
            bool earlier = other.position < total.position && !beats(how, total.value, other.value);
            if (earlier || beats(how, other.value, total.value)) {
                total = other;
            }
        });
    }
}

template <typename W>
INLINE void join(How how, Total<W>& total, Total<W> other) {
    with_join<W>(how, [&](auto join) { join(total, other); });
}

// Joins the totals of each `count` threads that are `stride` apart, both powers of two, into the first one's.
// The whole block must call it.
template <typename W>
INLINE Total<W> join_threads(How how, Total<W> total, u32 stride, u32 count) {
    __shared__ Total<W> totals[REDUCING_THREADS];
    u32 span = stride * count;
#pragma unroll 1
    for (u32 apart = stride; apart < span && apart < WARP; apart *= 2) {
        i64 position = how >= How::ARG_MIN ? __shfl_xor_sync(ALL_LANES, total.position, apart) : 0;
        join(how, total, {__shfl_xor_sync(ALL_LANES, total.value, apart), position});
    }
    u32 step = stride > WARP ? stride : WARP;
    if (span > step) {
        totals[threadIdx.x] = total;
        __syncthreads();
        if ((threadIdx.x & (span - 1)) < stride) {
#pragma unroll 1
            for (u32 apart = step; apart < span; apart += step) {
                join(how, total, totals[threadIdx.x + apart]);
            }
        }
        __syncthreads();
    }
    return total;
}

// Where totals go.
struct Results {
    How how;
    // The number of pieces into which each output's values are cut. If it is above one, `partial` takes their totals.
    u32 chunks;
    void* partial;
    // The number of values for each output.
    u64 count;
    Array output;
    Loops<1> loops;

    template <typename W>
    INLINE void store(u64 number, Total<W> total) const {
        i64 offset = loops.offsets(number).of[0];
        if (how >= How::ARG_MIN) {
            store_one(output, offset, total.position);
        } else {
            store_one(output, offset, how == How::MEAN ? divided<W>(total.value, count) : total.value);
        }
    }
};

// The program's loops are those along which packs run, and then the others.
struct Reduce {
    // Whether packs run along the reduced axes.
    u32 along_rows;
    // The logarithm of the number of a block's threads that lie side by side in the direction of the packs.
    u32 side_by_side;
    // The number of rows in that direction.
    u64 rows;
    // The extents of the kept and the reduced axes, and of a chunk: in packs in that direction, else in elements.
    u64 kept;
    u64 reduced;
    u64 chunk;
    Results results;
    Program program;

    // Where a pack lies. `position` becomes that of its first element among those that are reduced.
    INLINE Place place(u64 kept_unit, u64 reduced_unit, i64& position) const {
        Place place = program.row.place(along_rows ? reduced_unit : kept_unit);
        position = along_rows ? place.row * program.row.length + place.column : reduced_unit;
        place.row += (along_rows ? kept_unit : reduced_unit) * rows;
        return place;
    }
};

// A thread's work for one unit of the kept axes: every `step`th unit of the reduced ones from `first` up to `end`.
struct Share {
    u64 kept;
    u64 first;
    u64 end;
    u32 step;
};

// A total for each element of a pack.
template <typename T>
using Totals = Total<typename WideOf<T>::Type>[PACK];

// The position of a pack's first element among those that are reduced, and the number of its elements that count.
struct Span {
    i64 position;
    u32 count;
};

template <typename T, int PACKS>
INLINE void accumulate(const Reduce& p, Totals<T>& totals, Vector<T, PACKS * PACK> values, const Span (&spans)[PACKS]) {
    with_join<typename WideOf<T>::Type>(p.results.how, [&](auto join) {
        EACH (pack, PACKS) {
            EACH (k, PACK) {
                if (u32(k) < spans[pack].count) {
                    join(totals[k], {values.at[pack * PACK + k], spans[pack].position + k * p.along_rows});
                }
            }
        }
    });
}

// The grid's rows are the chunks. `fold` adds a share, which is not empty, to a thread's totals.
template <typename T, typename Fold>
INLINE void reduce(const Reduce& p, Fold fold) {
    using W = typename WideOf<T>::Type;
    How how = p.results.how;
    u32 wide = 1u << p.side_by_side;
    u32 deep = blockDim.x >> p.side_by_side;
    u32 across = threadIdx.x & (wide - 1);
    u32 down = threadIdx.x >> p.side_by_side;
    u32 keepers = p.along_rows ? deep : wide;
    u32 reducers = p.along_rows ? wide : deep;
    u32 reducer = p.along_rows ? across : down;
    u64 start = blockIdx.y * p.chunk;
    u64 end = least(start + p.chunk, p.reduced);

    for (u64 strip = u64(blockIdx.x) * keepers; strip < p.kept; strip += u64(gridDim.x) * keepers) {
        u64 kept = strip + (p.along_rows ? down : across);
        Totals<T> totals;
        EACH (k, PACK) {
            totals[k] = empty_total<W>(how);
        }
        if (kept < p.kept && start + reducer < end) {
            fold(Share{kept, start + reducer, end, reducers}, totals);
        }
        Place outputs = p.along_rows ? Place{0, kept, 1} : p.program.row.place(kept);
        Total<W> total = empty_total<W>(how);
        // The totals rotate through the first, since an array that a variable indexes cannot stay in registers.
#pragma unroll 1
        for (u32 turn = 0; turn < PACK; ++turn) {
            join(how, total, totals[0]);
            EACH (k, PACK - 1) {
                totals[k] = totals[k + 1];
            }
            if (p.along_rows && turn + 1 < PACK) {
                continue;
            }
            total = join_threads(how, total, p.along_rows ? 1 : wide, reducers);
            u32 k = p.along_rows ? 0 : turn;
            if (reducer == 0 && kept < p.kept && k < outputs.count) {
                u64 number = outputs.row * p.program.row.length + outputs.column + k;
                if (p.results.chunks > 1) {
                    static_cast<Total<W>*>(p.results.partial)[number * p.results.chunks + blockIdx.y] = total;
                } else {
                    p.results.store(number, total);
                }
            }
            total = empty_total<W>(how);
        }
    }
}
