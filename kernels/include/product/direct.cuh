// Contractions that would leave a tile almost empty, such as a matrix times a vector or a depthwise convolution, and
// the adding up of sums that were cut into parts.
#pragma once

#include "include/product/contraction.cuh"

// The places of an element of the result, given its number in [batch, row, column].
struct Element {
    Place starts[2];
    Target target;

    INLINE Element(const Contraction& p, u64 number) {
        u64 line = p.side_lengths[RIGHT].divide(number);
        u64 matrix = p.side_lengths[LEFT].divide(line);
        Offsets<ROLES> batch = p.batch.offsets(matrix);
        u64 turns[2] = {line - matrix * p.sides[LEFT].count, number - line * p.sides[RIGHT].count};
        target = {batch.of[OUTPUT], batch.of[ADDEND]};
#pragma unroll
        for (u32 side = 0; side < 2; ++side) {
            Offsets<ROLES> own = p.sides[side].offsets(turns[side]);
            Place origin = p.factors[side].origin;
            starts[side] = {origin.offset + batch.of[side] + own.of[side], origin.code + u32(own.of[CODE])};
            target = target + Target{own.of[OUTPUT], own.of[ADDEND]};
        }
    }

    template <typename Format>
    INLINE typename Format::Sum read(const Contraction& p, u32 side, Place step) const {
        const auto* data = static_cast<const typename Format::Stored*>(p.factors[side].data);
        bool inside = p.factors[side].holds(starts[side].code + step.code);
        return Format::widen(inside ? data[starts[side].offset + step.offset] : 0);
    }

    template <typename Format>
    INLINE void store(const Contraction& p, typename Format::Sum sum) const {
        static_cast<typename Format::Stored*>(p.output)[target.output] = result_of<Format>(p, sum, target.addend);
    }
};

// Each sum is shared by `p.sharers` threads of a block.
template <typename Format>
INLINE void direct(const Contraction& p) {
    using Sum = typename Format::Sum;
    __shared__ Place steps[2][THREADS];
    __shared__ Sum sums[THREADS];
    u32 group = p.parts.divide_narrow(blockIdx.x);
    u64 part = blockIdx.x - group * p.parts.value;
    u32 sharer = threadIdx.x / p.sharer_distance % p.sharers;
    u32 slot = p.sharer_distance == 1 ? threadIdx.x / p.sharers : threadIdx.x % p.sharer_distance;
    u64 number = u64(group) * (THREADS / p.sharers) + slot;
    bool wanted = number < p.outputs();
    Element element(p, wanted ? number : 0);

    Sum sum = 0;
    u64 end = min((part + 1) * p.steps_per_part, p.steps.count);
    for (u64 first = part * p.steps_per_part; first < end; first += THREADS) {
        u32 count = min(end - first, u64(THREADS));
        if (threadIdx.x < count) {
            Offsets<ROLES> step = p.steps.offsets(first + threadIdx.x);
            steps[LEFT][threadIdx.x] = {step.of[LEFT], u32(step.of[CODE])};
            steps[RIGHT][threadIdx.x] = {step.of[RIGHT], u32(step.of[CODE])};
        }
        __syncthreads();
#pragma unroll 4
        for (u32 k = wanted ? sharer : count; k < count; k += p.sharers) {
            sum += element.read<Format>(p, LEFT, steps[LEFT][k]) * element.read<Format>(p, RIGHT, steps[RIGHT][k]);
        }
        __syncthreads();
    }
    for (u32 half = p.sharers / 2; half > 0; half /= 2) {
        // Each element of `sums` is written in one round only, so one barrier a round is enough.
        if (sharer >= half && sharer < 2 * half) {
            sums[threadIdx.x] = sum;
        }
        __syncthreads();
        if (sharer < half) {
            sum += sums[threadIdx.x + half * p.sharer_distance];
        }
    }
    if (wanted && sharer == 0) {
        if (p.partial_sums != nullptr) {
            static_cast<Sum*>(p.partial_sums)[part * p.outputs() + number] = sum;
        } else {
            element.store<Format>(p, sum);
        }
    }
}

// Adds the parts in order, so that the result does not depend on which block ran first.
template <typename Format>
INLINE void finish(const Contraction& p) {
    using Sum = typename Format::Sum;
    u64 number = grid_thread();
    if (number < p.outputs()) {
        Sum sum = 0;
#pragma unroll 8
        for (u32 part = 0; part < u32(p.parts.value); ++part) {
            sum += static_cast<const Sum*>(p.partial_sums)[part * p.outputs() + number];
        }
        Element(p, number).store<Format>(p, sum);
    }
}
