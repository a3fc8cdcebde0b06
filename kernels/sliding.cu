// FLOAT convolutions whose window slides along an outer axis, one element at a time. A thread has a run of neighbouring
// positions on that axis for several filters, so each element that it loads serves all the taps of the axis. The other
// axes are a contraction's. Neighbouring threads read neighbouring elements, so the image needs no shared memory.

#include "include/product/contraction.cuh"

constexpr u32 SLIDING_THREADS = 128;
constexpr u32 RUN = 8;

// The steps whose weights shared memory holds.
constexpr u32 CHUNK = 64;

// The grid's rows are the groups.
struct Sliding {
    Factor image;
    const float* weights;
    float* output;
    // Null if there is none.
    const float* bias;
    Loops<ROLES, 4> columns;
    Loops<ROLES, 4> steps;
    i64 filter_strides[ROLES];
    i64 group_strides[ROLES];
    i64 position_strides[ROLES];
    i64 tap_stride;
    Divisor filter_blocks;
    Divisor runs;
    u32 filters;
    u32 positions;
    // The image's guard for the sliding axis, or zero.
    u32 guard;
};

template <u32 TAPS, u32 FILTERS>
INLINE void sliding(const Sliding& p) {
    constexpr u32 WINDOW = RUN + TAPS - 1;
    struct Window {
        float at[WINDOW];
    };
    __shared__ Vector<float, FILTERS> weights[CHUNK][TAPS];
    // The last entry is past the end, so that the loads may run one step ahead.
    __shared__ Place steps[CHUNK + 1];
    __shared__ i64 weight_offsets[CHUNK];

    u32 strip = p.filter_blocks.divide_narrow(blockIdx.x);
    u32 column_block = p.runs.divide_narrow(strip);
    u32 first_filter = (blockIdx.x - strip * u32(p.filter_blocks.value)) * FILTERS;
    u32 first_position = (strip - column_block * u32(p.runs.value)) * RUN;
    u64 column = u64(column_block) * SLIDING_THREADS + threadIdx.x;
    u32 positions = column < p.columns.count ? min(p.positions - first_position, RUN) : 0;
    u32 filters = min(p.filters - first_filter, FILTERS);
    Offsets<ROLES> own = p.columns.offsets(positions > 0 ? column : 0);
#pragma unroll
    for (u32 role = 0; role < ROLES; ++role) {
        own.of[role] += blockIdx.y * p.group_strides[role] + first_filter * p.filter_strides[role] +
                        first_position * p.position_strides[role];
    }
    const float* image = static_cast<const float*>(p.image.data) + (p.image.origin.offset + own.of[RIGHT]);
    u32 code = p.image.origin.code + u32(own.of[CODE]);

    // A bit for each element of the window that the sliding axis has.
    u32 present = 0;
#pragma unroll
    for (u32 k = 0; k < WINDOW; ++k) {
        bool needed = positions > 0 && k + 1 < positions + TAPS;
        present |= u32(needed && p.image.holds(code + k * u32(p.position_strides[CODE]), p.guard)) << k;
    }
    auto load = [&](Place step) {
        u32 wanted = p.image.holds(code + step.code, p.image.guards & ~p.guard) ? present : 0;
        const float* source = image + step.offset;
        Window window;
#pragma unroll
        for (u32 k = 0; k < WINDOW; ++k) {
            window.at[k] = wanted >> k & 1 ? __ldg(source + k * p.position_strides[RIGHT]) : 0;
        }
        return window;
    };

    float sums[FILTERS][RUN] = {};
#pragma unroll 1
    for (u64 first = 0; first < p.steps.count; first += CHUNK) {
        u32 count = min(p.steps.count - first, u64(CHUNK));
        if (threadIdx.x < count) {
            Offsets<ROLES> step = p.steps.offsets(first + threadIdx.x);
            steps[threadIdx.x] = {step.of[RIGHT], u32(step.of[CODE])};
            weight_offsets[threadIdx.x] = step.of[LEFT];
        } else if (threadIdx.x == count) {
            steps[count] = {0, PAST_THE_END};
        }
        __syncthreads();
        Window next = load(steps[0]);
        u32 filter = threadIdx.x % FILTERS;
#pragma unroll 4
        for (u32 step = threadIdx.x / FILTERS; step < count; step += SLIDING_THREADS / FILTERS) {
            const float* taps = p.weights + (own.of[LEFT] + filter * p.filter_strides[LEFT] + weight_offsets[step]);
#pragma unroll
            for (u32 tap = 0; tap < TAPS; ++tap) {
                weights[step][tap].at[filter] = filter < filters ? __ldg(taps + tap * p.tap_stride) : 0;
            }
        }
        __syncthreads();
#pragma unroll 1
        for (u32 step = 0; step < count; ++step) {
            Window window = next;
            next = load(steps[step + 1]);
#pragma unroll
            for (u32 tap = 0; tap < TAPS; ++tap) {
                Vector<float, FILTERS> factors = weights[step][tap];
#pragma unroll
                for (u32 k = 0; k < FILTERS * RUN; ++k) {
                    sums[k / RUN][k % RUN] += factors.at[k / RUN] * window.at[k % RUN + tap];
                }
            }
        }
        __syncthreads();
    }

#pragma unroll
    for (u32 filter = 0; filter < FILTERS; ++filter) {
        if (filter < filters) {
            float bias = p.bias != nullptr ? __ldg(p.bias + (own.of[ADDEND] + filter * p.filter_strides[ADDEND])) : 0;
            float* output = p.output + (own.of[OUTPUT] + filter * p.filter_strides[OUTPUT]);
#pragma unroll
            for (u32 k = 0; k < RUN; ++k) {
                if (k < positions) {
                    output[k * p.position_strides[OUTPUT]] = sums[filter][k] + bias;
                }
            }
        }
    }
}

KERNEL(sliding_3_by_8, Sliding, SLIDING_THREADS, 4) {
    sliding<3, 8>(p);
}

KERNEL(sliding_3_by_4, Sliding, SLIDING_THREADS, 5) {
    sliding<3, 4>(p);
}

KERNEL(sliding_5_by_8, Sliding, SLIDING_THREADS, 4) {
    sliding<5, 8>(p);
}

KERNEL(sliding_5_by_4, Sliding, SLIDING_THREADS, 5) {
    sliding<5, 4>(p);
}
