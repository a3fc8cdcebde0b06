// A merge sort of items, each a key and a position. No two items of a lane are equal, so any order of work is stable.
// Blocks sort tiles in shared memory, passes merge ever longer runs, and the last kernel looks the values up.

#include "include/array.cuh"
#include "include/loops.cuh"

constexpr u32 THREADS = 256;
constexpr u32 TILE = 1024;

// For keys and positions of 32 bits.
struct Narrow {
    u64 bits;

    static INLINE Narrow of(u64 key, u64 position) {
        return {key << 32 | u32(position)};
    }

    INLINE u64 position() const {
        return u32(bits);
    }

    INLINE bool operator<(Narrow other) const {
        return bits < other.bits;
    }
};

struct alignas(16) Wide {
    u64 key;
    u64 place;

    static INLINE Wide of(u64 key, u64 position) {
        return {key, position};
    }

    INLINE u64 position() const {
        return place;
    }

    INLINE bool operator<(Wide other) const {
        return key < other.key || (key == other.key && place < other.place);
    }
};

// One operand's elements along the axis. An output that is not wanted has the address zero.
struct Lane {
    Array array;
    i64 stride;
};

struct Sort {
    u32 descending;
    // The logarithm of the length of the first sorted runs. A block's tile is a whole number of them.
    u32 run_bits;
    u64 tile;
    Divisor length;
    // The number of first runs in a lane.
    Divisor runs;
    // Lane after lane.
    void* items;
    Lane input;
    Lane values;
    Lane indices;
    Loops<3> lanes;
};

// Floats order as their bits do once the negative ones are inverted. NaN is above them all.
template <typename Bits, typename T>
INLINE Bits float_key(T value, Bits bits, bool zeros_tie) {
    constexpr Bits SIGN = Bits(1) << (8 * sizeof(Bits) - 1);
    if (value != value) {
        return ~Bits(0);
    }
    return zeros_tie && value == 0 ? SIGN : bits & SIGN ? ~bits : bits | SIGN;
}

// An unsigned number in the element's order, with 32 bits if the element has no more.
INLINE u64 key_at(const Sort& p, i64 offset) {
    Format format = p.input.array.format;
    u64 bits = read_bits(p.input.array, offset);
    // As on the CPU, -0 comes before 0 unless positions could show that the two changed places.
    bool zeros_tie = p.indices.array.address != 0;
    switch (format) {
    case F16:
    case BF16:
    case F32: {
        float value = decode<float, 1>(format, {bits}).at[0];
        return float_key(value, __float_as_uint(value), zeros_tie);
    }
    case F64:
        return float_key(__longlong_as_double(bits), bits, zeros_tie);
    case I8:
    case I16:
    case I32:
    case I64:
        return bits ^ 1ull << (8 * p.input.array.width - 1);
    case BOOL:
        return bits != 0;
    default:
        return bits;
    }
}

// A bitonic network sorts each run of the tile. Runs are padded with items that sort last.
template <typename Item>
INLINE void sort_tiles(const Sort& p) {
    __shared__ Item tile[TILE];
    u32 run_length = 1u << p.run_bits;
    auto each_item = [&](auto visit) {
#pragma unroll 1
        for (u32 k = threadIdx.x; k < p.tile; k += blockDim.x) {
            u64 run = (blockIdx.x * p.tile + k) >> p.run_bits;
            u64 lane = p.runs.divide(run);
            u64 position = ((run - lane * p.runs.value) << p.run_bits) + (k & (run_length - 1));
            visit(tile[k], lane, position, lane < p.lanes.count && position < p.length.value);
        }
    };
    each_item([&](Item& item, u64 lane, u64 position, bool exists) {
        item = Item::of(~0ull, ~0ull);
        if (exists) {
            u64 key = key_at(p, p.lanes.offsets(lane).of[0] + i64(position) * p.input.stride);
            item = Item::of(p.descending ? ~key : key, position);
        }
    });
    __syncthreads();
    for (u32 size = 2; size <= run_length; size *= 2) {
        for (u32 apart = size / 2; apart > 0; apart /= 2) {
#pragma unroll 1
            for (u32 pair = threadIdx.x; pair < p.tile / 2; pair += blockDim.x) {
                u32 low = 2 * pair - (pair & (apart - 1));
                u32 high = apart == size / 2 ? low ^ (size - 1) : low + apart;
                Item first = tile[low];
                Item second = tile[high];
                if (second < first) {
                    tile[low] = second;
                    tile[high] = first;
                }
            }
            __syncthreads();
        }
    }
    each_item([&](Item& item, u64 lane, u64 position, bool exists) {
        if (exists) {
            static_cast<Item*>(p.items)[lane * p.length.value + position] = item;
        }
    });
}

