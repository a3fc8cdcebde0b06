//! Singular values, eigenvalues and the square root.

use nd4j_host::linalg::{self, Vectors};

use super::host::{Batch, epsilon, map_batch, read_one, write};
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("svd", "matrix; i: full?, with_vectors?, switch_size?; b: full?, with_vectors? -> values, u?, v?", svd),
    op("eig", "matrix -> values, vectors", eig),
    op("sqrtm", "matrix -> root", sqrtm),
];

/// The singular values in descending order and, `with_vectors`, the `u` and `v` for which `u × diag(values) × vᵀ` is
/// the matrix. They are square if `full`. `switch_size` is ignored.
fn svd(call: &Call) -> Result<Planned> {
    let matrix = call.float_input(0, "matrix")?;
    let batch = Batch::of(matrix, "matrix")?;
    // `Nd4j.linalg().svd` sends its flags as booleans.
    let (full, with_vectors) = match *call.bools {
        [full, with_vectors, ..] => (full, with_vectors),
        _ => (call.int(0, "full")? != 0, call.int(1, "with_vectors")? != 0),
    };
    let count = batch.rows.min(batch.columns);
    let vectors = if full { Vectors::Full } else { Vectors::Thin };
    let side = |length| batch.results(&[length, vectors.count(length, count)]);
    let specs = [batch.results(&[count]), side(batch.rows), side(batch.columns)];
    call.plan_many(&specs[..if with_vectors { 3 } else { 1 }], |outputs| {
        svd_into(matrix, &outputs[0], (vectors, outputs.get(1)), (vectors, outputs.get(2)))
    })
}

/// The singular vectors of one side: which, and where they go if they are wanted.
pub(super) type Side<'a> = (Vectors, Option<&'a Tensor>);

pub(super) fn svd_into(matrix: &Tensor, values: &Tensor, left: Side, right: Side) -> Result {
    let wanted = |(vectors, output): Side| if output.is_some() { vectors } else { Vectors::None };
    if left.1.is_none() && right.1.is_none() {
        let epsilon = epsilon(matrix.dtype());
        return values
            .write(&map_batch(matrix, |_, each, threads| linalg::singular_values(each, epsilon, threads))?.concat());
    }
    let (left_vectors, right_vectors) = (wanted(left), wanted(right));
    let results = map_batch(matrix, |_, each, _| linalg::svd(each, left_vectors, right_vectors))?;
    values.write(&results.iter().flat_map(|result| &result.values).copied().collect::<Vec<_>>())?;
    left.1.map_or(Ok(()), |u| write(u, results.iter().map(|result| &result.left)))?;
    right.1.map_or(Ok(()), |v| write(v, results.iter().map(|result| &result.right)))
}

/// The eigenvalues of one matrix, and a column with each one's vector. The last axes hold real and imaginary parts.
fn eig(call: &Call) -> Result<Planned> {
    let matrix = call.float_input(0, "matrix")?;
    let [order, _] = matrix.dims("matrix")?;
    let batch = Batch::square(matrix, "matrix")?;
    call.plan_many(&[batch.results(&[order, 2]), batch.results(&[order, order, 2])], |outputs| {
        let eigen = linalg::eigen(read_one(matrix)?)?;
        outputs[0].write(eigen.values.as_flattened())?;
        outputs[1].swap_axes(0, 1)?.write(eigen.vectors.as_flattened())
    })
}

/// The principal square root.
fn sqrtm(call: &Call) -> Result<Planned> {
    let matrix = call.float_input(0, "matrix")?;
    Batch::square(matrix, "matrix")?;
    call.plan(Spec::like(matrix), |root| {
        let epsilon = epsilon(matrix.dtype());
        write(root, &map_batch(matrix, |_, each, _| linalg::square_root(each, epsilon))?)
    })
}
