//! BLAS level 1, and `ger`, on dense FLOAT and DOUBLE arrays in host memory, with no loops to plan.

use std::ops::{Mul, Neg, Range};
use std::slice;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use nd4j_core::{DType, Device, Result, View};

use super::level2::{Storage, Structure, Structured};
use super::strips::{Strips, sum_of_pairs, vectorised};

/// The least number of elements that is worth a task.
const PART_ELEMENTS: usize = 32 << 10;

const MOST_PARTS: usize = 64;

/// Longer updates of one array are declined, since a formula shares them among threads.
const LONGEST_UPDATE: usize = 16 << 10;

trait Float: Strips + Mul<Output = Self> + Neg<Output = Self> {
    /// Ordered as the magnitudes are, with every NaN alike and above all numbers.
    type Rank: Copy + Ord + Default;

    fn rank(self) -> Self::Rank;
    fn magnitude(self) -> Self;
    fn times_plus(self, factor: Self, addend: Self) -> Self;
}

macro_rules! float {
    ($float:ty, $bits:ty) => {
        impl Float for $float {
            type Rank = $bits;

            #[inline(always)]
            fn rank(self) -> $bits {
                self.abs().to_bits().min(Self::INFINITY.to_bits() + 1)
            }

            #[inline(always)]
            fn magnitude(self) -> Self {
                self.abs()
            }

            #[inline(always)]
            fn times_plus(self, factor: Self, addend: Self) -> Self {
                self.mul_add(factor, addend)
            }
        }
    };
}

float!(f32, u32);
float!(f64, u64);

/// Evaluates `$body` with `$float` as the Rust type of a [`Dense`] array.
macro_rules! with_float {
    ($dense:expr, $float:ident => $body:expr) => {
        if $dense.view.dtype() == DType::F32 {
            type $float = f32;
            $body
        } else {
            type $float = f64;
            $body
        }
    };
}

/// A FLOAT or DOUBLE array that has elements, and that the host can reach as one row-major slice.
///
/// The methods that return an `Option` are fast paths: `None` means that they declined, and wrote nothing.
#[derive(Clone, Copy)]
pub struct Dense<'a> {
    device: &'static dyn Device,
    view: &'a View,
    address: usize,
}

