//! The register-blocked kernel under every matrix product and convolution.
//!
//! The right operand is a panel a few vectors wide. The left one is read where it lies, one element at a time, at a
//! row's start plus a step from a table. So a row may just as well be a window of an image, and nothing is unfolded.

use pulp::{Simd, WithSimd};

use crate::simd;
use crate::vector::Lanes;

/// A number of rows that every tile height divides.
pub(crate) const ROW_GROUP: usize = 24;

/// The most steps of a contiguous row in one call.
pub(crate) const MOST_DEPTH: usize = 512;

/// The steps along a contiguous row.
pub(crate) static CONTIGUOUS: [isize; MOST_DEPTH] = {
    let mut steps = [0; MOST_DEPTH];
    let mut step = 0;
    while step < MOST_DEPTH {
        steps[step] = step as isize;
        step += 1;
    }
    steps
};

/// Where each row starts, in elements from the operand's pointer.
#[derive(Clone, Copy)]
pub(crate) enum Starts<'a> {
    Every(isize),
    Listed(&'a [isize]),
}

impl Starts<'_> {
    #[inline(always)]
    fn of(self, row: usize) -> isize {
        match self {
            Starts::Every(stride) => row as isize * stride,
            Starts::Listed(starts) => starts[row],
        }
    }
}

/// The left operand: element `(row, k)` lies at `first + starts[row] + steps[k]`.
#[derive(Clone, Copy)]
pub(crate) struct Left<'a, T> {
    pub(crate) first: *const T,
    pub(crate) rows: usize,
    pub(crate) starts: Starts<'a>,
    pub(crate) steps: &'a [isize],
}

/// The right operand: a row for each step, of `columns` elements rounded up to whole vectors.
#[derive(Clone, Copy)]
pub(crate) struct Panel<T> {
    pub(crate) first: *const T,
    pub(crate) stride: isize,
    pub(crate) columns: usize,
}

/// What is added to a product.
#[derive(Clone, Copy)]
pub(crate) enum Addend<T> {
    Nothing,
    /// The output's old value, times this. Rows are updated in order, so they may overlap.
    Output(T),
    /// One contiguous row, the same for each row of the output.
    Bias(*const T),
    /// One value for each row, side by side.
    EachRow(*const T),
}

/// The output, with contiguous rows. It receives `alpha` times the product, plus the addend.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a, T> {
    pub(crate) first: *mut T,
    pub(crate) starts: Starts<'a>,
    pub(crate) alpha: T,
    pub(crate) addend: Addend<T>,
}

impl<'a, T: Lanes> Target<'a, T> {
    /// The target without its first `columns` columns.
    #[inline]
    pub(crate) fn skipping(&self, columns: usize) -> Target<'a, T> {
        let addend = match self.addend {
            Addend::Bias(bias) => Addend::Bias(bias.wrapping_add(columns)),
            other => other,
        };
        Target { first: self.first.wrapping_add(columns), addend, ..*self }
    }

    /// The target for a later part of a sum.
    #[inline]
    pub(crate) fn accumulating(&self) -> Target<'a, T> {
        Target { addend: Addend::Output(T::ONE), ..*self }
    }
}

/// The registers of the instruction set in use.
#[derive(Clone, Copy)]
pub(crate) struct Registers {
    /// Elements in a vector: a power of two.
    pub(crate) lanes: usize,
    /// Vectors across the widest panel.
    widest: usize,
}

impl Registers {
    #[inline]
    pub(crate) fn of<T: Lanes>() -> Registers {
        let (bytes, widest) = match simd::arch() {
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V4(_) => (64, 4),
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V3(_) => (32, 2),
            #[cfg(target_arch = "aarch64")]
            pulp::Arch::Neon(_) => (16, 4),
            _ => (size_of::<T>(), 2),
        };
        Registers { lanes: bytes / size_of::<T>(), widest }
    }

    /// The vectors that hold `columns` elements.
    #[inline]
    pub(crate) fn vectors(self, columns: usize) -> usize {
        (columns + self.lanes - 1) >> self.lanes.trailing_zeros()
    }

    /// The width of the panels into which `columns` columns are best cut.
    #[inline]
    pub(crate) fn panel_width(self, columns: usize) -> usize {
        super::matrix::even_size(self.vectors(columns), self.widest, 1) * self.lanes
    }
}

/// Multiplies `left` by one panel, no wider than [`Registers::panel_width`] gives.
///
/// # Safety
/// Every element that the operands describe can be read, and the target's written. The target lies apart from them.
#[inline(never)]
pub(crate) unsafe fn multiply<T: Lanes>(left: &Left<T>, panel: &Panel<T>, target: &Target<T>) {
    simd::arch().dispatch(Product { left, panel, target });
}

