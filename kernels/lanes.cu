// Softmax and layer norms, and their gradients. A team of threads keeps a lane, which is a row or a column, in
// registers, so each element is read once and written once.

#include "include/elementary.cuh"
#include "include/strided.cuh"
#include "include/team.cuh"

// The elements of a lane that a thread keeps. It reads any more again for each pass.
constexpr u32 KEPT = 16;

// The axes of the operands are the lane, and then two across the lanes.
struct Lanes {
    Strided<3> result;
    Strided<3> input;
    Strided<3> gradient;
    Strided<3> gain;
    Strided<3> bias;
    Strided<3> means;
    Strided<3> inverse_deviations;
    Divisor inner_lanes;
    Teams teams;
    u32 length;
    u32 count;
    u32 logarithms;
};

// A thread's share of its team's lane. `BACKWARD` says whether there is a gradient.
template <typename T, bool BACKWARD>
struct Lane {
    const Lanes& p;
    i32 inner;
    i32 outer;
    u32 member;
    // Zero for the teams past the last lane, which only keep the others company at barriers.
    u32 length;
    T inputs[KEPT];
    T gradients[KEPT];

    INLINE Lane(const Lanes& p) : p(p), member(p.teams.member()) {
        u32 number = p.teams.team();
        length = number < p.count ? p.length : 0;
        inner = split(number, p.inner_lanes);
        outer = number;
#pragma unroll
        for (u32 k = 0; k < KEPT; ++k) {
            u32 index = member + k * p.teams.size;
            inputs[k] = index < length ? at(p.input, index) : 0;
            gradients[k] = BACKWARD && index < length ? at(p.gradient, index) : 0;
        }
    }

    INLINE T& at(const Strided<3>& operand, i32 index) const {
        return operand.at<T>({index, inner, outer});
    }

    INLINE T gain(u32 index) const {
        return p.gain.is_given() ? at(p.gain, index) : 1;
    }

    // Calls `visit` with the index, the input and the gradient of each element.
    template <typename Visit>
    INLINE void each(Visit visit) const {
#pragma unroll
        for (u32 k = 0; k < KEPT; ++k) {
            u32 index = member + k * p.teams.size;
            if (index < length) {
                visit(index, inputs[k], gradients[k]);
            }
        }
#pragma unroll 4
        for (u32 index = member + KEPT * p.teams.size; index < length; index += p.teams.size) {
            visit(index, at(p.input, index), BACKWARD ? at(p.gradient, index) : 0);
        }
    }

    template <typename Term>
    INLINE T sum(Term term) const {
        T total = 0;
        each([&](u32 index, T x, T dy) { total += term(index, x, dy); });
        return p.teams.sum(total);
    }

    template <typename Value>
    INLINE void store(Value value) const {
        each([&](u32 index, T x, T dy) { at(p.result, index) = value(index, x, dy); });
    }
};

template <typename T>
INLINE void softmax(const Lanes& p) {
    Lane<T, false> lane(p);
    // This passes over a NaN, which spoils the total all the same.
    T largest = lowest<T>();
    lane.each([&](u32, T x, T) { largest = max(largest, x); });
    largest = p.teams.fold(largest, [](T first, T second) { return max(first, second); });
    T total = lane.sum([&](u32, T x, T) { return quick_exponential(x - largest); });
    if (p.logarithms) {
        T shift = logarithm(total);
        lane.store([&](u32, T x, T) { return x - largest - shift; });
    } else {
        T scale = 1 / total;
        lane.store([&](u32, T x, T) { return quick_exponential(x - largest) * scale; });
    }
}

// The input is the softmax's result.
template <typename T>
INLINE void softmax_backward(const Lanes& p) {
    Lane<T, true> lane(p);
    T total = lane.sum([&](u32, T y, T dy) { return p.logarithms ? dy : y * dy; });
    if (p.logarithms) {
        lane.store([&](u32, T y, T dy) { return dy - quick_exponential(y) * total; });
    } else {
        lane.store([&](u32, T y, T dy) { return y * (dy - total); });
    }
}

template <typename T>
struct Standard {
    T mean;
    T inverse_deviation;

    template <bool BACKWARD>
    INLINE Standard(const Lane<T, BACKWARD>& lane) {
        // Summing differences from the first value makes the mean of equal values exact, and their variance zero.
        T first = lane.length > 0 ? lane.at(lane.p.input, 0) : 0;
        mean = first + lane.sum([&](u32, T x, T) { return x - first; }) / lane.p.length;
        T variance = lane.sum([&](u32, T x, T) { return (x - mean) * (x - mean); }) / lane.p.length;
        inverse_deviation = variance == 0 ? 0 : 1 / square_root(variance);
    }

    INLINE T operator()(T x) const {
        return (x - mean) * inverse_deviation;
    }
};

template <typename T>
INLINE void layer_norm(const Lanes& p) {
    Lane<T, false> lane(p);
    Standard<T> standard(lane);
    lane.store([&](u32 index, T x, T) {
        return standard(x) * lane.gain(index) + (p.bias.is_given() ? lane.at(p.bias, index) : 0);
    });
}

// Also stores each lane's statistics, if they are wanted for the gain's gradient.
template <typename T>
INLINE void layer_norm_backward(const Lanes& p) {
    Lane<T, true> lane(p);
    Standard<T> standard(lane);
    T level = lane.sum([&](u32 index, T, T dy) { return dy * lane.gain(index); }) / p.length;
    T slope = lane.sum([&](u32 index, T x, T dy) { return dy * lane.gain(index) * standard(x); }) / p.length;
    lane.store([&](u32 index, T x, T dy) {
        return (dy * lane.gain(index) - (standard(x) * slope + level)) * standard.inverse_deviation;
    });
    if (p.means.is_given() && lane.member == 0 && lane.length > 0) {
        lane.at(p.means, 0) = standard.mean;
        lane.at(p.inverse_deviations, 0) = standard.inverse_deviation;
    }
}

KERNEL(softmax_f32, Lanes, MOST_THREADS) {
    softmax<float>(p);
}

KERNEL(softmax_f64, Lanes, MOST_THREADS) {
    softmax<double>(p);
}

KERNEL(softmax_backward_f32, Lanes, MOST_THREADS) {
    softmax_backward<float>(p);
}

KERNEL(softmax_backward_f64, Lanes, MOST_THREADS) {
    softmax_backward<double>(p);
}

KERNEL(layer_norm_f32, Lanes, MOST_THREADS) {
    layer_norm<float>(p);
}

KERNEL(layer_norm_f64, Lanes, MOST_THREADS) {
    layer_norm<double>(p);
}

KERNEL(layer_norm_backward_f32, Lanes, MOST_THREADS) {
    layer_norm_backward<float>(p);
}

KERNEL(layer_norm_backward_f64, Lanes, MOST_THREADS) {
    layer_norm_backward<double>(p);
}
