// The tensor cores' instructions, in which a warp multiplies a 16 by k matrix by a k by 8 one.
//
// A lane is `member` (lane % 4) of `group` (lane / 4). A word holds two 16-bit elements or one wider, and k is eight
// words. Of the left matrix a lane has words `member` and `member + 4` of rows `group` and `group + 8`, the row
// changing first. Of the right one it has the same words of column `group`. Of the sums it has columns `2 * member`
// and the next, of the same two rows.
#pragma once

#include "include/product/contraction.cuh"

struct Tf32 : Native<float> {};

template <typename T>
using FragmentOf = Vector<typename WordOf<T>::Type, 4>;

using Fragment = FragmentOf<u16>;

INLINE double word_of(double value) {
    return value;
}

#ifdef __CUDACC__

#define MMA_OPERANDS " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
#define MMA(instruction)                                                                                               \
    asm volatile(instruction                                                                                           \
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                                          \
                 : "r"(left.at[0]), "r"(left.at[1]), "r"(left.at[2]), "r"(left.at[3]), "r"(low), "r"(high))

INLINE void mma(Half, float (&sums)[4], Fragment left, u32 low, u32 high) {
#if __CUDA_ARCH__ >= 800
    MMA("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32" MMA_OPERANDS);
#else
    MMA("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%8}, {%0, %1, %2, %3};\n"
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%6, %7}, {%9}, {%0, %1, %2, %3};");
#endif
}

INLINE void mma(Bfloat, float (&sums)[4], Fragment left, u32 low, u32 high) {
    MMA("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32" MMA_OPERANDS);
}

INLINE void mma(Tf32, float (&sums)[4], FragmentOf<float> factor, float first, float second) {
    Fragment left = {__float_as_uint(factor.at[0]), __float_as_uint(factor.at[1]), __float_as_uint(factor.at[2]),
                     __float_as_uint(factor.at[3])};
    u32 low = __float_as_uint(first);
    u32 high = __float_as_uint(second);
    MMA("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32" MMA_OPERANDS);
}

// From Hopper on. It keeps DOUBLE's full precision.
INLINE void mma(Native<double>, double (&sums)[4], FragmentOf<double> left, double low, double high) {
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64" MMA_OPERANDS
                 : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
                 : "d"(left.at[0]), "d"(left.at[1]), "d"(left.at[2]), "d"(left.at[3]), "d"(low), "d"(high));
}

// Rounds to TF32.
INLINE float word_of(float value) {
    u32 bits;
    asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
    return __uint_as_float(bits);
}

#define LDMATRIX(instruction)                                                                                          \
    asm volatile(instruction " {%0, %1, %2, %3}, [%4];"                                                                \
                 : "=r"(words.at[0]), "=r"(words.at[1]), "=r"(words.at[2]), "=r"(words.at[3])                          \
                 : "r"(u32(__cvta_generic_to_shared(row)))                                                             \
                 : "memory")

// Reads four matrices of 8 by 8 from shared memory. Each lane names a row, and gets word `member` of row `group` of
// each matrix, or of its transpose.
INLINE Fragment load_matrices(const u16* row, bool transposed) {
    Fragment words;
    if (transposed) {
        LDMATRIX("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16");
    } else {
        LDMATRIX("ldmatrix.sync.aligned.m8n8.x4.shared.b16");
    }
    return words;
}

#else

template <typename Format>
INLINE float word_product(Format, u32 left, u32 right) {
    return Format::widen(left) * Format::widen(right) + Format::widen(left >> 16) * Format::widen(right >> 16);
}

template <typename Format>
INLINE typename Format::Sum word_product(Format, typename Format::Sum left, typename Format::Sum right) {
    return left * right;
}

template <typename Format, typename Word>
OUTLINE void mma(Format format, typename Format::Sum (&sums)[4], Vector<Word, 4> left, Word low, Word high) {
    using Words = Vector<Word, 6>;
    Words own = {left.at[0], left.at[1], left.at[2], left.at[3], low, high};
    const standin::Offers& offers = standin::meet_warp(ALL_LANES, &own, sizeof own.at);
    for (u32 member = 0; member < 4; ++member) {
        Words rows = standin::bits_as<Words>(offers.of[standin::lane / 4 * 4 + member]);
        for (u32 k = 0; k < 4; ++k) {
            Words column = standin::bits_as<Words>(offers.of[(standin::lane % 4 * 2 + k % 2) * 4 + member]);
            sums[k] += word_product(format, rows.at[k / 2], column.at[4]);
            sums[k] += word_product(format, rows.at[k / 2 + 2], column.at[5]);
        }
    }
}

INLINE float word_of(float value) {
    return __uint_as_float(value != value ? 0x7fffe000 : (__float_as_uint(value) + 0x1000) & ~0x1fffu);
}

OUTLINE Fragment load_matrices(const u16* row, bool transposed) {
    using Row = Vector<u16, 8>;
    Row own = *reinterpret_cast<const Row*>(row);
    const standin::Offers& offers = standin::meet_warp(ALL_LANES, &own, sizeof own);
    Fragment words = {};
    for (u32 k = 0; k < 8; ++k) {
        u32 group = standin::lane / 4;
        u32 place = standin::lane % 4 * 2 + k % 2;
        Row source = standin::bits_as<Row>(offers.of[k / 2 * 8 + (transposed ? place : group)]);
        words.at[k / 2] |= u32(source.at[transposed ? group : place]) << k % 2 * 16;
    }
    return words;
}

#endif
