//! The vector instructions of the accumulator machine, for FLOAT and DOUBLE.

use pulp::Simd;

use crate::map::Functions;
use crate::vector::Lanes;

type Of<T, S> = <T as Lanes>::Vector<S>;

/// Each gives the bits that the scalar instruction gives.
pub(in crate::map) trait Packed: Lanes + Functions {
    fn negated<S: Simd>(simd: S, a: Of<Self, S>) -> Of<Self, S>;
    fn magnitude<S: Simd>(simd: S, a: Of<Self, S>) -> Of<Self, S>;
    fn root<S: Simd>(simd: S, a: Of<Self, S>) -> Of<Self, S>;
    fn sum<S: Simd>(simd: S, a: Of<Self, S>, b: Of<Self, S>) -> Of<Self, S>;
    fn difference<S: Simd>(simd: S, a: Of<Self, S>, b: Of<Self, S>) -> Of<Self, S>;
    fn quotient<S: Simd>(simd: S, a: Of<Self, S>, b: Of<Self, S>) -> Of<Self, S>;
    /// `a · b + c`, rounded once on every CPU.
    fn fused<S: Simd>(simd: S, a: Of<Self, S>, b: Of<Self, S>, c: Of<Self, S>) -> Of<Self, S>;
    /// The first of `choices` where the pair is equal, else the second.
    fn if_equal<S: Simd>(simd: S, pair: [Of<Self, S>; 2], choices: [Of<Self, S>; 2]) -> Of<Self, S>;
    /// The first of `choices` where the first of the pair is less than the second, else the second.
    fn if_less<S: Simd>(simd: S, pair: [Of<Self, S>; 2], choices: [Of<Self, S>; 2]) -> Of<Self, S>;
    /// The first of `choices` where the first of the pair is at most the second, else the second.
    fn if_at_most<S: Simd>(simd: S, pair: [Of<Self, S>; 2], choices: [Of<Self, S>; 2]) -> Of<Self, S>;
}

macro_rules! packed {
    (
        $type:ty, $vector:ident, $select:ident;
        $($name:ident($($argument:ident),+) = $instruction:ident),+;
        $($choice:ident = $comparison:ident),+
    ) => {
        impl Packed for $type {
            $(#[inline(always)]
            fn $name<S: Simd>(simd: S, $($argument: S::$vector),+) -> S::$vector {
                simd.$instruction($($argument),+)
            })+

            $(#[inline(always)]
            fn $choice<S: Simd>(simd: S, pair: [S::$vector; 2], choices: [S::$vector; 2]) -> S::$vector {
                simd.$select(simd.$comparison(pair[0], pair[1]), choices[0], choices[1])
            })+
        }
    };
}

packed! {
    f32, f32s, select_f32s;
    negated(a) = neg_f32s, magnitude(a) = abs_f32s, root(a) = sqrt_f32s, sum(a, b) = add_f32s,
    difference(a, b) = sub_f32s, quotient(a, b) = div_f32s, fused(a, b, c) = mul_add_f32s;
    if_equal = equal_f32s, if_less = less_than_f32s, if_at_most = less_than_or_equal_f32s
}

packed! {
    f64, f64s, select_f64s;
    negated(a) = neg_f64s, magnitude(a) = abs_f64s, root(a) = sqrt_f64s, sum(a, b) = add_f64s,
    difference(a, b) = sub_f64s, quotient(a, b) = div_f64s, fused(a, b, c) = mul_add_f64s;
    if_equal = equal_f64s, if_less = less_than_f64s, if_at_most = less_than_or_equal_f64s
}
