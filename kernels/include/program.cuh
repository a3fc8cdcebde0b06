// A program and its operands, as rust/cuda/src/program/ lays them out.
#pragma once

#include "include/loops.cuh"
#include "include/operation.cuh"

constexpr int INLINE_WORDS = 192;

template <typename Entry>
constexpr u32 WORDS = sizeof(Entry) / sizeof(u64);

// An argument is a slot's number, or the result of the step before, or this flag and the word that holds a constant.
constexpr u32 CONSTANT = 1u << 31;
constexpr u32 PREVIOUS = CONSTANT - 1;
constexpr u16 NO_SLOT = 0xffff;

struct alignas(8) Step {
    Operation operation;
    // Where the result is kept, if a step after the next needs it.
    u16 slot;
    // The second argument of a load or a store is the word at which its operand starts.
    u32 arguments[3];
};

// A stride for each loop follows it.
struct Operand {
    Array array;
    // A random generator's state.
    u32 root;
    u32 node;
};

// Where a pack lies: the turn of the outer loops, and its first element's index in the innermost.
struct Place {
    u64 row;
    u64 column;
    u32 count;
};

constexpr int SIMPLE_LOOPS = 3;

// Where a pack of a simple program lies: its first element's index in each loop.
struct Index {
    i32 at[SIMPLE_LOOPS];
};

// The innermost loop, cut into packs.
struct Row {
    u64 length;
    Divisor packs;

    INLINE Place place(u64 pack) const {
        u64 row = packs.divide(pack);
        u64 column = (pack - row * packs.value) * PACK;
        return {row, column, u32(length - column < PACK ? length - column : PACK)};
    }
};

// Its table of words holds the outer loops' lengths as divisors, then the steps, then the operands and constants.
struct Program {
    Row row;
    u32 outer_loops;
    u32 steps;
    // For an integer division by zero. It is null if there can be none.
    Fault* fault;
    // Room for `slots` in each thread, if shared memory has too little.
    void* overflow;
    u64 slots;
    // The table, if it is too long for the parameters.
    const u64* spilled;
    u64 words[INLINE_WORDS];

    // The entry that starts at a word of the table. It is read by value: a pointer that could lead to either table
    // would keep the parameters out of the constant cache, and NVRTC 12.0 cannot compile one.
    template <typename Entry, bool MAY_SPILL = true>
    INLINE Entry entry(u32 word) const {
        u64 bits[WORDS<Entry>];
        EACH (k, int(WORDS<Entry>)) {
            bits[k] = MAY_SPILL && spilled != nullptr ? __ldg(spilled + word + k) : words[word + k];
        }
        Entry entry;
        memcpy(&entry, bits, sizeof entry);
        return entry;
    }

    template <bool MAY_SPILL = true>
    INLINE Step step(u32 number) const {
        return entry<Step, MAY_SPILL>(outer_loops * WORDS<Divisor> + number * WORDS<Step>);
    }

    INLINE Index index(u32 line, u32 column) const {
        Divisor middle = entry<Divisor, false>(0);
        u32 outer = outer_loops + 1 == SIMPLE_LOOPS ? middle.divide_narrow(line) : 0;
        return {i32(column), i32(line - outer * u32(middle.value)), i32(outer)};
    }

    // Where a pack lies in the operand of a simple program that starts at `word`. The index is zero in the loops that
    // are not there, so it does not matter what follows the strides.
    template <typename T>
    INLINE T* address(u32 word, Index index) const {
        i32 offset = 0;
        EACH (level, SIMPLE_LOOPS) {
            offset += index.at[level] * i32(words[word + WORDS<Operand> + level]);
        }
        return reinterpret_cast<T*>(words[word]) + offset;
    }

    // Where packs lie in the operand that starts at `word`.
    template <int PACKS>
    INLINE void locate(u32 word, const Place (&places)[PACKS], Run (&runs)[PACKS]) const {
        u32 strides = word + WORDS<Operand>;
        i64 inner = entry<i64>(strides);
        u64 turns[PACKS];
        EACH (k, PACKS) {
            runs[k] = {i64(places[k].column) * inner, inner, places[k].count};
            turns[k] = places[k].row;
        }
#pragma unroll 1
        for (u32 level = 1; level < outer_loops; ++level) {
            Divisor length = entry<Divisor>((level - 1) * WORDS<Divisor>);
            i64 stride = entry<i64>(strides + level);
            EACH (k, PACKS) {
                u64 outer = length.divide(turns[k]);
                runs[k].offset += (turns[k] - outer * length.value) * stride;
                turns[k] = outer;
            }
        }
        // With no outer loop the turn is zero.
        i64 outermost = entry<i64>(strides + outer_loops);
        EACH (k, PACKS) {
            runs[k].offset += turns[k] * outermost;
        }
    }
};

template <typename T>
INLINE T constant_from(u64 bits) {
    return decode<T, 1>(FORMAT_OF<T>, {bits}).at[0];
}

template <typename T, int N>
INLINE void fill(Vector<T, N>& values, T value) {
    EACH (k, N) {
        values.at[k] = value;
    }
}

template <typename T, int N>
INLINE void set_pack(Vector<T, N>& values, int number, Pack<T> pack) {
    EACH (k, PACK) {
        values.at[number * PACK + k] = pack.at[k];
    }
}

template <typename T, int N>
INLINE Pack<T> get_pack(const Vector<T, N>& values, int number) {
    Pack<T> pack;
    EACH (k, PACK) {
        pack.at[k] = values.at[number * PACK + k];
    }
    return pack;
}