impl<'a> Dense<'a> {
    /// `view`, if it is such an array.
    #[inline]
    pub fn new(device: &'static dyn Device, view: &'a View) -> Option<Dense<'a>> {
        let is_float = matches!(view.dtype(), DType::F32 | DType::F64);
        if !(is_float && view.is_row_major() && !view.is_empty() && device.gpu().is_none()) {
            return None;
        }
        Some(Dense { device, view, address: view.address().ok()? })
    }

    /// The sum of the products with another array of this type and length, kept in DOUBLE.
    pub fn dot(self, other: Dense) -> Option<f64> {
        self.is_like(other).then(|| with_float!(self, T => self.sum(other, |x: T, y| widen(x * y))))
    }

    /// The sum of the magnitudes, kept in DOUBLE.
    pub fn sum_of_magnitudes(self) -> f64 {
        with_float!(self, T => self.sum(self, |x: T, _| widen(x.magnitude())))
    }

    /// The sum of the squares, computed in DOUBLE.
    pub fn sum_of_squares(self) -> f64 {
        with_float!(self, T => self.sum(self, |x: T, _| widen(x) * widen(x)))
    }

    /// The position of the first NaN, or else of the first element of greatest magnitude.
    pub fn position_of_largest(self) -> usize {
        with_float!(self, T => {
            // SAFETY: `T` is the array's type, and nothing is written.
            let x = unsafe { self.elements::<T>() };
            let search = |part: Range<usize>| (part.start + largest(&x[part])) as u64;
            let rank = |position: u64| x[position as usize].rank();
            self.in_parts(&search, |best, next| if rank(next) > rank(best) { next } else { best }) as usize
        })
    }

    /// Multiplies each element by `alpha`.
    pub fn scale(self, alpha: f64) -> Option<()> {
        (self.view.len() <= LONGEST_UPDATE).then(|| {
            with_float!(self, T => {
                // SAFETY: `T` is the array's type, and there is no other slice of it.
                let (x, alpha) = (unsafe { self.elements_mut::<T>() }, alpha as T);
                vectorised(#[inline(always)] || x.iter_mut().for_each(|x| *x *= alpha));
            })
        })
    }

    /// Adds `alpha · x`.
    pub fn add_multiple(self, alpha: f64, x: Dense) -> Option<()> {
        (self.can_update_with(x) && self.view.len() <= LONGEST_UPDATE).then(|| {
            with_float!(self, T => {
                // SAFETY: `T` is the type of both arrays, and they lie apart.
                let (y, x, alpha) = unsafe { (self.elements_mut::<T>(), x.elements::<T>(), alpha as T) };
                vectorised(#[inline(always)] || {
                    for (y, x) in y.iter_mut().zip(x) {
                        *y = x.times_plus(alpha, *y);
                    }
                });
            })
        })
    }

    /// Exchanges the elements with those of `y`.
    pub fn swap(self, y: Dense) -> Option<()> {
        with_float!(self, T => self.update_pairs(y, |x: T, y| (y, x)))
    }

    /// Rotates each point that an element makes with its like in `y`.
    pub fn rotate(self, y: Dense, cosine: f64, sine: f64) -> Option<()> {
        with_float!(self, T => {
            let (cosine, sine) = (cosine as T, sine as T);
            self.update_pairs(y, move |x: T, y| (x.times_plus(cosine, y * sine), y.times_plus(cosine, x * -sine)))
        })
    }

    /// Adds `alpha · x × yᵀ` to this matrix, which has a row for each element of `x`.
    pub fn add_outer_product(self, alpha: f64, x: Dense, y: Dense) -> Option<Result> {
        let (rows, columns) = (y.view.len(), x.view.len());
        let suits = |vector: Dense| vector.view.dtype() == self.view.dtype() && !vector.view.overlaps(self.view);
        (suits(x) && suits(y) && self.view.shape() == [columns, rows]).then(|| {
            let structure = Structure { storage: Storage::Full, rows, columns, below: rows, above: columns };
            let transpose = Structured { device: self.device, elements: self.view, structure };
            // SAFETY: `T` is the vectors' type, and only the matrix is written, which lies apart from them.
            with_float!(self, T => transpose.update(alpha, &[unsafe { [y.elements::<T>(), x.elements::<T>()] }]))
        })
    }

    fn is_like(self, other: Dense) -> bool {
        self.view.dtype() == other.view.dtype() && self.view.len() == other.view.len()
    }

    fn can_update_with(self, other: Dense) -> bool {
        self.is_like(other) && !self.view.overlaps(other.view)
    }

    /// Both arrays have type `T`, if they are alike.
    fn update_pairs<T: Float>(self, other: Dense, update: impl Fn(T, T) -> (T, T) + Copy + Sync) -> Option<()> {
        let (x, y) = (self.address, other.address);
        let update_part = |_, part: Range<usize>| {
            // SAFETY: `T` is the type of both arrays, they lie apart, and each task has its own part of them.
            let [x, y] = [x, y]
                .map(|address| unsafe { slice::from_raw_parts_mut((address as *mut T).add(part.start), part.len()) });
            vectorised(
                #[inline(always)]
                move || {
                    for (x, y) in x.iter_mut().zip(y) {
                        (*x, *y) = update(*x, *y);
                    }
                },
            );
        };
        self.can_update_with(other).then(|| self.for_each_part(&update_part))
    }

    /// Both arrays have type `T`.
    fn sum<T: Float>(self, other: Dense, term: impl Fn(T, T) -> f64 + Copy + Sync) -> f64 {
        // SAFETY: `T` is the type of both arrays, and nothing is written.
        let (x, y) = unsafe { (self.elements::<T>(), other.elements::<T>()) };
        let sum = |part: Range<usize>| {
            vectorised(
                #[inline(always)]
                || sum_of_pairs(&x[part.clone()], &y[part], term).to_bits(),
            )
        };
        f64::from_bits(self.in_parts(&sum, |total, next| (f64::from_bits(total) + f64::from_bits(next)).to_bits()))
    }

    /// Joins, in order, the answers for the parts of the array.
    #[inline(always)]
    fn in_parts(self, answer: &(dyn Fn(Range<usize>) -> u64 + Sync), join: impl Fn(u64, u64) -> u64) -> u64 {
        if self.parts() == 1 {
            return answer(0..self.view.len());
        }
        let answers = [const { AtomicU64::new(0) }; MOST_PARTS];
        self.for_each_part(&|number, part| answers[number].store(answer(part), Relaxed));
        answers[1..self.parts()].iter().fold(answers[0].load(Relaxed), |joined, next| join(joined, next.load(Relaxed)))
    }

    /// A power of two, which divides evenly among the usual numbers of threads.
    fn parts(self) -> usize {
        1 << (self.view.len() / PART_ELEMENTS).clamp(1, MOST_PARTS).ilog2()
    }

    /// Gives `task` each part's number and positions. The length alone decides the cuts.
    fn for_each_part(self, task: &(dyn Fn(usize, Range<usize>) + Sync)) {
        /// Parts start at multiples of this, so that they are as well aligned as the array.
        const ALIGNMENT: usize = 64;
        let (length, count) = (self.view.len(), self.parts());
        let size = length.div_ceil(count).next_multiple_of(ALIGNMENT);
        self.device.for_each_host_task(count, &|part| task(part, part * size..length.min((part + 1) * size)));
    }

    /// # Safety
    /// `T` is the array's type, and the elements are not written while the slice lives.
    unsafe fn elements<T>(self) -> &'a [T] {
        // SAFETY: the view has these dense elements in host memory.
        unsafe { slice::from_raw_parts(self.address as *const T, self.view.len()) }
    }

    /// # Safety
    /// `T` is the array's type, and nothing else reaches the elements while the slice lives.
    unsafe fn elements_mut<T>(self) -> &'a mut [T] {
        // SAFETY: the view has these dense elements in host memory.
        unsafe { slice::from_raw_parts_mut(self.address as *mut T, self.view.len()) }
    }
}

#[inline(always)]
fn widen(value: impl Into<f64>) -> f64 {
    value.into()
}

/// The position of the first element of the highest rank.
fn largest<T: Float>(x: &[T]) -> usize {
    /// A search vectorises only if it keeps no position, so it finds the best run of this length first.
    const RUN: usize = 512;
    vectorised(
        #[inline(always)]
        || {
            let (mut start, mut best) = (0, T::Rank::default());
            for (number, run) in x.chunks(RUN).enumerate() {
                let mut highest = best;
                for value in run {
                    highest = highest.max(value.rank());
                }
                if highest > best {
                    (start, best) = (number * RUN, highest);
                }
            }
            start + x[start..].iter().position(|value| value.rank() == best).unwrap_or(0)
        },
    )
}
