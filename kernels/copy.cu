// Copies that keep the type, and so depend only on the width of a word.

#include "include/loops.cuh"

constexpr u32 THREADS = 256;
constexpr u32 WORDS_PER_THREAD = 4;

// The operands of the loops are the target and then the source.
struct Copy {
    void* target;
    const void* source;
    Loops<2> loops;
};

template <typename Word>
INLINE void copy(const Copy& p) {
    u64 first = u64(blockIdx.x) * (THREADS * WORDS_PER_THREAD) + threadIdx.x;
    Word words[WORDS_PER_THREAD];
    i64 places[WORDS_PER_THREAD];
    // All the loads are under way before the first store waits for one.
#pragma unroll
    for (u32 k = 0; k < WORDS_PER_THREAD; ++k) {
        if (first + k * THREADS < p.loops.count) {
            Offsets<2> offsets = p.loops.offsets(first + k * THREADS);
            places[k] = offsets.of[0];
            words[k] = static_cast<const Word*>(p.source)[offsets.of[1]];
        }
    }
#pragma unroll
    for (u32 k = 0; k < WORDS_PER_THREAD; ++k) {
        if (first + k * THREADS < p.loops.count) {
            static_cast<Word*>(p.target)[places[k]] = words[k];
        }
    }
}

// One axis of a matrix, cut into tiles.
struct Side {
    u64 length;
    Divisor tiles;
    i64 target_stride;
    i64 source_stride;
};

// A batch of matrices. The target runs fastest along `written`, and the source along `read`.
struct Transpose {
    Copy batch;
    Side written;
    Side read;
};

// A block turns one tile round in shared memory, so that both its reads and its writes are coalesced.
template <typename Word, u32 TILE>
INLINE void transpose(const Transpose& p) {
    // The spare column spreads a column's words over the banks.
    __shared__ Word tile[TILE][TILE + 1];
    u32 strip = p.written.tiles.divide_narrow(blockIdx.x);
    u32 matrix = p.read.tiles.divide_narrow(strip);
    i64 written = (blockIdx.x - strip * p.written.tiles.value) * TILE;
    i64 read = (strip - matrix * p.read.tiles.value) * TILE;
    Offsets<2> offsets = p.batch.loops.offsets(matrix);
    u32 lane = threadIdx.x % TILE;
    u32 row = threadIdx.x / TILE;
    u32 written_left = min(p.written.length - written, u64(TILE));
    u32 read_left = min(p.read.length - read, u64(TILE));
    constexpr u32 PITCH = THREADS / TILE;

    const Word* source = static_cast<const Word*>(p.batch.source) + offsets.of[1];
    source += (written + row) * p.written.source_stride + (read + lane) * p.read.source_stride;
    Word words[TILE / PITCH];
#pragma unroll
    for (u32 k = 0; k < TILE; k += PITCH) {
        words[k / PITCH] = row + k < written_left && lane < read_left ? source[k * p.written.source_stride] : 0;
    }
#pragma unroll
    for (u32 k = 0; k < TILE; k += PITCH) {
        tile[row + k][lane] = words[k / PITCH];
    }
    __syncthreads();
    Word* target = static_cast<Word*>(p.batch.target) + offsets.of[0];
    target += (written + lane) * p.written.target_stride + (read + row) * p.read.target_stride;
#pragma unroll
    for (u32 k = 0; k < TILE; k += PITCH) {
        if (lane < written_left && row + k < read_left) {
            target[k * p.read.target_stride] = tile[lane][row + k];
        }
    }
}

KERNEL(copy_1, Copy, THREADS) {
    copy<u8>(p);
}

KERNEL(copy_2, Copy, THREADS) {
    copy<u16>(p);
}

KERNEL(copy_4, Copy, THREADS) {
    copy<u32>(p);
}

KERNEL(copy_8, Copy, THREADS) {
    copy<u64>(p);
}

KERNEL(copy_16, Copy, THREADS) {
    copy<Vector<u32, 4>>(p);
}

KERNEL(transpose_1_by_32, Transpose, THREADS) {
    transpose<u8, 32>(p);
}

KERNEL(transpose_2_by_32, Transpose, THREADS) {
    transpose<u16, 32>(p);
}

KERNEL(transpose_4_by_32, Transpose, THREADS) {
    transpose<u32, 32>(p);
}

KERNEL(transpose_8_by_32, Transpose, THREADS) {
    transpose<u64, 32>(p);
}

KERNEL(transpose_1_by_64, Transpose, THREADS) {
    transpose<u8, 64>(p);
}

KERNEL(transpose_2_by_64, Transpose, THREADS) {
    transpose<u16, 64>(p);
}

KERNEL(transpose_4_by_64, Transpose, THREADS) {
    transpose<u32, 64>(p);
}

KERNEL(transpose_8_by_64, Transpose, THREADS) {
    transpose<u64, 64>(p);
}