/// Only [`multiply`] makes one, so its methods rest on that function's contract.
struct Product<'a, T> {
    left: &'a Left<'a, T>,
    panel: &'a Panel<T>,
    target: &'a Target<'a, T>,
}

impl<T: Lanes> WithSimd for Product<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let many_registers = const { S::REGISTER_COUNT >= 32 };
        match self.panel.columns.div_ceil(T::lanes::<S>()) {
            1 => self.tiles::<S, 8, 1>(simd),
            2 if many_registers => self.tiles::<S, 8, 2>(simd),
            2 => self.tiles::<S, 6, 2>(simd),
            3 if many_registers => self.tiles::<S, 8, 3>(simd),
            4 if many_registers => self.tiles::<S, 6, 4>(simd),
            vectors => unreachable!("a panel of {vectors} vectors"),
        }
    }
}

impl<T: Lanes> Product<'_, T> {
    #[inline(always)]
    fn tiles<S: Simd, const ROWS: usize, const VECTORS: usize>(&self, simd: S) {
        let mut row = 0;
        while row < self.left.rows {
            row += match self.left.rows - row {
                rest if rest >= ROWS => self.tile::<S, ROWS, VECTORS>(simd, row),
                4.. => self.tile::<S, 4, VECTORS>(simd, row),
                2.. => self.tile::<S, 2, VECTORS>(simd, row),
                _ => self.tile::<S, 1, VECTORS>(simd, row),
            };
        }
    }

    /// Computes `ROWS` rows from `first_row` on, and returns their number.
    #[inline(always)]
    fn tile<S: Simd, const ROWS: usize, const VECTORS: usize>(&self, simd: S, first_row: usize) -> usize {
        let lanes = T::lanes::<S>();
        let zero = T::splat(simd, T::ZERO);
        let mut rows = [self.left.first; ROWS];
        for (index, row) in rows.iter_mut().enumerate() {
            *row = row.wrapping_offset(self.left.starts.of(first_row + index));
        }
        let mut sums = [[zero; VECTORS]; ROWS];
        let mut panel_row = self.panel.first;
        for &step in self.left.steps {
            let mut right = [zero; VECTORS];
            for (index, vector) in right.iter_mut().enumerate() {
                // SAFETY: the panel has a row of whole vectors for each step.
                *vector = unsafe { T::load::<S>(panel_row.add(index * lanes)) };
            }
            for row in 0..ROWS {
                // SAFETY: this is an element of the left operand.
                let factor = T::splat(simd, unsafe { *rows[row].wrapping_offset(step) });
                for index in 0..VECTORS {
                    sums[row][index] = T::multiply_add(simd, factor, right[index], sums[row][index]);
                }
            }
            panel_row = panel_row.wrapping_offset(self.panel.stride);
        }
        self.finish(simd, first_row, sums);
        ROWS
    }

    #[inline(always)]
    fn finish<S: Simd, const ROWS: usize, const VECTORS: usize>(
        &self,
        simd: S,
        first_row: usize,
        sums: [[T::Vector<S>; VECTORS]; ROWS],
    ) {
        let lanes = T::lanes::<S>();
        let Target { first, starts, alpha, addend } = *self.target;
        let alpha = T::splat(simd, alpha);
        let last_lanes = self.panel.columns - (VECTORS - 1) * lanes;
        for (row, sums) in sums.into_iter().enumerate() {
            let output = first.wrapping_offset(starts.of(first_row + row));
            let constant = match addend {
                // SAFETY: there is a value for each row.
                Addend::EachRow(values) => Some(T::splat(simd, unsafe { *values.add(first_row + row) })),
                _ => None,
            };
            let addend = match addend {
                Addend::Nothing | Addend::EachRow(_) => None,
                Addend::Output(beta) => Some((output.cast_const(), T::splat(simd, beta))),
                Addend::Bias(bias) => Some((bias, T::splat(simd, T::ONE))),
            };
            for (index, sum) in sums.into_iter().enumerate() {
                let whole = index + 1 < VECTORS || last_lanes == lanes;
                let mut value = match constant {
                    Some(constant) => T::multiply_add(simd, sum, alpha, constant),
                    None => T::multiply(simd, sum, alpha),
                };
                // SAFETY: a row of the target, and a bias, have the panel's columns; the last vector stops at them.
                unsafe {
                    if let Some((from, scale)) = addend {
                        let from = from.add(index * lanes);
                        let old = if whole { T::load::<S>(from) } else { T::load_first(simd, from, last_lanes) };
                        value = T::multiply_add(simd, old, scale, value);
                    }
                    let to = output.add(index * lanes);
                    if whole { T::store::<S>(to, value) } else { T::store_first(simd, to, last_lanes, value) }
                }
            }
        }
    }
}
