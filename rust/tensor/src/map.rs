//! Element-wise formulas. However long a formula is, it makes one pass over memory.
//!
//! A formula computes in [`Compute::covering`] of its inputs and outputs, so an INT or LONG input beside floats makes
//! it compute in DOUBLE.

use nd4j_core::expr::{Compute, Expr, Program, Recorder};
use nd4j_core::{DType, Device, Dims, Result, Scalar, View, broadcast_shapes, invalid};
use smallvec::SmallVec;

use crate::Tensor;
use crate::division::check_divisors;

/// Stores the formula's results in `outputs`, which have one shape. Inputs are broadcast to it.
#[inline]
pub fn map_into<const N: usize, const M: usize>(
    outputs: [&Tensor; M],
    inputs: [&Tensor; N],
    formula: impl for<'a> FnOnce([Expr<'a>; N]) -> [Expr<'a>; M],
) -> Result {
    let recorder = recorder_for(&inputs, &outputs);
    let results = formula(std::array::from_fn(|input| recorder.input(input)));
    run(outputs[0].device(), &recorder.finish(&results), &inputs.map(Tensor::view), &outputs.map(Tensor::view))
}

/// Like [`Tensor::compute`], for a number of inputs that is known only at run time.
pub fn map_slices(
    output: &Tensor,
    inputs: &[&Tensor],
    formula: impl for<'a> FnOnce(&[Expr<'a>]) -> Expr<'a>,
) -> Result {
    let recorder = recorder_for(inputs, &[output]);
    let values: SmallVec<[Expr; 8]> = (0..inputs.len()).map(|input| recorder.input(input)).collect();
    let inputs: SmallVec<[&View; 8]> = inputs.iter().map(|input| input.view()).collect();
    run(output.device(), &recorder.finish(&[formula(&values)]), &inputs, &[output])
}

/// The formula's result in a new tensor of the inputs' promoted type and broadcast shape.
pub fn map<const N: usize>(
    inputs: [&Tensor; N],
    formula: impl for<'a> FnOnce([Expr<'a>; N]) -> Expr<'a>,
) -> Result<Tensor> {
    map_as(inputs.iter().fold(DType::Bool, |dtype, input| dtype.promote(input.dtype())), inputs, formula)
}

/// The formula's result in a new tensor of type `dtype` and the inputs' broadcast shape.
pub fn map_as<const N: usize>(
    dtype: DType,
    inputs: [&Tensor; N],
    formula: impl for<'a> FnOnce([Expr<'a>; N]) -> Expr<'a>,
) -> Result<Tensor> {
    let output = result_for(dtype, &inputs)?;
    output.compute(inputs, formula)?;
    Ok(output)
}

/// Two lists of operands as one. Together they must have `N`.
pub fn followed_by<'a, const N: usize>(first: &'a [Tensor], rest: &[&'a Tensor]) -> [&'a Tensor; N] {
    std::array::from_fn(|position| first.get(position).unwrap_or_else(|| rest[position - first.len()]))
}

impl Tensor {
    /// Overwrites this tensor with a formula of `inputs`, which are broadcast to it.
    #[inline]
    pub fn compute<const N: usize>(
        &self,
        inputs: [&Tensor; N],
        formula: impl for<'a> FnOnce([Expr<'a>; N]) -> Expr<'a>,
    ) -> Result {
        map_into([self], inputs, |values| [formula(values)])
    }

    /// Overwrites every element with `value`.
    pub fn fill(&self, value: impl Into<Scalar>) -> Result {
        let recorder = recorder_for(&[], &[self]);
        run(self.device(), &recorder.finish(&[recorder.constant(value)]), &[], &[self])
    }
}

#[inline]
pub(crate) fn recorder_for(inputs: &[&Tensor], outputs: &[&Tensor]) -> Recorder {
    Recorder::new(Compute::covering(inputs.iter().chain(outputs).map(|tensor| tensor.dtype())))
}

pub(crate) fn common_shape(inputs: &[&Tensor]) -> Result<Dims> {
    inputs.iter().try_fold(Dims::new(), |shape, input| broadcast_shapes(&shape, input.shape()))
}

/// A new tensor that lies in memory like the first input that is not broadcast.
fn result_for(dtype: DType, inputs: &[&Tensor]) -> Result<Tensor> {
    let first = inputs.first().ok_or_else(|| invalid!("a formula needs an input to take its shape from"))?;
    let shape = common_shape(inputs)?;
    match inputs.iter().find(|input| input.shape() == &shape[..] && !input.is_broadcast()) {
        Some(whole) => whole.like(dtype),
        None => Tensor::uninitialised(first.device(), dtype, &shape),
    }
}

fn run(device: &'static dyn Device, program: &Program, inputs: &[&View], outputs: &[&View]) -> Result {
    if !outputs[0].is_empty() {
        check_divisors(device, program, inputs)?;
    }
    let clobbered = |input: &View| outputs.iter().any(|output| input.is_clobbered_by(output));
    with_copies(device, inputs, clobbered, |inputs| device.map(program, inputs, outputs))
}

/// Runs `work` on `inputs`, with a copy in place of each that `needs_copy`.
#[inline]
pub(crate) fn with_copies(
    device: &'static dyn Device,
    inputs: &[&View],
    needs_copy: impl Fn(&View) -> bool,
    work: impl FnOnce(&[&View]) -> Result,
) -> Result {
    if !inputs.iter().any(|input| needs_copy(input)) {
        return work(inputs);
    }
    let tensors = inputs.iter().map(|&input| Tensor::new(device, input.clone()));
    let safe: Vec<Tensor> =
        tensors.map(|input| if needs_copy(&input) { input.duplicate() } else { Ok(input) }).collect::<Result<_>>()?;
    work(&safe.iter().map(Tensor::view).collect::<Vec<_>>())
}
