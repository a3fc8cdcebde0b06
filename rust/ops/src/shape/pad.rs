//! Borders round an array.

use super::copying::flat;
use crate::arguments::total_length;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("pad", "x, paddings, value?; i: mode; t: value? -> y", pad),
    op("mirror_pad", "x, paddings; i: symmetric -> y", mirror_pad),
];

/// What a border holds.
#[derive(Clone, Copy)]
pub(super) enum Border<'a> {
    Number(f64),
    Scalar(&'a Tensor),
    /// The mirror image of the array, less `skip` elements at its edge.
    Mirror {
        skip: usize,
    },
}

/// The widths before and after each of `count` axes, which `table` holds in pairs.
pub(super) fn widths(table: &Tensor, name: &str, count: usize) -> Result<Vec<[usize; 2]>> {
    ensure!(table.len() == 2 * count, "{name} must have shape [{count}, 2], but has shape {:?}", table.shape());
    Ok(lengths(&table.to_vec()?, name)?.chunks_exact(2).map(|pair| [pair[0], pair[1]]).collect())
}

pub(super) fn padded_shape(shape: &[usize], widths: &[[usize; 2]]) -> Result<Dims> {
    shape.iter().zip(widths).map(|(&length, &[before, after])| total_length([before, length, after])).collect()
}

/// Writes `x` and its borders to `y`, each element once.
pub(super) fn pad_into(x: &Tensor, widths: &[[usize; 2]], border: Border, y: &Tensor) -> Result {
    // The view that is padded on the axes before `axis` only. Each one is the interior of the next.
    let padded_before =
        |axis: usize| (axis..x.rank()).try_fold(y.clone(), |part, k| part.narrow(k, widths[k][0], x.shape()[k]));
    padded_before(0)?.assign(x)?;
    for (axis, &[before, after]) in widths.iter().enumerate().filter(|(_, widths)| **widths != [0, 0]) {
        let part = padded_before(axis + 1)?;
        for (part, width) in [(part.flip(axis)?, after), (part, before)] {
            let edge = part.narrow(axis, 0, width)?;
            match border {
                Border::Number(value) => edge.fill(value)?,
                Border::Scalar(value) => edge.assign(value)?,
                Border::Mirror { skip } => edge.assign(&part.narrow(axis, width + skip, width)?.flip(axis)?)?,
            }
        }
    }
    Ok(())
}

fn plan_padded(call: &Call, x: &Tensor, border: Border) -> Result<Planned> {
    let widths = widths(call.numeric_input(1, "paddings")?, "paddings", x.rank())?;
    if let Border::Mirror { skip } = border {
        let fits = |(length, pair): (&usize, &[usize; 2])| pair[0].max(pair[1]) <= length.saturating_sub(skip);
        let all_fit = x.shape().iter().zip(&widths).all(fits);
        ensure!(all_fit, "paddings {widths:?} are too wide to mirror shape {:?}", x.shape());
    }
    let spec = Spec::new(x.dtype(), &padded_shape(x.shape(), &widths)?).ordered_like(x);
    call.plan(spec, |y| pad_into(x, &widths, border, y))
}

/// `x` with `paddings[k]` elements before and after each axis `k`.
///
/// They are `value` in mode 0, the mirror image without the edge in mode 1, and with the edge in mode 2.
fn pad(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    call.input(1, "paddings")?.expect_shape("paddings", &[x.rank(), 2])?;
    match (call.int(0, "mode")?, call.inputs.get(2)) {
        (0, Some(value)) => {
            ensure!(value.dtype() == x.dtype(), "value must have type {}, but is {}", x.dtype(), value.dtype());
            plan_padded(call, x, Border::Scalar(&flat(value)?.select(0, 0)?))
        }
        (0, None) if x.dtype() == DType::Utf8 => plan_padded(call, x, Border::Number(0.0)),
        (0, None) => plan_padded(call, x, Border::Number(call.real_or(0, 0.0))),
        (1, _) => plan_padded(call, x, Border::Mirror { skip: 1 }),
        (2, _) => plan_padded(call, x, Border::Mirror { skip: 0 }),
        (mode, _) => bail!("mode must be 0 (constant), 1 (reflect) or 2 (symmetric), but is {mode}"),
    }
}

/// `pad` with a mirror image, which takes in the edge if `symmetric`. A scalar counts as a vector.
fn mirror_pad(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    let x = if x.rank() == 0 { &flat(x)? } else { x };
    plan_padded(call, x, Border::Mirror { skip: usize::from(call.int(0, "symmetric")? == 0) })
}
