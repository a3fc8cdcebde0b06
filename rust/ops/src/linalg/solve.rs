//! Linear systems, inverses and least squares.

use nd4j_host::linalg::{Factorise, Matrix, Threads, Triangle, Vectors};

use super::host::{Batch, epsilon, in_precision, map_batch, read, write};
use super::spectrum::svd_into;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("solve", "matrix, right, adjoint?; b: adjoint? -> solution", solve),
    op("triangular_solve", "matrix, right, lower?, adjoint?; b: lower?, adjoint? -> solution", triangular_solve),
    op("matrix_inverse", "matrix -> inverse", matrix_inverse),
    op("lstsq", "matrix, right; t: l2?; b: fast? -> solution", least_squares).also(&["MatrixSolveLs"]),
    op("solve_ls", "matrix, right; t: l2?; b: fast? -> solution", least_squares),
];

/// The x for which `matrix × x`, or with `adjoint` its transpose's product, is `right`.
fn solve(call: &Call) -> Result<Planned> {
    fn run<T: Factorise>(matrix: &Tensor, right: &Tensor, solution: &Tensor) -> Result {
        let sides = read(right)?;
        let solutions = map_batch(matrix, |index, matrix, threads| {
            let (lu, mut side) = (T::lu(matrix, threads), sides[index].duplicate()?);
            ensure!(lu.factors.diagonal().all(|pivot| pivot != 0.0), "matrix {index} is singular");
            lu.solve(&mut side, threads);
            Ok(side)
        })?;
        write(solution, &solutions)
    }
    let (matrix, right) = system(call)?;
    Batch::square(matrix, "matrix")?;
    let matrix = &matrix.transpose_if(flag(call, 0, "adjoint", false)?)?;
    call.plan(Spec::like(right), |solution| {
        in_precision!(matrix.dtype().promote(right.dtype()), run(matrix, right, solution))
    })
}

/// As `solve`, for the matrix's lower triangle, or its upper one if `lower` is false.
fn triangular_solve(call: &Call) -> Result<Planned> {
    let (matrix, right) = system(call)?;
    Batch::square(matrix, "matrix")?;
    let adjoint = flag(call, 1, "adjoint", false)?;
    let triangle = if flag(call, 0, "lower", true)? { Triangle::LOWER } else { Triangle::UPPER };
    call.plan(Spec::like(right), |solution| {
        solve_triangular(&matrix.transpose_if(adjoint)?, triangle.transposed_if(adjoint), right, solution)
    })
}

/// `solution` may overlap the others.
pub(super) fn solve_triangular(matrix: &Tensor, triangle: Triangle, right: &Tensor, solution: &Tensor) -> Result {
    fn run<T: Factorise>(matrix: &Tensor, triangle: Triangle, right: &Tensor, solution: &Tensor) -> Result {
        let sides = read(right)?;
        let solutions = map_batch(matrix, |index, matrix, threads| {
            let mut side = sides[index].duplicate()?;
            T::solve_triangular(&matrix, triangle, &mut side, threads);
            Ok(side)
        })?;
        write(solution, &solutions)
    }
    in_precision!(matrix.dtype().promote(right.dtype()), run(matrix, triangle, right, solution))
}

fn matrix_inverse(call: &Call) -> Result<Planned> {
    fn run<T: Factorise>(matrix: &Tensor, output: &Tensor) -> Result {
        let invert = |index, matrix: Matrix<T>, threads| {
            let mut inverse = Matrix::identity(matrix.rows(), matrix.rows())?;
            let lu = T::lu(matrix, threads);
            ensure!(!lu.is_singular(), "matrix {index} is singular, and has no inverse");
            lu.solve(&mut inverse, threads);
            Ok(inverse)
        };
        write(output, &map_batch(matrix, invert)?)
    }
    let matrix = call.float_input(0, "matrix")?;
    Batch::square(matrix, "matrix")?;
    call.plan(Spec::like(matrix), |inverse| in_precision!(matrix.dtype(), run(matrix, inverse)))
}

