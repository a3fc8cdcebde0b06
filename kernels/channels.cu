// The passes of a batch norm. The axes of the operands are the one inside the channels in memory, the channels, and the
// one outside them.

#include "include/strided.cuh"
#include "include/team.cuh"

constexpr u32 THREADS = 256;

// The loads of each operand that a thread has under way at once.
constexpr u32 RUN = 8;

// With a gradient, the sums of `dy`, `dy * (x - mean)` and `x - mean`. Without one, the mean and the variance.
struct Sums {
    Strided<3> input;
    Strided<3> gradient;
    Strided<3> mean;
    Strided<3> results[3];
    // [channel, part, 3]. The second dimension of the grid has the parts.
    double* partial_sums;
    Divisor inner;
    Teams teams;
    u32 channels;
    u32 length;
    u32 part_length;
    u32 parts;
};

// Moments are taken about the channel's first element, in DOUBLE, so that a large offset costs no accuracy.
template <typename T>
INLINE double centre(const Sums& p, i32 channel) {
    if (p.gradient.is_given()) {
        return p.mean.at<T>({0, channel, 0});
    }
    T first = p.input.at<T>({0, channel, 0});
    return first - first == 0 ? first : 0;
}

template <typename T>
INLINE void channel_sums(const Sums& p) {
    i32 channel = p.teams.team();
    bool wanted = u32(channel) < p.channels;
    u32 end = wanted ? min((blockIdx.y + 1) * p.part_length, p.length) : 0;
    double mean = wanted ? centre<T>(p, channel) : 0;
    double sums[3] = {};
    for (u32 first = blockIdx.y * p.part_length + p.teams.member(); first < end; first += RUN * p.teams.size) {
        T inputs[RUN];
        T gradients[RUN];
#pragma unroll
        for (u32 k = 0; k < RUN; ++k) {
            u32 outer = first + k * p.teams.size;
            if (outer < end) {
                i32 inner = split(outer, p.inner);
                inputs[k] = p.input.at<T>({inner, channel, i32(outer)});
                gradients[k] = p.gradient.is_given() ? p.gradient.at<T>({inner, channel, i32(outer)}) : 0;
            }
        }
#pragma unroll
        for (u32 k = 0; k < RUN; ++k) {
            if (first + k * p.teams.size < end) {
                double centred = inputs[k] - mean;
                double weight = p.gradient.is_given() ? gradients[k] : centred;
                sums[0] += weight;
                sums[1] += weight * centred;
                sums[2] += centred;
            }
        }
    }
#pragma unroll
    for (u32 k = 0; k < 3; ++k) {
        double total = p.teams.sum(sums[k]);
        if (wanted && p.teams.member() == 0) {
            p.partial_sums[(u64(channel) * p.parts + blockIdx.y) * 3 + k] = total;
        }
    }
}

// A team adds up the parts of a channel.
template <typename T>
INLINE void channel_totals(const Sums& p) {
    i32 channel = p.teams.team();
    u32 parts = u32(channel) < p.channels ? p.parts : 0;
    double sums[3] = {};
    for (u32 part = p.teams.member(); part < parts; part += p.teams.size) {
#pragma unroll
        for (u32 k = 0; k < 3; ++k) {
            sums[k] += p.partial_sums[(u64(channel) * p.parts + part) * 3 + k];
        }
    }
#pragma unroll
    for (u32 k = 0; k < 3; ++k) {
        sums[k] = p.teams.sum(sums[k]);
    }
    if (parts == 0 || p.teams.member() != 0) {
        return;
    }
    if (p.gradient.is_given()) {
        p.results[2].at<T>({0, channel, 0}) = sums[2];
    } else {
        double shift = sums[0] / p.length;
        double variance = sums[1] / p.length - shift * shift;
        sums[0] = centre<T>(p, channel) + shift;
        sums[1] = variance < 0 ? 0 : variance;
    }
    p.results[0].at<T>({0, channel, 0}) = sums[0];
    p.results[1].at<T>({0, channel, 0}) = sums[1];
}

// result = (input - mean) * slope + intercept + added * factor.
struct Affine {
    Strided<3> result;
    Strided<3> input;
    Strided<3> mean;
    Strided<3> slope;
    Strided<3> intercept;
    Strided<3> added;
    Strided<3> factor;
    Divisor inner;
    Divisor channels;
    u64 count;
};

template <typename T>
INLINE void channel_affine(const Affine& p) {
    u32 first = blockIdx.x * (THREADS * RUN) + threadIdx.x;
    T values[RUN];
    T* places[RUN];
    // The result may be the input, so a store would hold up the loads after it.
#pragma unroll
    for (u32 k = 0; k < RUN; ++k) {
        u32 outer = min(first + k * THREADS, u32(p.count) - 1);
        i32 inner = split(outer, p.inner);
        i32 channel = split(outer, p.channels);
        i32 index[3] = {inner, channel, i32(outer)};
        i32 own[3] = {0, channel, 0};
        values[k] = (p.input.at<T>(index) - p.mean.at<T>(own)) * p.slope.at<T>(own) + p.intercept.at<T>(own);
        if (p.added.is_given()) {
            values[k] += p.added.at<T>(index) * p.factor.at<T>(own);
        }
        places[k] = &p.result.at<T>(index);
    }
#pragma unroll
    for (u32 k = 0; k < RUN; ++k) {
        if (first + k * THREADS < u32(p.count)) {
            *places[k] = values[k];
        }
    }
}

KERNEL(channel_sums_f32, Sums, MOST_THREADS) {
    channel_sums<float>(p);
}

KERNEL(channel_sums_f64, Sums, MOST_THREADS) {
    channel_sums<double>(p);
}

KERNEL(channel_totals_f32, Sums, MOST_THREADS) {
    channel_totals<float>(p);
}

KERNEL(channel_totals_f64, Sums, MOST_THREADS) {
    channel_totals<double>(p);
}

KERNEL(channel_affine_f32, Affine, THREADS) {
    channel_affine<float>(p);
}

KERNEL(channel_affine_f64, Affine, THREADS) {
    channel_affine<double>(p);
}
