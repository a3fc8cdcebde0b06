// Running sums and products. A job is one chunk of one lane, and is done by a thread or by a warp.
//
// Lanes that are cut into chunks take two launches: the first finds each chunk's total, and after those have been
// scanned in their turn, the second starts each chunk from what came before it.

#include "include/array.cuh"
#include "include/loops.cuh"

constexpr u32 THREADS = 256;

struct Scan {
    u32 product;
    u32 exclusive;
    // The threads for each job: 1 or a warp.
    u32 team;
    // Whether this launch only finds the totals.
    u32 totalling;
    u64 length;
    u64 chunk;
    u64 jobs;
    Divisor lane_count;
    // A value for each job, or null if the lanes are whole.
    void* totals;
    Array input;
    i64 input_stride;
    Array output;
    i64 output_stride;
    Loops<2> lanes;
};

template <typename T>
INLINE void scan(const Scan& p) {
    u64 job = p.team == WARP ? grid_thread() / WARP : grid_thread();
    if (job >= p.jobs) {
        return;
    }
    u32 member = threadIdx.x & (p.team - 1);
    u64 chunk = p.lane_count.divide(job);
    Offsets<2> lane = p.lanes.offsets(job - chunk * p.lane_count.value);
    u64 end = least((chunk + 1) * p.chunk, p.length);
    T identity = p.product;
    auto join = [&](T x, T y) { return p.product ? times(x, y) : plus(x, y); };
    T* totals = static_cast<T*>(p.totals);
    T carry = totals != nullptr && !p.totalling ? totals[job] : identity;

    for (u64 start = chunk * p.chunk; start < end; start += p.team * PACK) {
        u64 first = start + member * PACK;
        u32 count = first < end ? least<u64>(end - first, PACK) : 0;
        Pack<T> values = {};
        if (count > 0) {
            values = load<T>(p.input, {lane.of[0] + i64(first) * p.input_stride, p.input_stride, count});
        }
        T running = carry;
        if (p.team == WARP) {
            T through = identity;
            EACH (k, PACK) {
                through = u32(k) < count ? join(through, values.at[k]) : through;
            }
#pragma unroll
            for (u32 apart = 1; apart < WARP; apart *= 2) {
                T earlier = __shfl_up_sync(ALL_LANES, through, apart);
                through = member >= apart ? join(earlier, through) : through;
            }
            T before = __shfl_up_sync(ALL_LANES, through, 1);
            running = member > 0 ? join(carry, before) : carry;
        }
        EACH (k, PACK) {
            T next = u32(k) < count ? join(running, values.at[k]) : running;
            values.at[k] = p.exclusive ? running : next;
            running = next;
        }
        carry = p.team == WARP ? __shfl_sync(ALL_LANES, running, WARP - 1) : running;
        if (count > 0 && !p.totalling) {
            store(p.output, {lane.of[1] + i64(first) * p.output_stride, p.output_stride, count}, values);
        }
    }
    if (p.totalling && member == 0) {
        totals[job] = carry;
    }
}

KERNEL(scan_f64, Scan, THREADS) {
    scan<double>(p);
}

// Wrapping sums and products have the same bits whether they are signed or not.
KERNEL(scan_i64, Scan, THREADS) {
    scan<i64>(p);
}
