//! What the elementary functions need to know of FLOAT and DOUBLE.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// `f32` or `f64`. The polynomials are Chebyshev fits, with the highest power first.
pub(crate) trait Real:
    bytemuck::Pod
    + PartialOrd
    + Send
    + Sync
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// Adding this to a small number rounds it to an integer, and leaves that in the low bits.
    const ROUNDER: Self;
    const FRACTION_BITS: u32;
    const LEAST_NORMAL: Self;
    /// `exp` is zero below the first, and infinite above the second.
    const EXP_RANGE: (f64, f64);
    /// The greatest magnitude that `sin` and `cos` reduce accurately.
    const TRIGONOMETRIC_LIMIT: f64;
    /// The constant as a sum of ever smaller parts.
    const LN_2_PARTS: [Self; 2];
    const PI_PARTS: [Self; 3];
    /// `(eʳ - 1 - r) / r²` for `|r| ≤ ln 2 / 2`.
    const EXPM1: &[Self];
    /// `(2 atanh(s) / s - 2) / s²`, in `s²`, for `|s| ≤ 0.172`.
    const LOG: &[Self];
    /// `(sin(r) / r - 1) / r²`, in `r²`, for `|r| ≤ π / 2`.
    const SIN: &[Self];
    /// `erf(x) / x - 1`, in `x²`, for `|x| ≤ 1`.
    const ERF: &[Self];
    /// `ln erfc(x)`, in `x - 1`, from 1 to `ERF_LIMIT`, where `erf` rounds to 1.
    const ERF_TAIL: &[Self];
    const ERF_LIMIT: f64;

    fn of(value: f64) -> Self;
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    fn copysign(self, sign: Self) -> Self;
    /// `2ⁿ`, where this is `n + ROUNDER` and the power is a normal number.
    fn power_of_two(self) -> Self;
    /// `value`, negated if `n` is odd, where this is `n + ROUNDER`.
    fn negate_if_odd(self, value: Self) -> Self;
    /// `(m, k)` with `m · 2ᵏ` equal to this positive normal number, and `m` between `√½` and `√2`.
    fn split(self) -> (Self, Self);
}

macro_rules! real_methods {
    ($float:ty) => {
        const FRACTION_BITS: u32 = <$float>::MANTISSA_DIGITS - 1;
        const ROUNDER: $float = (3u64 << (Self::FRACTION_BITS - 1)) as $float;
        const LEAST_NORMAL: $float = <$float>::MIN_POSITIVE;

        #[inline(always)]
        fn of(value: f64) -> $float {
            value as $float
        }

        #[inline(always)]
        fn mul_add(self, factor: $float, addend: $float) -> $float {
            <$float>::mul_add(self, factor, addend)
        }

        #[inline(always)]
        fn abs(self) -> $float {
            <$float>::abs(self)
        }

        #[inline(always)]
        fn sqrt(self) -> $float {
            <$float>::sqrt(self)
        }

        #[inline(always)]
        fn copysign(self, sign: $float) -> $float {
            <$float>::copysign(self, sign)
        }

        #[inline(always)]
        fn power_of_two(self) -> $float {
            <$float>::from_bits((self.to_bits() << Self::FRACTION_BITS).wrapping_add(Self::of(1.0).to_bits()))
        }

        #[inline(always)]
        fn negate_if_odd(self, value: $float) -> $float {
            <$float>::from_bits(value.to_bits() ^ (self.to_bits() << (8 * size_of::<$float>() - 1)))
        }

        #[inline(always)]
        fn split(self) -> ($float, $float) {
            let (one, low) = (Self::of(1.0).to_bits(), Self::of(std::f64::consts::FRAC_1_SQRT_2).to_bits());
            let shifted = self.to_bits().wrapping_add(one - low);
            let fraction = shifted & ((1 << Self::FRACTION_BITS) - 1);
            // AVX2 has no conversion from 64-bit integers, so the exponent is planted in a float's low bits.
            let planted = |bits| <$float>::from_bits(Self::ROUNDER.to_bits() | (bits >> Self::FRACTION_BITS));
            (<$float>::from_bits(fraction + low), planted(shifted) - planted(one))
        }
    };
}

