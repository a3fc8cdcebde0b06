//! Cutting an array into several.

use super::copying::axes_last;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("unstack", "x; i: axis -> slices...", unstack).also(&["unpack"]),
    op("split", "x, axis?; i: count, axis? -> parts...", split),
    op("split_v", "x, sizes, axis?; i: axis? -> parts...", split_sizes),
    op("tear", "x; i: axes... -> sub_arrays...", tear),
];

/// Plans copies of `pieces`, which are views of `x`.
fn plan_pieces(call: &Call, x: &Tensor, pieces: &[Tensor]) -> Result<Planned> {
    let specs: Vec<Spec> = pieces.iter().map(|piece| Spec::new(x.dtype(), piece.shape()).ordered_like(x)).collect();
    call.plan_many(&specs, |outputs| outputs.iter().zip(pieces).try_for_each(|(output, piece)| output.assign(piece)))
}

/// Fails if there would be more outputs than Java could hold. An empty array may have axes of any length.
pub(crate) fn output_count(count: usize) -> Result<usize> {
    const MOST: usize = 1 << 24;
    ensure!(count <= MOST, "{count} outputs are too many: the most is {MOST}");
    Ok(count)
}

/// The slices of `x` along `axis`, without that axis.
fn unstack(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    let along = axis(call.int(0, "axis")?, x.rank())?;
    let slices = (0..output_count(x.shape()[along])?).map(|index| x.select(along, index));
    plan_pieces(call, x, &slices.collect::<Result<Vec<_>>>()?)
}

/// `count` equal parts of `x` along `axis` (0 by default). The axis input may come before `x`.
fn split(call: &Call) -> Result<Planned> {
    let (x, along) = match call.inputs {
        [along, x] if along.len() == 1 && (x.rank() > 0 || along.rank() == 0) => (x, along.item("axis")?),
        [x, along] => (x, along.item("axis")?),
        _ => (call.input(0, "x")?, 0),
    };
    let along = axis(call.int_or(1, along), x.rank())?;
    let (count, total) = (output_count(call.positive(0, "count")?)?, x.shape()[along]);
    ensure!(total % count == 0, "axis {along} of shape {:?} cannot be split into {count} equal parts", x.shape());
    let parts = (0..count).map(|part| x.narrow(along, part * (total / count), total / count));
    plan_pieces(call, x, &parts.collect::<Result<Vec<_>>>()?)
}

/// Parts of `x` that have the lengths `sizes` along `axis` (0 by default). One size may be -1, for what is left.
fn split_sizes(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    let along = match (call.ints, call.inputs.get(2)) {
        ([], Some(along)) => along.item("axis")?,
        _ => call.int_or(0, 0),
    };
    let along = axis(along, x.rank())?;
    let mut sizes: Vec<i64> = call.numeric_input(1, "sizes")?.to_vec()?;
    if let Some(open) = sizes.iter().position(|&size| size == -1) {
        let left = sizes.iter().fold(x.shape()[along] as i64, |left, &size| left.saturating_sub(size.max(0)));
        sizes[open] = left.max(0);
    }
    let (mut parts, mut start) = (Vec::new(), 0);
    for &size in &lengths(&sizes, "sizes")? {
        parts.push(x.narrow(along, start, size)?);
        start += size;
    }
    plan_pieces(call, x, &parts)
}

/// Every sub-array of `x` that spans `axes`, in row-major order of the other axes.
fn tear(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    call.int(0, "axes")?;
    let spanned = axes(call.ints, x.rank())?;
    let ordered = axes_last(x, &spanned)?;
    let outer = &ordered.shape()[..x.rank() - spanned.len()];
    let mut pieces = if output_count(outer.iter().product())? == 0 { Vec::new() } else { vec![ordered.clone()] };
    for &length in outer {
        let slices = pieces.iter().flat_map(|piece| (0..length).map(|index| piece.select(0, index)));
        pieces = slices.collect::<Result<_>>()?;
    }
    plan_pieces(call, x, &pieces)
}
