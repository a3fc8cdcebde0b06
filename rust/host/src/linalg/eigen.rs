//! The eigenvalues and right eigenvectors of general matrices.

use faer::diag::DiagMut;
use faer::dyn_stack::MemStack;
use faer::linalg::evd::{self, ComputeEigenvectors};
use faer::linalg::matmul::matmul;
use faer::{Accum, Par, c64};
use nd4j_core::Result;

use super::matrix::{Matrix, scratch};
use super::schur::{Schur, add_multiple};
use super::spectrum::{no_convergence, normalise};

/// Each number is a real and an imaginary part.
#[derive(Default)]
pub struct Eigen {
    pub values: Vec<[f64; 2]>,
    /// The vectors, one after the other. Each has length 1.
    pub vectors: Vec<[f64; 2]>,
}

impl Eigen {
    fn push(&mut self, value: c64, vector: &[c64]) {
        let norm = length(vector);
        self.values.push([value.re, value.im]);
        self.vectors.extend(vector.iter().map(|element| [element.re / norm, element.im / norm]));
    }
}

pub fn eigen(mut matrix: Matrix<f64>) -> Result<Eigen> {
    let scale = normalise(&mut matrix)?;
    if matrix.rows() == 0 {
        return Ok(Eigen::default());
    }
    let mut eigen = match by_real_iteration(&matrix)? {
        Some(eigen) => eigen,
        None => by_complex_iteration(&matrix)?,
    };
    eigen.values.as_flattened_mut().iter_mut().for_each(|part| *part *= scale);
    Ok(eigen)
}

/// faer's iteration is the faster, and keeps real eigenvalues exactly real and pairs together. But its vectors overflow
/// or lose digits where eigenvalues cluster, and then this gives nothing.
fn by_real_iteration(matrix: &Matrix<f64>) -> Result<Option<Eigen>> {
    let order = matrix.rows();
    let (mut real, mut imaginary) = (vec![0.0; order], vec![0.0; order]);
    let (mut parts, mut images) = (Matrix::zeros(order, order)?, Matrix::zeros(order, order)?);
    let (left, right) = (ComputeEigenvectors::No, ComputeEigenvectors::Yes);
    let mut memory = scratch(evd::evd_scratch::<f64>(order, left, right, Par::Seq, Default::default()))?;
    evd::evd_real(
        matrix.as_faer(),
        DiagMut::from_slice_mut(&mut real),
        DiagMut::from_slice_mut(&mut imaginary),
        None,
        Some(parts.as_faer_mut()),
        Par::Seq,
        MemStack::new(&mut memory),
        Default::default(),
    )
    .map_err(no_convergence)?;
    matmul(images.as_faer_mut(), Accum::Replace, matrix.as_faer(), parts.as_faer(), 1.0, Par::Seq);

    let tolerance = 10.0 * order as f64 * f64::EPSILON * matrix.as_faer().norm_l2();
    let mut eigen = Eigen::default();
    while eigen.values.len() < order {
        // A conjugate pair shares two columns: the first vector's real part, then its imaginary part.
        let first = eigen.values.len();
        let paired = imaginary[first] != 0.0 && first + 1 < order;
        let column = |of: &Matrix<f64>| -> Vec<c64> {
            (0..order).map(|row| c64::new(of[(row, first)], if paired { of[(row, first + 1)] } else { 0.0 })).collect()
        };
        let (value, vector, mut residual) = (c64::new(real[first], imaginary[first]), column(&parts), column(&images));
        add_multiple(&mut residual, -value, &vector);
        if !(0.0..=tolerance).contains(&(length(&residual) / length(&vector))) {
            return Ok(None);
        }
        eigen.push(value, &vector);
        if paired {
            eigen.push(value.conj(), &vector.iter().map(c64::conj).collect::<Vec<_>>());
        }
    }
    Ok(Some(eigen))
}

fn by_complex_iteration(matrix: &Matrix<f64>) -> Result<Eigen> {
    const RESCALE_ABOVE: f64 = 1e100;
    let schur = Schur::of(matrix)?;
    let mut eigen = Eigen::default();
    for (index, column) in schur.form.iter().enumerate() {
        let value = column[index];
        let mut coordinates = column[..=index].to_vec();
        coordinates[index] = c64::ONE;
        for (row, earlier) in schur.form[..index].iter().enumerate().rev() {
            // A repeated eigenvalue counts as one that differs by rounding.
            let gap = value - earlier[row];
            let element = coordinates[row] / if gap.norm() < f64::EPSILON { c64::from(f64::EPSILON) } else { gap };
            coordinates[row] = element;
            add_multiple(&mut coordinates[..row], element, earlier);
            if element.norm() > RESCALE_ABOVE {
                coordinates.iter_mut().for_each(|coordinate| *coordinate /= RESCALE_ABOVE);
            }
        }
        // With its largest element real, the vector of a simple real eigenvalue is real.
        let vector = schur.combine(&coordinates);
        let largest = vector.iter().fold(c64::ZERO, |most, &next| if next.norm() > most.norm() { next } else { most });
        eigen.push(value, &vector.iter().map(|element| element / largest).collect::<Vec<_>>());
    }
    Ok(eigen)
}

fn length(vector: &[c64]) -> f64 {
    vector.iter().map(c64::norm_sqr).sum::<f64>().sqrt()
}
