// Where the thirteen stored types meet the four compute types. Bits move by width, and are then converted by type.
#pragma once

#include "include/number.cuh"

// The codes of nd4j_core::DType, and then the generators.
enum Format : u16 {
    BOOL = 1,
    F16 = 3,
    F32 = 5,
    F64 = 6,
    I8 = 7,
    I16 = 8,
    I32 = 9,
    I64 = 10,
    U8 = 11,
    U16 = 12,
    U32 = 13,
    U64 = 14,
    BF16 = 17,
    UTF8 = 50,
    COUNTER = 100,
    UNIFORM = 101,
    RANDOM_BITS = 102,
};

// The format that is a compute type's own.
template <typename T>
constexpr Format FORMAT_OF = IS_FLOAT<T> ? (sizeof(T) == 4 ? F32 : F64) : (IS_SIGNED<T> ? I64 : U64);

// A thread takes this many neighbours along the innermost loop.
constexpr int PACK = 4;

template <typename T>
using Pack = Vector<T, PACK>;

// rust/cuda/src/array.rs fills this.
struct Array {
    // Of the element at index zero. For a generator, that element's position.
    u64 address;
    Format format;
    u16 width;
    // Whether each full pack is dense and aligned.
    u32 packed;
};

// The first `count` elements of a pack exist. The others repeat the last of those, so that computing on them is
// harmless.
struct Run {
    i64 offset;
    i64 stride;
    u32 count;

    INLINE i64 operator[](u32 k) const {
        return offset + (k < count ? k : count - 1) * stride;
    }
};

#define EACH(k, count) _Pragma("unroll") for (int k = 0; k < count; ++k)

template <typename Word>
INLINE Pack<Word> read_words(Array array, Run run) {
    const Word* words = reinterpret_cast<const Word*>(array.address);
    if (array.packed && run.count == PACK) {
        return *reinterpret_cast<const Pack<Word>*>(words + run.offset);
    }
    Pack<Word> pack;
    EACH (k, PACK) {
        pack.at[k] = words[run[k]];
    }
    return pack;
}

template <typename Word>
INLINE void write_words(Array array, Run run, Pack<Word> pack) {
    Word* words = reinterpret_cast<Word*>(array.address) + run.offset;
    if (array.packed && run.count == PACK) {
        *reinterpret_cast<Pack<Word>*>(words) = pack;
        return;
    }
    EACH (k, PACK) {
        if (u32(k) < run.count) {
            words[k * run.stride] = pack.at[k];
        }
    }
}

template <typename To, typename From, int N, typename Function>
INLINE Vector<To, N> transform(Vector<From, N> from, Function function) {
    Vector<To, N> to;
    EACH (k, N) {
        to.at[k] = function(from.at[k]);
    }
    return to;
}

template <typename To, typename From, int N>
INLINE Vector<To, N> converted(Vector<From, N> from) {
    return transform<To>(from, [](From x) { return convert<To>(x); });
}

// Calls `work` with a zero of the unsigned type that has `width` bytes.
template <typename Work>
INLINE auto with_word(u32 width, Work work) {
    switch (width) {
    case 1:
        return work(u8(0));
    case 2:
        return work(u16(0));
    case 4:
        return work(u32(0));
    default:
        return work(u64(0));
    }
}

template <typename T, int N>
INLINE Vector<T, N> decode(Format format, Vector<u64, N> bits) {
    switch (format) {
    case BOOL:
        return transform<T>(bits, [](u64 x) { return T(x != 0); });
    case F16:
        return converted<T>(transform<float>(bits, [](u16 x) { return half_to_float(x); }));
    case BF16:
        return converted<T>(transform<float>(bits, [](u16 x) { return bfloat_to_float(x); }));
    case F32:
        return converted<T>(transform<float>(bits, [](u32 x) { return __uint_as_float(x); }));
    case F64:
        return converted<T>(transform<double>(bits, [](u64 x) { return __longlong_as_double(x); }));
    case I8:
        return converted<T>(converted<i8>(bits));
    case I16:
        return converted<T>(converted<i16>(bits));
    case I32:
        return converted<T>(converted<i32>(bits));
    case U8:
    case U16:
    case U32:
        return converted<T>(converted<u32>(bits));
    case U64:
        return converted<T>(bits);
    default:
        return converted<T>(converted<i64>(bits));
    }
}

// Only the low bytes that the format has are meaningful.
template <typename T, int N>
INLINE Vector<u64, N> encode(Format format, Vector<T, N> values) {
    switch (format) {
    case BOOL:
        return transform<u64>(values, [](T x) { return x != 0; });
    case F16:
        return transform<u64>(values, [](T x) { return float_to_half(x); });
    case BF16:
        return transform<u64>(values, [](T x) { return float_to_bfloat(x); });
    case F32:
        return transform<u64>(values, [](T x) { return __float_as_uint(x); });
    case F64:
        return transform<u64>(values, [](T x) { return __double_as_longlong(x); });
    case U64:
        return transform<u64>(values, [](T x) { return is_negative(x) ? convert<i64>(x) : convert<u64>(x); });
    case U32:
    case I64:
    case UTF8:
        return converted<u64>(converted<i64>(values));
    default:
        return converted<u64>(converted<i32>(values));
    }
}

template <typename T>
OUTLINE Pack<T> load_converted(Array array, Run run) {
    auto read = [&](auto word) { return converted<u64>(read_words<decltype(word)>(array, run)); };
    return decode<T>(array.format, with_word(array.width, read));
}

template <typename T>
OUTLINE void store_converted(Array array, Run run, Pack<T> values) {
    Pack<u64> bits = encode(array.format, values);
    with_word(array.width, [&](auto word) { write_words(array, run, converted<decltype(word)>(bits)); });
}

template <typename T>
INLINE Pack<T> load(Array array, Run run) {
    return array.format == FORMAT_OF<T> ? read_words<T>(array, run) : load_converted<T>(array, run);
}

template <typename T>
INLINE void store(Array array, Run run, Pack<T> values) {
    if (array.format == FORMAT_OF<T>) {
        write_words(array, run, values);
    } else {
        store_converted(array, run, values);
    }
}

// The bits of elements at any offsets.
template <int N>
INLINE Vector<u64, N> read_bits(Array array, Vector<i64, N> offsets) {
    return with_word(array.width, [&](auto word) {
        const auto* words = reinterpret_cast<const decltype(word)*>(array.address);
        return transform<u64>(offsets, [&](i64 offset) { return words[offset]; });
    });
}

INLINE u64 read_bits(Array array, i64 offset) {
    return read_bits<1>(array, {offset}).at[0];
}

INLINE void write_bits(Array array, i64 offset, u64 bits) {
    with_word(array.width, [&](auto word) { reinterpret_cast<decltype(word)*>(array.address)[offset] = bits; });
}

template <typename T>
INLINE T load_one(Array array, i64 offset) {
    return decode<T, 1>(array.format, {read_bits(array, offset)}).at[0];
}

template <typename T>
INLINE void store_one(Array array, i64 offset, T value) {
    write_bits(array, offset, encode<T, 1>(array.format, {value}).at[0]);
}
