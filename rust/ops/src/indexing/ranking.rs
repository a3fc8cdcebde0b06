//! Ops that ask where elements stand in sorted order. NaN stands above all numbers.

use nd4j_core::Combine;
use nd4j_tensor::reduced_shape;

use super::indices::{checked, tally};
use super::mask::count_true;
use crate::prelude::*;
use crate::shape::copying::{axes_last, copy_reshaped, flat};

pub(super) const OPS: &[Op] = &[
    op("top_k", "x, k?; i: k?; b: sorted? -> values, indices", top_k),
    op("in_top_k", "predictions, targets; i: k -> hits", in_top_k),
    op("nth_element", "x, n; i: descending? -> y", nth_element),
    op("percentile", "x; i: axes...; t: percent, interpolation?, keep_dims? -> y", percentile),
    op("is_non_decreasing", "x -> answer", |call| ascends(call, false)),
    op("is_strictly_increasing", "x -> answer", |call| ascends(call, true)),
    op("invert_permutation", "permutation -> inverse", invert_permutation).also(&["InvertPermutation"]),
];

/// The `k` greatest elements along the last axis (1 by default), and their indices. Of equals, the first comes first.
///
/// They descend if `sorted`, which is the default, and else keep their order. ND4J's `TopK` class gives the two
/// integers `sorted, k` instead.
fn top_k(call: &Call) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    let last = axis(-1, x.rank())?;
    let (k, sorted) = match (call.inputs.get(1), call.ints, call.bools) {
        (Some(k), _, _) => (k.item("k")?, call.bool_or(0, true)),
        (None, &[sorted @ (0 | 1), k @ (1..)], []) => (k, sorted == 1),
        (None, _, _) => (call.int_or(0, 1), call.bool_or(0, true)),
    };
    ensure!((1..=x.shape()[last] as i64).contains(&k), "k must be from 1 to {}, but is {k}", x.shape()[last]);
    let values = Spec::new(x.dtype(), x.narrow(last, 0, k as usize)?.shape()).ordered_like(x);
    call.plan_many(&[values.clone(), values.with_dtype(DType::I64)], |outputs| {
        let (values, indices) = (&outputs[0], &outputs[1]);
        if k == 1 {
            x.reduce_into(Reduction::ArgMax, indices)?;
        } else {
            let best = x.sort_with_indices(last, true)?.1.narrow(last, 0, k as usize)?;
            if sorted { indices.assign(&best) } else { best.sort_into(last, false, indices) }?;
        }
        x.gather_into(indices, last, values)
    })
}

/// For each row of `predictions`, whether `top_k` would pick the column that `targets` names.
fn in_top_k(call: &Call) -> Result<Planned> {
    let predictions = call.numeric_input(0, "predictions")?;
    let [rows, classes] = predictions.dims("predictions")?;
    let targets = call.numeric_input(1, "targets")?.expect_shape("targets", &[rows])?;
    let k = call.positive(0, "k")? as i64;
    call.plan(Spec::new(DType::Bool, &[rows]), |hits| {
        // A class that does not exist is a miss.
        let named = targets.cast(DType::I64)?.insert_axis(1)?;
        let targets = map([&named], |[target]| target.clamp(0, classes as i64 - 1))?;
        let own = predictions.scratch(&[rows, 1])?;
        predictions.gather_into(&targets, 1, &own)?;
        let ahead = targets.like(DType::I64)?;
        let operands = [predictions, &own, &predictions.coordinate(1)?, &targets];
        reduce_into(Reduction::Sum, [&ahead], operands, |[other, own, class, target]| {
            [other.gt(own).or(other.eq(own).and(class.lt(target)))]
        })?;
        hits.insert_axis(1)?.compute([&ahead, &named, &targets, &own], |[ahead, named, target, own]| {
            ahead.lt(k).and(named.eq(target)).and(!own.is_nan())
        })
    })
}

/// Writes to `y` the element of each lane of `lanes`, along the last axis, that sorting would put at `position`.
fn select_sorted(lanes: &Tensor, position: usize, descending: bool, y: &Tensor) -> Result {
    let (sorted, last) = (lanes.scratch(lanes.shape())?, lanes.rank() - 1);
    lanes.sort_into(last, descending, &sorted)?;
    copy_reshaped(&sorted.select(last, position)?, y)
}

/// The element that is `n`-th along the last axis, counted from 0, in ascending or descending order.
fn nth_element(call: &Call) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    let last = axis(-1, x.rank())?;
    let n: i64 = call.numeric_input(1, "n")?.item("n")?;
    ensure!((0..x.shape()[last] as i64).contains(&n), "n is {n}, but the last axis has length {}", x.shape()[last]);
    let spec = Spec::new(x.dtype(), &x.shape()[..last]).ordered_like(x);
    let descending = call.int_or(0, 0) != 0;
    call.plan_direct(spec, |y| select_sorted(x, n as usize, descending, y))
}

/// The element over `axes` (all by default) that has `percent` of the others below it.
///
/// Between two elements, `interpolation` 0 takes the lower, 1 the higher, and 2, the default, the nearer.
fn percentile(call: &Call) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    let percent = call.real(0, "percent")?;
    ensure!((0.0..=100.0).contains(&percent), "percent must be from 0 to 100, but is {percent}");
    let round: fn(f64) -> f64 = match call.real_or(1, 2.0) {
        0.0 => f64::ceil,
        1.0 => f64::floor,
        2.0 => f64::round,
        other => bail!("interpolation must be 0 (lower), 1 (higher) or 2 (nearest), but is {other}"),
    };
    let chosen = axes(call.ints, x.rank())?;
    let shape = reduced_shape(x.shape(), &chosen, call.real_or(2, 0.0) != 0.0);
    call.plan_direct(Spec::new(x.dtype(), &shape).ordered_like(x), |y| {
        let count = x.len() / y.len();
        ensure!(count > 0, "x has no element to choose: its shape is {:?}", x.shape());
        let from_top = round((count - 1) as f64 * (100.0 - percent) / 100.0) as usize;
        select_sorted(&axes_last(x, &chosen)?.reshape(&[y.len(), count])?, from_top, true, y)
    })
}

/// Whether each element of `x`, in row-major order, is at least the one before it, or if `strictly`, above it.
pub(super) fn is_ascending(x: &Tensor, strictly: bool) -> Result<bool> {
    let Some(steps) = x.len().checked_sub(1) else { return Ok(true) };
    let x = flat(x)?;
    let rises = map_as(DType::Bool, [&x.narrow(0, 0, steps)?, &x.narrow(0, 1, steps)?], |[this, next]| {
        if strictly { this.lt(next) } else { this.le(next) }
    })?;
    Ok(count_true(&rises)? == steps)
}

fn ascends(call: &Call, strictly: bool) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    call.plan_direct(Spec::new(DType::Bool, &[]), |answer| answer.fill(i64::from(is_ascending(x, strictly)?)))
}

/// The permutation in which `inverse[permutation[i]] = i`.
fn invert_permutation(call: &Call) -> Result<Planned> {
    let permutation = call.numeric_input(0, "permutation")?;
    let count = permutation.len();
    ensure!(count <= 1 || permutation.shape().contains(&count), "permutation must be a vector, but is {permutation:?}");
    call.plan(Spec::like(permutation), |inverse| {
        let places = checked(permutation, count)?;
        ensure!(count_true(&tally(&places, count)?)? == count, "permutation must not repeat an index");
        flat(inverse)?.put(Combine::Assign, &Tensor::counter(call.device, &[count])?, &places, 0)
    })
}
