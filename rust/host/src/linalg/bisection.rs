//! Eigenvalues and singular values without their vectors, by bisection on a tridiagonal form.
//!
//! Bisection does more arithmetic than the QR iteration. But each value is found by itself, so vectors and threads
//! both apply, where the iteration waits on one division after another.

use faer::Par;
use faer::dyn_stack::MemStack;
use faer::linalg::evd::tridiag::{tridiag_in_place, tridiag_in_place_scratch};
use faer::linalg::svd::bidiag::{bidiag_in_place, bidiag_in_place_scratch};
use nd4j_core::Result;

use super::Threads;
use super::matrix::{Matrix, scratch};
use super::strips::vectorised;

/// Values that are sought side by side: enough to hide the latency of a division.
const LANES: usize = 32;

/// Smaller matrices leave lanes idle.
pub(super) const LEAST_ORDER: usize = LANES;

/// A symmetric tridiagonal matrix.
struct Tridiagonal {
    diagonal: Vec<f64>,
    /// The element to the left of each diagonal one. The first is 0.
    beside: Vec<f64>,
}

/// The eigenvalues, in ascending order, of a symmetric matrix of this lower triangle, whose elements are near 1 at most.
pub(super) fn eigenvalues(mut matrix: Matrix<f64>, epsilon: f64, threads: Threads) -> Result<Vec<f64>> {
    let order = matrix.rows();
    let mut reflections = Matrix::zeros(1, order - 1)?;
    let mut memory = scratch(tridiag_in_place_scratch::<f64>(order, Par::Seq, Default::default()))?;
    let stack = MemStack::new(&mut memory);
    tridiag_in_place(matrix.as_faer_mut(), reflections.as_faer_mut(), Par::Seq, stack, Default::default());
    let beside = (0..order).map(|row| if row == 0 { 0.0 } else { matrix[(row, row - 1)] }).collect();
    Ok(Tridiagonal { diagonal: matrix.diagonal().collect(), beside }.eigenvalues(0, epsilon, threads))
}

/// The singular values, in descending order, of a matrix that is not wide, and whose elements are near 1 at most.
pub(super) fn singular_values(mut matrix: Matrix<f64>, epsilon: f64, threads: Threads) -> Result<Vec<f64>> {
    let (rows, count) = (matrix.rows(), matrix.columns());
    let (mut left, mut right) = (Matrix::zeros(1, count)?, Matrix::zeros(1, count - 1)?);
    let mut memory = scratch(bidiag_in_place_scratch::<f64>(rows, count, Par::Seq, Default::default()))?;
    let stack = MemStack::new(&mut memory);
    bidiag_in_place(matrix.as_faer_mut(), left.as_faer_mut(), right.as_faer_mut(), Par::Seq, stack, Default::default());
    // Golub and Kahan's form, whose eigenvalues are the singular values and their negatives.
    let beside = (0..2 * count).map(|row| if row == 0 { 0.0 } else { matrix[((row - 1) / 2, row / 2)] }).collect();
    let values = Tridiagonal { diagonal: vec![0.0; 2 * count], beside }.eigenvalues(count, epsilon, threads);
    Ok(values.into_iter().rev().map(|value| value.max(0.0)).collect())
}

impl Tridiagonal {
    /// The eigenvalues in ascending order but for the `first` few, as precise as data with this `epsilon` deserve.
    fn eigenvalues(&self, first: usize, epsilon: f64, threads: Threads) -> Vec<f64> {
        /// Small values keep this many more bits than the largest needs, as far as DOUBLE has them.
        const SPARE_BITS: u32 = 20;
        let largest = |values: &[f64]| values.iter().fold(0.0, |largest, value| value.abs().max(largest));
        // A power of two makes every trial value short, so a short eigenvalue is hit exactly.
        let bound = (largest(&self.diagonal) + 2.0 * largest(&self.beside)).log2().floor().exp2() * 2.0;
        let halvings = (-epsilon.log2() as u32 + SPARE_BITS).min(f64::MANTISSA_DIGITS + 6);
        let squares: Vec<f64> = self.beside.iter().map(|value| value * value).collect();
        let order = self.diagonal.len();
        let groups = threads.map((first..order).step_by(LANES).collect(), order * 4096, |start| {
            vectorised(
                #[inline(always)]
                || bisect(&self.diagonal, &squares, start, bound, halvings),
            )
        });
        groups.into_iter().flatten().take(order - first).collect()
    }
}

/// The eigenvalues from number `start` on, which lie within `bound` of zero.
#[inline(always)]
fn bisect(diagonal: &[f64], squares: &[f64], start: usize, bound: f64, halvings: u32) -> [f64; LANES] {
    let (mut lows, mut step) = ([-bound; LANES], bound);
    for _ in 0..halvings {
        // As many eigenvalues lie below a trial value as the shifted matrix has negative pivots.
        let trials = lows.map(|low| low + step);
        let (mut pivots, mut below) = ([f64::INFINITY; LANES], [0u64; LANES]);
        for (&element, &square) in diagonal.iter().zip(squares) {
            // The matrix falls apart here, and a pivot of zero must not make the next one NaN.
            if square == 0.0 {
                pivots = [f64::INFINITY; LANES];
            }
            for lane in 0..LANES {
                pivots[lane] = (element - trials[lane]) - square / pivots[lane];
                below[lane] += pivots[lane].to_bits() >> 63;
            }
        }
        for lane in 0..LANES {
            lows[lane] = if below[lane] <= (start + lane) as u64 { trials[lane] } else { lows[lane] };
        }
        step *= 0.5;
    }
    lows
}