struct Merge {
    const void* from;
    void* to;
    u64 length;
    // The length of the runs that are merged in pairs: a power of two, and a tile at least.
    u64 run;
    // The number of tiles in a lane.
    Divisor tiles;
};

// The first number from `low` up to `high` for which `before` does not hold, or `high`.
template <typename Index, typename Before>
INLINE Index search(Index low, Index high, Before before) {
    while (low < high) {
        Index middle = (low + high) / 2;
        if (before(middle)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

// A block makes one tile of a merged run. It finds which parts of the two runs go there, and an item's place is then
// its rank in its own part plus its rank in the other.
template <typename Item>
INLINE void merge(const Merge& p) {
    __shared__ Item tile[TILE];
    __shared__ u64 cuts[2];
    u64 lane = p.tiles.divide_narrow(blockIdx.x);
    u64 start = (blockIdx.x - lane * p.tiles.value) * TILE;
    u32 count = least<u64>(p.length - start, TILE);
    u64 pair = start & ~(2 * p.run - 1);
    u64 left_length = least(p.run, p.length - pair);
    u64 right_length = least(p.run, p.length - pair - left_length);
    const Item* left = static_cast<const Item*>(p.from) + lane * p.length + pair;
    const Item* right = left + left_length;

    if (threadIdx.x < 2) {
        // How many of the first `taken` merged items come from the left run.
        u64 taken = start - pair + threadIdx.x * count;
        cuts[threadIdx.x] = search(taken - least(taken, right_length), least(taken, left_length),
                                   [&](u64 k) { return left[k] < right[taken - 1 - k]; });
    }
    __syncthreads();
    u32 from_left = cuts[1] - cuts[0];
    for (u32 k = threadIdx.x; k < count; k += THREADS) {
        tile[k] = k < from_left ? left[cuts[0] + k] : right[start - pair - cuts[0] + k - from_left];
    }
    __syncthreads();
    Item* merged = static_cast<Item*>(p.to) + lane * p.length + start;
    for (u32 k = threadIdx.x; k < count; k += THREADS) {
        Item item = tile[k];
        bool on_left = k < from_left;
        u32 other = search(on_left ? from_left : 0, on_left ? count : from_left, [&](u32 j) { return tile[j] < item; });
        merged[k + other - from_left] = item;
    }
}

template <typename Item>
INLINE void write_sorted(const Sort& p) {
    u64 number = grid_thread();
    u64 lane = p.length.divide(number);
    if (lane >= p.lanes.count) {
        return;
    }
    i64 place = number - lane * p.length.value;
    i64 origin = static_cast<const Item*>(p.items)[number].position();
    Offsets<3> offsets = p.lanes.offsets(lane);
    if (p.values.array.address != 0) {
        u64 bits = read_bits(p.input.array, offsets.of[0] + origin * p.input.stride);
        write_bits(p.values.array, offsets.of[1] + place * p.values.stride, bits);
    }
    if (p.indices.array.address != 0) {
        store_one(p.indices.array, offsets.of[2] + place * p.indices.stride, origin);
    }
}

KERNEL(sort_tiles_narrow, Sort, THREADS) {
    sort_tiles<Narrow>(p);
}

KERNEL(sort_tiles_wide, Sort, THREADS) {
    sort_tiles<Wide>(p);
}

KERNEL(merge_narrow, Merge, THREADS) {
    merge<Narrow>(p);
}

KERNEL(merge_wide, Merge, THREADS) {
    merge<Wide>(p);
}

KERNEL(write_sorted_narrow, Sort, THREADS) {
    write_sorted<Narrow>(p);
}

KERNEL(write_sorted_wide, Sort, THREADS) {
    write_sorted<Wide>(p);
}
