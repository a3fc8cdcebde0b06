//! Reversing and rotating axes.

use super::copying::{flat, plan_view};
use crate::indexing::indices::extremes;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("reverse", "x, axes?; i: axes... -> y", reverse).also(&["reverse_v2"]),
    op("reverse_bp", "x, axes?, gradient; i: axes... -> x_gradient", reverse_bp),
    op("reverse_sequence", "x, lengths; i: sequence_axis, batch_axis? -> y", reverse_sequence),
    op("roll", "x, shifts?, axes?; i: shift?, axes... -> y", roll),
];

fn flipped(x: &Tensor, chosen: &[i64]) -> Result<Tensor> {
    if chosen.is_empty() {
        return Ok(x.clone());
    }
    axes(chosen, x.rank())?.iter().try_fold(x.clone(), |view, &axis| view.flip(axis))
}

/// `x` with each of `axes` reversed. With no axes it is copied.
fn reverse(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    plan_view(call, &flipped(x, &call.input_or_ints(1, 0)?)?, x)
}

fn reverse_bp(call: &Call) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    let (chosen, gradient) = match call.inputs {
        [_, chosen, gradient] => (chosen.to_vec()?, gradient),
        _ => (call.ints.to_vec(), call.input(1, "gradient")?),
    };
    let reversed = flipped(&output_gradient(gradient, x.shape())?, &chosen)?;
    call.plan_direct(Spec::like(x), |x_gradient| x_gradient.assign(&reversed))
}

/// `x` with the first `lengths[b]` elements along `sequence_axis` reversed, for each `b` along `batch_axis`.
fn reverse_sequence(call: &Call) -> Result<Planned> {
    let (x, counts) = (call.input(0, "x")?, call.numeric_input(1, "lengths")?);
    let (sequence, batch) = (axis(call.int(0, "sequence_axis")?, x.rank())?, axis(call.int_or(1, 0), x.rank())?);
    ensure!(sequence != batch, "sequence_axis and batch_axis must differ, but both are {batch}");
    counts.expect_shape("lengths", &[x.shape()[batch]])?;
    call.plan(Spec::like(x), |y| {
        let counts = counts.cast(DType::I64)?;
        let (least, most) = extremes(&counts)?.unwrap_or_default();
        let steps = x.shape()[sequence];
        ensure!(least >= 0 && most <= steps as i64, "lengths must be from 0 to {steps}, but are {least} to {most}");

        let operands =
            [&Tensor::counter(call.device, &x.shape_along(sequence)?)?, &counts.reshape(&x.shape_along(batch)?)?];
        let sources = map(operands, |[step, count]| step.lt(count).select(count - 1 - step, step))?;
        x.gather_into(&sources, sequence, y)
    })
}

/// `x` with its elements moved `shifts[k]` places along `axes[k]`; those that fall off the end come in at the start.
///
/// One shift serves all axes. With no axes, `x` is rolled as a vector in row-major order.
fn roll(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    let (shifts, chosen): (Vec<i64>, Vec<i64>) = match call.inputs {
        [_, shifts] => (shifts.to_vec()?, Vec::new()),
        [_, shifts, chosen, ..] => (shifts.to_vec()?, chosen.to_vec()?),
        _ => (vec![call.int(0, "shift")?], call.ints_from(1).to_vec()),
    };
    let paired = shifts.len() == 1 || (shifts.len() == chosen.len() && !shifts.is_empty());
    ensure!(paired, "shifts {shifts:?} must have one element, or one for each of the axes {chosen:?}");
    let chosen: Dims = chosen.iter().map(|&value| axis(value, x.rank())).collect::<Result<_>>()?;
    call.plan(Spec::like(x), |y| {
        let wrapped = |shift: i64, length: usize| shift.rem_euclid(length as i64) as usize;
        if chosen.is_empty() {
            return y.write_reshaped(&[x.len()], |y| roll_into(&flat(x)?, &[wrapped(shifts[0], x.len())], y));
        }
        let mut totals = Dims::from_elem(0, x.rank());
        for (&axis, &shift) in chosen.iter().zip(shifts.iter().cycle()) {
            totals[axis] = (totals[axis] + wrapped(shift, x.shape()[axis])) % x.shape()[axis];
        }
        roll_into(x, &totals, y)
    })
}

/// Rolls axis `k` by `shifts[k]`. Each axis that moves cuts every block in two, and each block is copied once.
fn roll_into(x: &Tensor, shifts: &[usize], y: &Tensor) -> Result {
    let Some(axis) = shifts.iter().rposition(|&shift| shift != 0) else { return y.assign(x) };
    let (shift, rest) = (shifts[axis], x.shape()[axis] - shifts[axis]);
    roll_into(&x.narrow(axis, 0, rest)?, &shifts[..axis], &y.narrow(axis, shift, rest)?)?;
    roll_into(&x.narrow(axis, rest, shift)?, &shifts[..axis], &y.narrow(axis, 0, shift)?)
}
