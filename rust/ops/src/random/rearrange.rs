//! Random orders and parts of an array.

use super::seed::state_for;
use crate::prelude::*;

pub(super) const OPS: &[Op] =
    &[op("random_shuffle", "x -> y", shuffle), op("random_crop", "x, shape; i: seed? -> y", crop)];

/// Shuffles along axis 0, by Fisher and Yates's method.
fn shuffle(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    call.plan_direct(Spec::like(x), |y| {
        let Some(&count) = x.shape().first() else { return y.assign(x) };
        let state = call.draw(count);
        let mut order: Vec<i64> = Tensor::counter(call.device, &[count])?.to_vec()?;
        for (last, draw) in (1..count).rev().zip(0..) {
            order.swap(last, state.long(draw) as usize % (last + 1));
        }
        x.take_into(&Tensor::from_slice(call.device, &[count], &order)?, 0, y)
    })
}

/// A block of the given shape, from a place that is uniformly random along each axis.
fn crop(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    let shape = call.lengths_input(1, "shape")?;
    let fits = shape.len() == x.rank() && shape.iter().zip(x.shape()).all(|(part, whole)| part <= whole);
    ensure!(fits, "a block of shape {shape:?} does not fit in x of shape {:?}", x.shape());
    call.plan_direct(Spec::new(x.dtype(), &shape), |y| {
        let state = state_for(call, shape.len());
        let block = shape.iter().enumerate().try_fold(x.clone(), |block, (axis, &length)| {
            let places = x.shape()[axis] - length + 1;
            block.narrow(axis, (f64::from(state.uniform(axis as u64)) * places as f64) as usize, length)
        })?;
        y.assign(&block)
    })
}
