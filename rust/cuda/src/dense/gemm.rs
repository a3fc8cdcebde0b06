//! Matrix products.

use nd4j_core::{DType, Loops, Result, View, operands};
use smallvec::smallvec;

use super::contraction::{ADDEND, Axes, Axis, Contraction, LEFT, MOST_AXES, OUTPUT, RIGHT};
use super::cublas;
use super::factor::Factor;
use super::schedule::AMPERE;
use crate::Cuda;

/// See [`nd4j_core::Device::gemm`].
pub(crate) fn gemm(cuda: &Cuda, alpha: f64, a: &View, b: &View, beta: f64, output: &View) -> Result {
    operands::check_product(a, b, output, [DType::F32, DType::F64])?;
    multiply(cuda, alpha, a, b, beta, output)
}

/// See [`nd4j_core::Device::half_gemm`].
pub(crate) fn half_gemm(cuda: &Cuda, alpha: f64, a: &View, b: &View, beta: f64, output: &View) -> Result<bool> {
    operands::check_product(a, b, output, [DType::F16, DType::BF16])?;
    if a.dtype() == DType::BF16 && cuda.capability < AMPERE {
        return Ok(false);
    }
    multiply(cuda, alpha, a, b, beta, output).map(|()| true)
}

fn multiply(cuda: &Cuda, alpha: f64, a: &View, b: &View, beta: f64, output: &View) -> Result {
    let leading = [operands::leading_axes(output)?, operands::leading_axes(a)?, operands::leading_axes(b)?];
    let batch = Loops::plan(leading[0].shape(), &leading.each_ref())?;
    let address = output.output_address()?;
    if output.is_empty() || cublas::gemm(cuda, alpha, a, b, beta, output, &batch)? {
        return Ok(());
    }
    let length = |view: &View, from_end: usize| view.shape()[view.rank() - from_end];
    let stride = |view: &View, from_end: usize| view.strides()[view.rank() - from_end];
    let output_axis = |length, left, right, output| {
        Axis::new(length, [(LEFT, left), (RIGHT, right), (OUTPUT, output), (ADDEND, output)])
    };
    let mut rows: Axes = smallvec![output_axis(length(a, 2), stride(a, 2), 0, stride(output, 2))];
    let mut columns: Axes = smallvec![output_axis(length(b, 1), 0, stride(b, 1), stride(output, 1))];
    let mut matrices = Axes::new();
    for (level, &count) in batch.lengths().iter().enumerate() {
        let strides = batch.strides(level);
        let axis = output_axis(count, strides[1], strides[2], strides[0]);
        // Matrices that share a factor are one larger matrix.
        if axis.strides[RIGHT] == 0 && rows.len() < MOST_AXES {
            rows.push(axis);
        } else if axis.strides[LEFT] == 0 && columns.len() < MOST_AXES {
            columns.push(axis);
        } else {
            matrices.push(axis);
        }
    }
    let contraction = Contraction {
        dtype: output.dtype(),
        factors: [Factor::of(a)?, Factor::of(b)?],
        output: address,
        alpha,
        addend: (beta != 0.0).then_some((address, beta)),
        sides: [rows, columns],
        steps: smallvec![Axis::new(length(a, 1), [(LEFT, stride(a, 1)), (RIGHT, stride(b, 2))])],
        batch: matrices,
    };
    // SAFETY: the axes are those of the three views, whose shapes agree, and the output repeats no element.
    unsafe { contraction.run(cuda) }
}
