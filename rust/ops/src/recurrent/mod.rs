//! Recurrent cells, and their runs over sequences.
//!
//! Inside, a sequence is `[time, batch, features]`, and half types are computed in FLOAT.

mod activations;
mod fused_layer;
mod gru;
mod lstm;
mod lstm_layer;
mod rnn;
mod sru;

use nd4j_tensor::network::step_rows;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[fused_layer::OPS, gru::OPS, lstm::OPS, lstm_layer::OPS, rnn::OPS, sru::OPS];

/// An input that must have a certain shape.
fn shaped_input<'a>(call: &Call<'a>, position: usize, name: &str, shape: &[usize]) -> Result<&'a Tensor> {
    call.numeric_input(position, name)?.expect_shape(name, shape)
}

/// Every step of a sequence times `weights`, in one product. The result is row-major, of type `dtype`.
fn project(sequence: &Tensor, weights: &Tensor, dtype: DType) -> Result<Tensor> {
    let [steps, batch, _] = sequence.dims("the sequence")?;
    let product = step_rows(&sequence.row_major_as(dtype)?)?.matmul(&weights.cast(dtype)?)?;
    product.reshape(&[steps, batch, weights.length_of(1)?])
}

/// `[time, batch]`: true at the first `lengths[example]` steps of each example.
fn active_steps(lengths: &Tensor, steps: usize) -> Result<Tensor> {
    let lengths = lengths.cast(DType::I64)?;
    let values = lengths.to_vec::<i64>()?;
    ensure!(values.iter().all(|&length| length >= 0), "lengths must not be negative, but is {values:?}");
    map_as(DType::Bool, [&Tensor::counter(lengths.device(), &[steps, 1])?, &lengths], |[step, length]| step.lt(length))
}

/// The part of a matrix or a sequence that is number `index` of `count` equal ones along the last axis.
fn part(joined: &Tensor, index: usize, count: usize) -> Result<Tensor> {
    let axis = joined.rank() - 1;
    let length = joined.shape()[axis] / count;
    joined.narrow(axis, index * length, length)
}