/// The shortest x that minimises `‖matrix × x - right‖² + l2 · ‖x‖²`.
///
/// `fast`, the default, solves the normal equations, which squares the condition number. Without it `l2` is ignored.
fn least_squares(call: &Call) -> Result<Planned> {
    let (matrix, right) = system(call)?;
    let fast = call.bool_or(0, true);
    let l2 = if fast { call.real_or(0, 0.0) } else { 0.0 };
    ensure!(l2 >= 0.0, "l2 must not be negative, but is {l2}");
    let (unknowns, sides) = (Batch::of(matrix, "matrix")?.columns, Batch::of(right, "right")?);
    let spec = match matrix.is_empty() || right.is_empty() {
        true => Spec::shapeless(matrix.dtype()),
        false => sides.results(&[unknowns, sides.columns]).with_dtype(matrix.dtype()),
    };
    call.plan(spec, |solution| {
        let (wide_matrix, wide_right) = (matrix.cast(DType::F64)?, right.cast(DType::F64)?);
        if fast && let Some(result) = by_normal_equations(&wide_matrix, &wide_right, l2)? {
            return solution.assign(&result);
        }
        solution.assign(&by_singular_values(&wide_matrix, &wide_right, l2, epsilon(matrix.dtype()))?)
    })
}

/// Gives nothing if a matrix is too near to losing rank.
fn by_normal_equations(matrix: &Tensor, right: &Tensor, l2: f64) -> Result<Option<Tensor>> {
    /// Below this share of its diagonal element, a pivot of the Gram matrix has few right digits.
    const LEAST_PIVOT: f64 = 1e-10;
    let Batch { rows, columns, .. } = Batch::of(matrix, "matrix")?;
    let (transposed, tall) = (matrix.transpose()?, rows >= columns);
    let gram = if tall { transposed.matmul(matrix)? } else { matrix.matmul(&transposed)? };
    let right = if tall { transposed.matmul(right)? } else { right.clone() };
    let diagonal = gram.diagonal(gram.rank() - 2, gram.rank() - 1)?;
    diagonal.compute([&diagonal], |[element]| element + l2)?;

    let (mut sides, threads) = (read(&right)?, Threads::of(matrix.device()));
    for (gram, side) in read::<f64>(&gram)?.into_iter().zip(&mut sides) {
        let diagonal: Vec<f64> = gram.diagonal().collect();
        let Ok(lower) = f64::cholesky(gram, threads)? else { return Ok(None) };
        if lower.diagonal().zip(diagonal).any(|(root, element)| root * root < LEAST_PIVOT * element) {
            return Ok(None);
        }
        f64::solve_triangular(&lower, Triangle::LOWER, side, threads);
        f64::solve_triangular(&lower.transposed(), Triangle::UPPER, side, threads);
    }
    let solution = right.scratch(right.shape())?;
    write(&solution, &sides)?;
    Ok(Some(if tall { solution } else { transposed.matmul(&solution)? }))
}

/// Singular values that are only the data's rounding error count as zero.
fn by_singular_values(matrix: &Tensor, right: &Tensor, l2: f64, epsilon: f64) -> Result<Tensor> {
    let batch = Batch::of(matrix, "matrix")?;
    let count = batch.rows.min(batch.columns);
    let scratch = |rows, columns| matrix.scratch(&batch.results(&[rows, columns]).shape);
    let (values, u, v) = (scratch(count, 1)?, scratch(batch.rows, count)?, scratch(batch.columns, count)?);
    svd_into(matrix, &values, (Vectors::Thin, Some(&u)), (Vectors::Thin, Some(&v)))?;

    let (largest, projected) = (values.narrow(values.rank() - 2, 0, 1)?, u.transpose()?.matmul(right)?);
    let cut_off = epsilon * (batch.rows.max(batch.columns) as f64).sqrt();
    projected.compute([&projected, &values, &largest], |[projected, value, largest]| {
        value.gt(largest * cut_off).select(projected / (value + l2 / value), 0.0)
    })?;
    v.matmul(&projected)
}

/// A boolean argument, which some of SameDiff's constructors send as an input after the system.
fn flag(call: &Call, position: usize, name: &str, default: bool) -> Result<bool> {
    match call.inputs.get(2 + position) {
        Some(input) => Ok(input.item::<f64>(name)? != 0.0),
        None => Ok(call.bool_or(position, default)),
    }
}

fn system<'a>(call: &Call<'a>) -> Result<(&'a Tensor, &'a Tensor)> {
    let (matrix, right) = (call.float_input(0, "matrix")?, call.float_input(1, "right")?);
    let (matrices, sides) = (Batch::of(matrix, "matrix")?, Batch::of(right, "right")?);
    ensure!(
        matrices.leading == sides.leading && matrices.rows == sides.rows,
        "matrix and right may differ only in their last axis, but have shapes {:?} and {:?}",
        matrix.shape(),
        right.shape()
    );
    Ok((matrix, right))
}
