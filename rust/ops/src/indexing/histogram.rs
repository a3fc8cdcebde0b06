//! Counting how often values occur.

use super::indices::{checked, length_needed, tally_into};
use crate::arguments::numeric;
use crate::prelude::*;
use crate::shape::copying::{flat, with_shaped_outputs};

pub(super) const OPS: &[Op] = &[
    op(
        "bincount",
        "values, weights?, least_length?, most_length?; i: least_length?, most_length?, type? -> y",
        bincount,
    ),
    op("confusion_matrix", "labels, predictions, weights?; i: classes?; d: type? -> matrix", confusion_matrix),
    op("histogram", "x; i: bins -> counts", histogram),
    op("histogram_fixed_width", "x, range, bins?; i: bins? -> counts", histogram_fixed_width),
];

/// How often each of 0, 1, 2.. occurs in `values`, as INT, or the sum of its `weights`.
///
/// The result reaches to the greatest value, but has from `least_length` to `most_length` elements. With three inputs,
/// there are no weights.
fn bincount(call: &Call) -> Result<Planned> {
    let values = call.numeric_input(0, "values")?;
    let (weights, bounds) = match call.inputs.len() {
        3 => (None, &call.inputs[1..]),
        _ => (call.optional_input(1), call.inputs.get(2..).unwrap_or_default()),
    };
    let (least, most): (i64, i64) = match bounds {
        [least, most, ..] => {
            (least.item("least_length")?, if most.is_empty() { least } else { most }.item("most_length")?)
        }
        _ => (call.int_or(0, 0), call.int_or(1, i64::MAX)),
    };
    let dtype = match call.inputs.get(1) {
        Some(second) => second.dtype(),
        None => DType::from_code(call.int_or(2, DType::I32.code()))?,
    };
    weights.map_or(Ok(()), |weights| weights.check_broadcast(values.shape()))?;
    let count = length_needed(values, "values")?.max(least.max(0) as usize).min(length(most, "most_length")?);
    with_shaped_outputs(call).plan(Spec::new(numeric(dtype)?, &[count]), |y| {
        // Values that are too great go to a spare bin.
        let totals = y.scratch(&[count + 1])?;
        tally_into(&map([&values.cast(DType::I64)?], |[value]| value.min(count as i64))?, weights, &totals)?;
        y.assign(&totals.narrow(0, 0, count)?)
    })
}

/// The matrix that counts, or sums the `weights` of, the examples with each label (row) and prediction (column).
///
/// By default it is LONG, and has as many `classes` as the values need.
fn confusion_matrix(call: &Call) -> Result<Planned> {
    let labels = call.numeric_input(0, "labels")?;
    let predictions = call.numeric_input(1, "predictions")?.expect_shape("predictions", labels.shape())?;
    let weights = call.inputs.get(2).map(|weights| weights.expect_shape("weights", labels.shape())).transpose()?;
    let classes = match call.ints.first() {
        Some(&classes) => length(classes, "classes")?,
        None => length_needed(labels, "labels")?.max(length_needed(predictions, "predictions")?),
    };
    call.plan(Spec::new(numeric(call.dtype_or(0, DType::I64))?, &[classes, classes]), |matrix| {
        let operands = [&checked(labels, classes)?, &checked(predictions, classes)?];
        let cells = map(operands, |[label, prediction]| label * classes as i64 + prediction)?;
        matrix.write_reshaped(&[matrix.len()], |totals| tally_into(&cells, weights, totals))
    })
}

/// The number of the bin, of `bins`, that holds `place`, which counts in bin widths. NaN goes to the first.
fn bin(place: Expr, bins: usize) -> Expr {
    place.is_nan().select(0, place.clamp(0, bins as i64 - 1))
}

/// `value` as precise as the elements of `x` are, so that an element on a bin's edge falls as on nd4j-native.
fn rounded_like(x: &Tensor, value: f64) -> f64 {
    if x.dtype().widened() == DType::F32 { f64::from(value as f32) } else { value }
}

/// How many elements of `x` fall in each of `bins` equal bins from the least to the greatest.
fn histogram(call: &Call) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    let bins = call.positive(0, "bins")?;
    call.plan(Spec::new(DType::I64, &[bins]), |counts| {
        if x.is_empty() {
            return counts.fill(0);
        }
        let values = flat(x)?;
        let low: f64 = values.reduce(Reduction::Min, &[0])?.item("least")?;
        let high: f64 = values.reduce(Reduction::Max, &[0])?.item("greatest")?;
        let width = rounded_like(x, (high - low) / bins as f64);
        // Beside integers alone, LONG would make the formula one of integers.
        let dtype = if x.dtype().is_float() { DType::I64 } else { DType::F64 };
        tally_into(&map_as(dtype, [&values], |[value]| bin((value - low) / width, bins))?, None, counts)
    })
}

/// How many elements of `x` fall in each of `bins` equal bins (100 by default) from `range[0]` to `range[1]`.
///
/// Those outside count in the first or the last.
fn histogram_fixed_width(call: &Call) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    let range: Vec<f64> = call.numeric_input(1, "range")?.to_vec()?;
    let (low, high) = match range[..] {
        [low, high] if low < high => (rounded_like(x, low), rounded_like(x, high)),
        _ => bail!("range must be two ascending numbers, but is {range:?}"),
    };
    let bins = call.scalar_input_or(2, "bins", call.int_or(0, 100))?;
    ensure!(bins > 0, "bins must be positive, but is {bins}");
    call.plan(Spec::new(DType::I64, &[bins as usize]), |counts| {
        let width = rounded_like(x, (high - low) / bins as f64);
        let exact = if x.dtype().widened() == DType::F32 && bins < 1 << 24 { DType::F32 } else { DType::F64 };
        let numbers = map_as(exact, [x], |[value]| {
            value.ge(rounded_like(x, high - width)).select(bins - 1, bin((value - low) / width, bins as usize))
        })?;
        tally_into(&numbers, None, counts)
    })
}
