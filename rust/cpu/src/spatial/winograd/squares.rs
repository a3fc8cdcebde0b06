//! Applying a [`Transform`] to a run of squares of pixels, on vectors.

use std::marker::PhantomData;
use std::ops::{Add, Mul, Sub};

use pulp::{Simd, WithSimd};

use super::transforms::Transform;
use crate::simd;
use crate::spatial::planes::{CHANNELS, Pixel};
use crate::vector::Lanes;

/// A pixel on a cache line.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Wide(Pixel<f32>);

impl Wide {
    pub(super) const ZERO: Wide = Wide([0.0; CHANNELS]);
}

/// Where squares lie. The strides count pixels.
#[derive(Clone, Copy)]
pub(super) struct Squares {
    pub(super) first: *mut Wide,
    pub(super) next: isize,
    pub(super) down: isize,
    pub(super) across: isize,
}

impl Squares {
    #[inline(always)]
    fn at(&self, square: usize, row: usize, column: usize) -> *mut f32 {
        let offset = square as isize * self.next + row as isize * self.down + column as isize * self.across;
        self.first.wrapping_offset(offset).cast()
    }
}

/// Maps `count` squares down their columns and along their rows. A [`Transform::FINAL`] one also adds `bias`, and
/// returns whether all was finite.
///
/// # Safety
/// `from` has that many squares of side `FROM` to read, and `to` as many of side `TO` that nothing else uses.
pub(super) unsafe fn transform<const FROM: usize, const TO: usize, How: Transform<FROM, TO>>(
    from: Squares,
    to: Squares,
    count: usize,
    bias: &Wide,
) -> bool {
    simd::arch().dispatch(Run::<FROM, TO, How> { from, to, count, bias, how: PhantomData })
}

/// Only [`transform`] makes one, so its method rests on that function's contract.
struct Run<'a, const FROM: usize, const TO: usize, How> {
    from: Squares,
    to: Squares,
    count: usize,
    bias: &'a Wide,
    how: PhantomData<How>,
}

/// A loop of six turns at most, written out. The compiler would keep the loop, and with it the square in memory.
macro_rules! unrolled {
    ($index:ident < $count:expr, $body:block) => {
        unrolled!($index < $count, $body, 0, 1, 2, 3, 4, 5)
    };
    ($index:ident < $count:expr, $body:block, $($turn:literal),*) => {
        $(if let Some($index) = (0..$count).nth($turn) $body)*
    };
}

impl<const FROM: usize, const TO: usize, How: Transform<FROM, TO>> WithSimd for Run<'_, FROM, TO, How> {
    type Output = bool;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> bool {
        let zero = Vector(simd, simd.splat_f32s(0.0));
        let mut watch = zero;
        for square in 0..self.count {
            for lane in (0..CHANNELS).step_by(f32::lanes::<S>()) {
                let mut halfway = [[zero; FROM]; TO];
                unrolled!(column < FROM, {
                    let mut values = [zero; FROM];
                    unrolled!(row < FROM, {
                        // SAFETY: this is a vector of a pixel of a square to read.
                        values[row].1 = unsafe { f32::load::<S>(self.from.at(square, row, column).add(lane)) };
                    });
                    let line = How::line(values);
                    unrolled!(row < TO, { halfway[row][column] = line[row] });
                });
                // SAFETY: a pixel is whole vectors.
                let bias = Vector(simd, unsafe { f32::load::<S>(self.bias.0[lane..].as_ptr()) });
                unrolled!(row < TO, {
                    let line = How::line(halfway[row]);
                    if How::FINAL && (row == 0 || row == TO - 1) {
                        // Each point has a part in one of the corners, and only a finite number times zero is zero.
                        watch = watch.plus(line[0] + line[TO - 1], 0.0);
                    }
                    unrolled!(column < TO, {
                        let value = if How::FINAL { line[column] + bias } else { line[column] };
                        // SAFETY: this is a vector of a pixel of a square to write.
                        unsafe { f32::store::<S>(self.to.at(square, row, column).add(lane), value.1) };
                    });
                });
            }
        }
        simd.reduce_sum_f32s(watch.1) == 0.0
    }
}

/// Some channels of a pixel, with arithmetic.
#[derive(Clone, Copy)]
pub(super) struct Vector<S: Simd>(S, S::f32s);

impl<S: Simd> Vector<S> {
    /// `self + other · factor`.
    #[inline(always)]
    pub(super) fn plus(self, other: Self, factor: f32) -> Self {
        Vector(self.0, self.0.mul_add_e_f32s(other.1, self.0.splat_f32s(factor), self.1))
    }
}

impl<S: Simd> Add for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Vector(self.0, self.0.add_f32s(self.1, other.1))
    }
}

impl<S: Simd> Sub for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Vector(self.0, self.0.sub_f32s(self.1, other.1))
    }
}

impl<S: Simd> Mul<f32> for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        Vector(self.0, self.0.mul_f32s(self.1, self.0.splat_f32s(factor)))
    }
}