impl Real for f32 {
    const EXP_RANGE: (f64, f64) = (-105.0, 89.0);
    const TRIGONOMETRIC_LIMIT: f64 = 1e4;
    const LN_2_PARTS: [f32; 2] = [std::f32::consts::LN_2, -1.9046542e-9];
    const PI_PARTS: [f32; 3] = [std::f32::consts::PI, -8.742278e-8, -3.430249e-15];
    const EXPM1: &[f32] = &[0.0001989198, 0.0013934541, 0.0083333105, 0.041666456, 0.16666667, 0.5];
    const LOG: &[f32] = &[0.295804, 0.3998877, 0.66666687];
    const SIN: &[f32] = &[-2.4075323e-8, 2.7536253e-6, -0.00019841084, 0.008333333, -0.16666667];
    const ERF: &[f32] = &[7.875875e-5, -0.00080168643, 0.0051890872, -0.026854211, 0.11283594, -0.37612626, 0.12837917];
    const ERF_TAIL: &[f32] = &[
        1.6371514e-6,
        -3.296083e-5,
        0.00032023957,
        -0.0020543009,
        0.010077808,
        -0.04157574,
        -0.8431047,
        -2.6389678,
        -1.8496056,
    ];
    const ERF_LIMIT: f64 = 4.0;

    real_methods!(f32);
}

impl Real for f64 {
    const EXP_RANGE: (f64, f64) = (-746.0, 710.0);
    const TRIGONOMETRIC_LIMIT: f64 = 1e8;
    const LN_2_PARTS: [f64; 2] = [std::f64::consts::LN_2, 2.3190468138462996e-17];
    const PI_PARTS: [f64; 3] = [std::f64::consts::PI, 1.2246467991473532e-16, -2.9947698097183397e-33];
    const EXPM1: &[f64] = &[
        2.0915442297780116e-9,
        2.5106274733573296e-8,
        2.75572718102198e-7,
        2.755725283351691e-6,
        2.4801587327007187e-5,
        0.00019841269876864356,
        0.0013888888888883327,
        0.008333333333325544,
        0.04166666666666667,
        0.1666666666666667,
        0.5,
    ];
    const LOG: &[f64] = &[
        0.1461703754879165,
        0.1533167403016786,
        0.18182890556695602,
        0.2222221111514416,
        0.2857142862609589,
        0.3999999999989924,
        0.666666666666667,
    ];
    const SIN: &[f64] = &[
        2.731041918097912e-15,
        -7.643937905979405e-13,
        1.6058976295353712e-10,
        -2.5052107601268488e-8,
        2.755731921903942e-6,
        -0.00019841269841254513,
        0.008333333333333316,
        -0.16666666666666666,
    ];
    const ERF: &[f64] = &[
        5.957176147748911e-11,
        -1.1372848856791674e-9,
        1.4659775274047436e-8,
        -1.6350312701054695e-7,
        1.6461000484121368e-6,
        -1.4925595266831182e-5,
        0.0001205533111164271,
        -0.000854832698083379,
        0.0052239776248180145,
        -0.026866170645076792,
        0.11283791670954879,
        -0.3761263890318375,
        0.1283791670955126,
    ];
    const ERF_TAIL: &[f64] = &[
        -1.0284737418701037e-20,
        6.39607404137835e-19,
        -1.8053518972193832e-17,
        2.978113776967864e-16,
        -2.9604342603268108e-15,
        1.2864412949032756e-14,
        1.1091159539981229e-13,
        -2.795924869211814e-12,
        3.115720328429078e-11,
        -2.4266048355667086e-10,
        1.4575704475586808e-9,
        -6.980264698463312e-9,
        2.6660504311437908e-8,
        -7.76446910381268e-8,
        1.404053398081288e-7,
        8.771565581488072e-8,
        -2.0053314852677474e-6,
        9.567987269857933e-6,
        -2.7135977167314363e-5,
        2.6268205100675786e-5,
        0.0002373253938968954,
        -0.0019779031773530797,
        0.010033825458401818,
        -0.04156109804882823,
        -0.8431072563583676,
        -2.6389675142347935,
        -1.8496055099332482,
    ];
    const ERF_LIMIT: f64 = 6.0;

    real_methods!(f64);
}
