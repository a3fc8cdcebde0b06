//! Reductions of a tensor, or of a formula of several.

use nd4j_core::expr::{Expr, Program};
use nd4j_core::{DType, Dims, Element, Reduction, Result, View, ensure};

use crate::Tensor;
use crate::division::check_divisors;
use crate::map::{common_shape, recorder_for, with_copies};

/// The axes of an array of rank `rank` that are not among `axes`, in order.
pub fn other_axes(rank: usize, axes: &[usize]) -> Dims {
    (0..rank).filter(|axis| !axes.contains(axis)).collect()
}

/// `shape` with each of `axes` set to 1.
pub fn kept_shape(shape: &[usize], axes: &[usize]) -> Dims {
    shape.iter().enumerate().map(|(axis, &length)| if axes.contains(&axis) { 1 } else { length }).collect()
}

/// `shape` without `axes`, or with them set to 1 if `keep_dims`.
pub fn reduced_shape(shape: &[usize], axes: &[usize], keep_dims: bool) -> Dims {
    if keep_dims {
        return kept_shape(shape, axes);
    }
    shape.iter().enumerate().filter(|(axis, _)| !axes.contains(axis)).map(|(_, &length)| length).collect()
}

/// Reduces each result of the formula into its output, in one pass.
///
/// The outputs have one shape. It broadcasts to the inputs' common shape, and the axes along which it would repeat
/// are the ones reduced: so this also sums a gradient back to the shape of a broadcast operand.
pub fn reduce_into<const N: usize, const M: usize>(
    how: Reduction,
    outputs: [&Tensor; M],
    inputs: [&Tensor; N],
    formula: impl for<'a> FnOnce([Expr<'a>; N]) -> [Expr<'a>; M],
) -> Result {
    // Positions and counts are integers whatever the formula computes in.
    let positions = matches!(how, Reduction::ArgMin | Reduction::ArgMax);
    let floats = !positions && outputs.iter().any(|output| output.dtype().is_float());
    let recorder = recorder_for(&inputs, if floats { &outputs } else { &[] });
    let results = formula(std::array::from_fn(|input| recorder.input(input)));
    run(how, &recorder.finish(&results), &inputs, &inputs.map(Tensor::view), &outputs.map(Tensor::view))
}

/// Reduces a formula over `axes`, which stay with length 1, into a new tensor.
///
/// Its type is LONG for positions, else the inputs' promoted type, with FLOAT for the half types.
pub fn reduce<const N: usize>(
    how: Reduction,
    axes: &[usize],
    inputs: [&Tensor; N],
    formula: impl for<'a> FnOnce([Expr<'a>; N]) -> Expr<'a>,
) -> Result<Tensor> {
    let output = result_for(how, axes, &inputs)?;
    reduce_into(how, [&output], inputs, |values| [formula(values)])?;
    Ok(output)
}

/// The sum of a formula over all elements, on the host.
pub fn total<T: Element, const N: usize>(
    inputs: [&Tensor; N],
    formula: impl for<'a> FnOnce([Expr<'a>; N]) -> Expr<'a>,
) -> Result<T> {
    let sum = Tensor::uninitialised(inputs[0].device(), T::DTYPE, &[])?;
    reduce_into(Reduction::Sum, [&sum], inputs, |values| [formula(values)])?;
    sum.item("the sum")
}

impl Tensor {
    /// Reduces over `axes`, which stay with length 1. See [`reduce`].
    pub fn reduce(&self, how: Reduction, axes: &[usize]) -> Result<Tensor> {
        reduce(how, axes, [self], |[x]| x)
    }

    /// Reduces into `output`. See [`reduce_into`].
    pub fn reduce_into(&self, how: Reduction, output: &Tensor) -> Result {
        reduce_into(how, [output], [self], |[x]| [x])
    }

    /// The mean and the population variance over `axes`, which stay with length 1.
    ///
    /// The variance is taken about the mean, in a second pass, so that a large offset costs no accuracy.
    pub fn moments(&self, axes: &[usize]) -> Result<(Tensor, Tensor)> {
        let dtype = self.dtype().widened_real();
        let mean = Tensor::uninitialised(self.device(), dtype, &kept_shape(self.shape(), axes))?;
        self.reduce_into(Reduction::Mean, &mean)?;
        let variance = reduce(Reduction::Mean, axes, [self, &mean], |[x, mean]| (x - mean).square())?;
        Ok((mean, variance))
    }
}

fn result_for(how: Reduction, axes: &[usize], inputs: &[&Tensor]) -> Result<Tensor> {
    ensure!(!inputs.is_empty(), "a reduction needs an input");
    let shape = common_shape(inputs)?;
    ensure!(axes.iter().all(|&axis| axis < shape.len()), "axes {axes:?} are out of range for shape {shape:?}");
    let dtype = match how {
        Reduction::ArgMin | Reduction::ArgMax => DType::I64,
        _ => inputs.iter().fold(DType::Bool, |dtype, input| dtype.promote(input.dtype())).widened(),
    };
    Tensor::uninitialised(inputs[0].device(), dtype, &kept_shape(&shape, axes))
}

fn run(how: Reduction, program: &Program, inputs: &[&Tensor], views: &[&View], outputs: &[&View]) -> Result {
    let (device, shape) = (inputs[0].device(), common_shape(inputs)?);
    check_divisors(device, program, views)?;
    let clobbered = |input: &View| outputs.iter().any(|output| input.overlaps(output));
    with_copies(device, views, clobbered, |inputs| device.reduce(how, program, &shape, inputs, outputs))
}
