// Max and average pooling. A thread makes one element, so a gradient is gathered from its windows and needs no atomics.
// The axes of the operands are the image, the channel and three spatial ones.

#include "include/number.cuh"
#include "include/strided.cuh"

constexpr u32 THREADS = 256;
constexpr int SPATIAL = 3;

enum : u32 { MAX, AVERAGE, AVERAGE_WITH_PADDING };

struct Range {
    i32 first;
    i32 end;
};

struct Window {
    Divisor stride;
    Divisor dilation;
    i32 size;
    i32 padding;
    i32 length;
    i32 positions;

    // The coordinate of the first tap.
    INLINE i32 start(i32 position) const {
        return position * i32(stride.value) - padding;
    }

    INLINE i32 taps_before(i32 edge, i32 position) const {
        return min(i32(dilation.divide_narrow(max(edge - start(position), 0) + i32(dilation.value) - 1)), size);
    }

    INLINE Range taps_inside(i32 position) const {
        return {taps_before(0, position), taps_before(length, position)};
    }

    // The positions whose first and last taps enclose a coordinate.
    INLINE Range positions_round(i32 coordinate) const {
        i32 beyond_first_window = max(coordinate + padding - (size - 1) * i32(dilation.value), 0);
        return {i32(stride.divide_narrow(beyond_first_window + i32(stride.value) - 1)),
                min(i32(stride.divide_narrow(coordinate + padding)) + 1, positions)};
    }

    // The tap of an enclosing window that reads a coordinate, or -1 if it falls between two.
    INLINE i32 tap_at(i32 coordinate, i32 position) const {
        u32 tap = coordinate - start(position);
        return split(tap, dilation) == 0 ? i32(tap) : -1;
    }
};

// Forward, `source` is the input. Backward, it is the output's gradient.
struct Pooling {
    Strided<5> result;
    Strided<5> source;
    // The number of each window's greatest tap. If it is given, the forward kernel stores only that.
    Strided<5> winners;
    Window windows[SPATIAL];
    // The lengths of what is made, in memory order: channels if they are innermost, the spatial axes, and channels if
    // they are not.
    Divisor lengths[SPATIAL + 2];
    u32 count;
    u32 how;
};

INLINE void locate(const Pooling& p, i32 (&index)[5]) {
    u32 turn = grid_thread();
    index[1] = split(turn, p.lengths[0]);
#pragma unroll
    for (int level = 1; level <= SPATIAL; ++level) {
        index[5 - level] = split(turn, p.lengths[level]);
    }
    index[1] += split(turn, p.lengths[SPATIAL + 1]);
    index[0] = turn;
}

// What an average divides by, along one axis.
INLINE i32 counted(const Pooling& p, int axis, i32 position) {
    Range taps = p.windows[axis].taps_inside(position);
    return p.how == AVERAGE ? max(taps.end - taps.first, 1) : p.windows[axis].size;
}

template <typename T>
INLINE void pool(const Pooling& p) {
    if (grid_thread() >= p.count) {
        return;
    }
    i32 index[5];
    locate(p, index);
    Range taps[SPATIAL];
    i32 starts[SPATIAL];
    i32 count = 1;
#pragma unroll
    for (int axis = 0; axis < SPATIAL; ++axis) {
        taps[axis] = p.windows[axis].taps_inside(index[2 + axis]);
        starts[axis] = p.windows[axis].start(index[2 + axis]);
        count *= counted(p, axis, index[2 + axis]);
    }
    auto coordinate = [&](int axis, i32 tap) { return starts[axis] + tap * i32(p.windows[axis].dilation.value); };
    T sum = 0;
    T best = lowest<T>();
    i32 winner = 0;
#pragma unroll 1
    for (i32 i = taps[0].first; i < taps[0].end; ++i) {
#pragma unroll 1
        for (i32 j = taps[1].first; j < taps[1].end; ++j) {
            for (i32 k = taps[2].first; k < taps[2].end; ++k) {
                T value = p.source.at<T>({index[0], index[1], coordinate(0, i), coordinate(1, j), coordinate(2, k)});
                sum += value;
                if (!(value <= best) && best == best) {
                    best = value;
                    winner = (i * p.windows[1].size + j) * p.windows[2].size + k;
                }
            }
        }
    }
    if (p.winners.is_given()) {
        p.winners.at<i32>(index) = winner;
    } else {
        p.result.at<T>(index) = p.how == MAX ? best : sum / count;
    }
}

template <typename T>
INLINE void pool_backward(const Pooling& p) {
    if (grid_thread() >= p.count) {
        return;
    }
    i32 index[5];
    locate(p, index);
    Range round[SPATIAL];
#pragma unroll
    for (int axis = 0; axis < SPATIAL; ++axis) {
        round[axis] = p.windows[axis].positions_round(index[2 + axis]);
    }
    T sum = 0;
#pragma unroll 1
    for (i32 i = round[0].first; i < round[0].end; ++i) {
        i32 depth = p.windows[0].tap_at(index[2], i);
#pragma unroll 1
        for (i32 j = round[1].first; j < round[1].end; ++j) {
            i32 row = p.windows[1].tap_at(index[3], j);
#pragma unroll 1
            for (i32 k = round[2].first; k < round[2].end; ++k) {
                i32 column = p.windows[2].tap_at(index[4], k);
                if ((depth | row | column) < 0) {
                    continue;
                }
                i32 position[5] = {index[0], index[1], i, j, k};
                T gradient = p.source.at<T>(position);
                if (p.how != MAX) {
                    sum += gradient / (counted(p, 0, i) * counted(p, 1, j) * counted(p, 2, k));
                } else if (p.winners.at<i32>(position) ==
                           (depth * p.windows[1].size + row) * p.windows[2].size + column) {
                    sum += gradient;
                }
            }
        }
    }
    p.result.at<T>(index) = sum;
}

KERNEL(pool_f32, Pooling, THREADS) {
    pool<float>(p);
}

KERNEL(pool_f64, Pooling, THREADS) {
    pool<double>(p);
}

KERNEL(pool_backward_f32, Pooling, THREADS) {
    pool_backward<float>(p);
}

KERNEL(pool_backward_f64, Pooling, THREADS) {
    pool_backward<double>(p);
}
