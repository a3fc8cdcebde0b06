//! Cutting an array into several.

use crate::prelude::*;

pub(super) const OPS: &[Op] = &[op("unstack", "x; i: axis -> slices...", unstack).also(&["unpack"])];

/// Plans copies of `pieces`, which are views of `x`.
fn plan_pieces(call: &Call, x: &Tensor, pieces: &[Tensor]) -> Result<Planned> {
    let specs: Vec<Spec> = pieces.iter().map(|piece| Spec::new(x.dtype(), piece.shape()).ordered_like(x)).collect();
    call.plan_many(&specs, |outputs| outputs.iter().zip(pieces).try_for_each(|(output, piece)| output.assign(piece)))
}

/// Fails if there would be more outputs than Java could hold. An empty array may have axes of any length.
fn output_count(count: usize) -> Result<usize> {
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
