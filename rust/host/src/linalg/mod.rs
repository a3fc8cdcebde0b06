//! Decompositions and solvers, on faer.
//!
//! faer's generic code is large and slow to compile, so no public function here is generic over it: each use is
//! compiled once, in this crate. The factorisations that are mostly matrix products come in both precisions. The
//! iterative ones come only in `f64`.
//!
//! faer runs on one thread. Large factorisations are cut into blocks of columns, which [`Threads`] shares out.

mod bisection;
mod dense;
mod eigen;
mod level2;
mod lu;
mod matrix;
mod qr;
mod schur;
mod spectrum;
mod square_root;
mod strips;
#[cfg(test)]
mod tests;
mod threads;
mod triangular;

pub use dense::Dense;
pub use eigen::{Eigen, eigen};
pub use level2::{Meaning, Storage, Structure, Structured};
pub use lu::Lu;
pub use matrix::Matrix;
use nd4j_core::Result;
pub use spectrum::{SingularValues, Vectors, singular_values, svd, symmetric_eigen, symmetric_eigenvalues};
pub use square_root::square_root;
pub use strips::{Strips, Sweep};
pub use threads::Threads;
pub use triangular::Triangle;

use crate::Real;

/// The direct factorisations in one precision.
pub trait Factorise: Real {
    /// Factorises with partial pivoting. The matrix may be singular, and of any shape.
    fn lu(matrix: Matrix<Self>, threads: Threads) -> Lu<Self>;

    /// The lower Cholesky factor, from the lower triangle; or the order of the first minor that is not positive.
    fn cholesky(matrix: Matrix<Self>, threads: Threads) -> Result<std::result::Result<Matrix<Self>, usize>>;

    /// `(q, r)` with LAPACK's signs. `q` has `inner` columns: at least the shorter side's length, at most the rows'.
    fn qr(matrix: Matrix<Self>, inner: usize, threads: Threads) -> Result<(Matrix<Self>, Matrix<Self>)>;

    /// Overwrites `right` with the solution of a triangular system.
    fn solve_triangular(matrix: &Matrix<Self>, triangle: Triangle, right: &mut Matrix<Self>, threads: Threads);
}

macro_rules! factorise {
    ($($real:ty),+) => {
        $(impl Factorise for $real {
            fn lu(matrix: Matrix<Self>, threads: Threads) -> Lu<Self> {
                lu::factorise(matrix, threads)
            }

            fn cholesky(
                matrix: Matrix<Self>,
                threads: Threads,
            ) -> Result<std::result::Result<Matrix<Self>, usize>> {
                triangular::cholesky(matrix, threads)
            }

            fn qr(matrix: Matrix<Self>, inner: usize, threads: Threads) -> Result<(Matrix<Self>, Matrix<Self>)> {
                qr::factorise(matrix, inner, threads)
            }

            fn solve_triangular(matrix: &Matrix<Self>, triangle: Triangle, right: &mut Matrix<Self>, threads: Threads) {
                triangular::solve(matrix.as_faer(), triangle, right.as_faer_mut(), threads)
            }
        })+
    };
}

factorise!(f32, f64);
