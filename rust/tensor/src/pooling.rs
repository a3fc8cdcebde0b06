//! Pooling in any number of dimensions, and its gradients. Images are `[batch, channels, spatial..]`.
//!
//! A device that declines gets unfolding and reductions.

use nd4j_core::fast::Pooling;
use nd4j_core::{DType, Reduction, Result, WindowAxis};

use crate::convolution::readable;
use crate::windows::{Chunk, for_each_chunk};
use crate::{Tensor, map, reduce, reduce_into};

/// The axis of [`taps`] that runs through a window.
const TAP: usize = 2;

/// Pools each window of `input`.
pub fn pool(how: Pooling, window: &[WindowAxis], input: &Tensor, output: &Tensor) -> Result {
    Pooling::check(window, input, output)?;
    let exact = how == Pooling::Max && !input.dtype().is_float();
    output.write_as(if exact { input.dtype() } else { output.dtype().widened_real() }, |output| {
        let input = readable(input, output)?;
        if output.device().pool(how, window, &input, output)? {
            return Ok(());
        }
        for_each_chunk(window, &input, output, |chunk| {
            chunk.unfold(&input, padding(how, input.dtype()))?;
            let (taps, output) = (taps(chunk, window)?, chunk.of(output)?.insert_axis(TAP)?);
            match how {
                Pooling::Max => taps.reduce_into(Reduction::Max, &output),
                Pooling::Average { counts_padding } => {
                    let divisors = divisors(window, counts_padding, &input, &output.select(TAP, 0)?)?;
                    output.compute([&taps.reduce(Reduction::Sum, &[TAP])?, &divisors], |[sum, count]| sum / count)
                }
                Pooling::Norm(p) => output.assign(&norms(&taps, p)?),
            }
        })
    })
}

/// The gradient of [`pool`] for its input, given that for its output.
pub fn pool_backward(
    how: Pooling,
    window: &[WindowAxis],
    input: &Tensor,
    gradient: &Tensor,
    result: &Tensor,
) -> Result {
    Pooling::check(window, input, gradient)?;
    result.expect_shape("the input's gradient", input.shape())?;
    result.write_as(result.dtype().widened_real(), |result| {
        let (input, gradient) = (readable(input, result)?, readable(gradient, result)?);
        if result.device().pool_backward(how, window, &input, &gradient, result)? {
            return Ok(());
        }
        for_each_chunk(window, &input, &gradient, |chunk| {
            let (taps, dy) = (taps(chunk, window)?, chunk.of(&gradient)?.insert_axis(TAP)?);
            match how {
                Pooling::Max => {
                    chunk.unfold(&input, f64::NEG_INFINITY)?;
                    let winner = taps.reduce(Reduction::ArgMax, &[TAP])?;
                    taps.compute([&taps.coordinate(TAP)?, &winner, &dy], |[tap, winner, dy]| {
                        tap.eq(winner).select(dy, 0.0)
                    })?;
                }
                Pooling::Average { counts_padding } => {
                    let divisors = divisors(window, counts_padding, &input, &gradient)?;
                    taps.compute([&dy, &divisors], |[dy, count]| dy / count)?;
                }
                Pooling::Norm(p) => {
                    chunk.unfold(&input, 0.0)?;
                    taps.compute([&taps, &norms(&taps, p)?, &dy], |[x, norm, dy]| {
                        norm.eq(0.0).select(0.0, dy * (x.abs() / norm).pow(p - 1.0) * x.sign())
                    })?;
                }
            }
            chunk.fold(result)
        })
    })
}

/// Stores the label of each window's greatest element. `labels` has the shape of `input`; padding is labelled -1.
pub fn max_pool_labels(window: &[WindowAxis], input: &Tensor, labels: &Tensor, output: &Tensor) -> Result {
    Pooling::check(window, input, output)?;
    for_each_chunk(window, input, output, |chunk| {
        chunk.unfold(input, padding(Pooling::Max, input.dtype()))?;
        let taps = taps(chunk, window)?;
        let tap_labels = chunk.columns.like(labels.dtype())?;
        chunk.of(labels)?.unfold_into(window, -1.0, &tap_labels)?;
        let winners = taps.reduce(Reduction::ArgMax, &[TAP])?;
        tap_labels.reshape(taps.shape())?.gather_into(&winners, TAP, &chunk.of(output)?.insert_axis(TAP)?)
    })
}

/// Grey-scale dilation: the greatest sum, in each window, of an element and its weight, `[channels, taps..]`.
pub fn dilate(window: &[WindowAxis], input: &Tensor, weights: &Tensor, output: &Tensor) -> Result {
    Pooling::check(window, input, output)?;
    let mut shape = vec![input.shape()[1], window.iter().map(|axis| axis.size).product()];
    shape.resize(2 + window.len(), 1);
    let (input, weights) = (input.cast(output.dtype().widened_real())?, weights.reshape(&shape)?);
    for_each_chunk(window, &input, output, |chunk| {
        chunk.unfold(&input, f64::NEG_INFINITY)?;
        let output = chunk.of(output)?.insert_axis(TAP)?;
        reduce_into(Reduction::Max, [&output], [&taps(chunk, window)?, &weights], |[x, weight]| [x + weight])
    })
}

/// The value that leaves the result unchanged.
fn padding(how: Pooling, dtype: DType) -> f64 {
    match how {
        Pooling::Max if dtype.is_float() => f64::NEG_INFINITY,
        Pooling::Max if dtype.is_integer() && !dtype.is_unsigned() => -((1u64 << (8 * dtype.size() - 1)) as f64),
        _ => 0.0,
    }
}

/// The chunk's columns as `[batch, channels, tap, positions..]`.
fn taps(chunk: &Chunk, window: &[WindowAxis]) -> Result<Tensor> {
    let mut shape = chunk.columns.shape().to_vec();
    let count = shape.drain(TAP..TAP + window.len()).product();
    shape.insert(TAP, count);
    chunk.columns.reshape(&shape)
}

/// Each window's p-norm. The powers are of fractions of its greatest magnitude, so they neither overflow nor all vanish.
fn norms(taps: &Tensor, p: f64) -> Result<Tensor> {
    let scales = reduce(Reduction::Max, &[TAP], [taps], |[x]| x.abs())?;
    scales.compute([&scales], |[greatest]| greatest.gt(0.0).and(greatest.lt(f64::INFINITY)).select(greatest, 1.0))?;
    let sums = reduce(Reduction::Sum, &[TAP], [taps, &scales], |[x, scale]| (x.abs() / scale).pow(p))?;
    map([&sums, &scales], |[sum, scale]| sum.pow(1.0 / p) * scale)
}

fn divisors(window: &[WindowAxis], counts_padding: bool, input: &Tensor, output: &Tensor) -> Result<Tensor> {
    let divisors = Pooling::divisors(window, counts_padding, input, output);
    Tensor::from_slice(input.device(), &output.shape()[2..], &divisors)?.cast(input.dtype())
}
