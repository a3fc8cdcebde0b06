//! The LAPACK routines whose conventions differ from those of the named ops. Each takes one matrix.

use nd4j_host::linalg::{self, Factorise, Threads, Vectors};

use super::host::{Batch, epsilon, in_precision, read_one, write};
use super::spectrum::svd_into;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("rust.getrf", "matrix -> factors, pivots", getrf),
    op("rust.potrf", "matrix; b: upper -> factor, failed_minor", potrf),
    op("rust.syev", "matrix; b: upper, with_vectors -> values, vectors?", syev),
    op("rust.gesvd", "matrix; b: with_u, with_vt -> values, u?, vt?", gesvd),
];

/// Step `k` exchanged row `k` with row `pivots[k] - 1`.
fn getrf(call: &Call) -> Result<Planned> {
    fn run<T: Factorise>(matrix: &Tensor, outputs: &[Tensor]) -> Result {
        let lu = T::lu(read_one(matrix)?, Threads::of(matrix.device()));
        write(&outputs[0], [&lu.factors])?;
        outputs[1].write(&lu.pivots.iter().map(|&row| row as i64 + 1).collect::<Vec<_>>())
    }
    let matrix = call.float_input(0, "matrix")?;
    let [rows, columns] = matrix.dims("matrix")?;
    let specs = [Spec::like(matrix), Spec::new(DType::I32, &[rows.min(columns)])];
    call.plan_many_direct(&specs, |outputs| in_precision!(matrix.dtype(), run(matrix, outputs)))
}

/// The Cholesky factor from, and in, one triangle. If there is none, only `failed_minor` is written, and is not 0.
fn potrf(call: &Call) -> Result<Planned> {
    fn run<T: Factorise>(matrix: &Tensor, upper: bool, outputs: &[Tensor]) -> Result {
        let outcome = T::cholesky(read_one(&matrix.transpose_if(upper)?)?, Threads::of(matrix.device()))?;
        if let Ok(lower) = &outcome {
            write(&outputs[0].transpose_if(upper)?, [lower])?;
        }
        outputs[1].write(&[outcome.err().unwrap_or(0) as i64])
    }
    let (matrix, upper) = (call.float_input(0, "matrix")?, call.bool_or(0, false));
    Batch::square(matrix, "matrix")?;
    let specs = [Spec::like(matrix), Spec::new(DType::I32, &[])];
    call.plan_many_direct(&specs, |outputs| in_precision!(matrix.dtype(), run(matrix, upper, outputs)))
}

/// The eigenvalues, in ascending order, of the symmetric matrix with one triangle, and a column for each one's vector.
fn syev(call: &Call) -> Result<Planned> {
    let matrix = call.float_input(0, "matrix")?;
    let (upper, with_vectors) = (call.bool_or(0, false), call.bool_or(1, false));
    let batch = Batch::square(matrix, "matrix")?;
    let specs = [batch.results(&[batch.rows]), Spec::like(matrix)];
    call.plan_many_direct(&specs[..1 + usize::from(with_vectors)], |outputs| {
        let lower = read_one(&matrix.transpose_if(upper)?)?;
        if !with_vectors {
            let values = linalg::symmetric_eigenvalues(lower, epsilon(matrix.dtype()), Threads::of(call.device))?;
            return outputs[0].write(&values);
        }
        let (values, vectors) = linalg::symmetric_eigen(lower, true)?;
        outputs[0].write(&values)?;
        write(&outputs[1], [&vectors])
    })
}

/// `u` and `vt` are square, unless the caller gives one that only has room for a vector for each singular value.
fn gesvd(call: &Call) -> Result<Planned> {
    let matrix = call.float_input(0, "matrix")?;
    let [rows, columns] = matrix.dims("matrix")?;
    let (with_u, with_vt, count) = (call.bool_or(0, false), call.bool_or(1, false), rows.min(columns));
    let vt_position = 1 + usize::from(with_u);
    let given = |position: usize, side: usize| match call.outputs.get(position) {
        Some(output) if output.len() == side * count => Vectors::Thin,
        _ => Vectors::Full,
    };
    let (left, right) = (given(1, rows), given(vt_position, columns));
    let mut specs = vec![Spec::new(matrix.dtype(), &[count])];
    specs.extend(with_u.then(|| Spec::new(matrix.dtype(), &[rows, left.count(rows, count)])));
    specs.extend(with_vt.then(|| Spec::new(matrix.dtype(), &[right.count(columns, count), columns])));
    call.plan_many_direct(&specs, |outputs| {
        let v = outputs.get(vt_position).map(Tensor::transpose).transpose()?;
        svd_into(matrix, &outputs[0], (left, outputs.get(1).filter(|_| with_u)), (right, v.as_ref()))
    })
}
