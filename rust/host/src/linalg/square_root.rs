//! The principal square root, by Björck and Hammarling's method on the complex Schur form.

use faer::c64;
use nd4j_core::{Result, ensure, host};

use super::Matrix;
use super::schur::{Columns, Schur, add_multiple};
use super::spectrum::normalise;

/// The real matrix whose square is `matrix`, and whose eigenvalues have no negative real part.
///
/// `epsilon` is the precision of the data: an eigenvalue that is negative only by rounding counts as zero.
pub fn square_root(mut matrix: Matrix<f64>, epsilon: f64) -> Result<Matrix<f64>> {
    let scale = normalise(&mut matrix)?;
    if scale == 0.0 {
        return Ok(matrix);
    }
    let (order, norm) = (matrix.rows(), matrix.as_faer().norm_l2());
    let mut schur = Schur::of(&matrix)?;
    take_triangular_root(&mut schur.form, order as f64 * f64::EPSILON * norm)?;

    let mut root = host::try_collected((0..order).map(|_| host::filled(c64::ZERO, order)))?;
    for (index, column) in schur.form.iter().enumerate() {
        let image = schur.combine(&column[..=index]);
        for (sum, factor) in root.iter_mut().zip(&schur.basis[index]) {
            add_multiple(sum, factor.conj(), &image);
        }
    }
    let rounding = 10.0 * (epsilon * norm).sqrt();
    ensure!(
        root.iter().flatten().all(|value| value.im.abs() <= rounding),
        "the matrix has a negative eigenvalue, and so no real principal square root"
    );
    Ok(Matrix::new(order, order, host::collected(root.iter().flatten().map(|value| value.re * scale.sqrt()))?))
}

/// `noise` is the error that the triangle's elements may have.
fn take_triangular_root(triangle: &mut Columns, noise: f64) -> Result {
    for index in 0..triangle.len() {
        let (done, rest) = triangle.split_at_mut(index);
        let column = &mut rest[0];
        column[index] = column[index].sqrt();
        for (row, earlier) in done.iter().enumerate().rev() {
            let divisor = earlier[row] + column[index];
            // Between two eigenvalues that are zero, the quotient would be noise over noise.
            if divisor.norm_sqr() <= noise && column[row].norm() <= noise {
                column[row] = c64::ZERO;
                continue;
            }
            ensure!(divisor != c64::ZERO, "the matrix is singular, and has no square root");
            let element = column[row] / divisor;
            column[row] = element;
            add_multiple(&mut column[..row], -element, earlier);
        }
    }
    Ok(())
}
