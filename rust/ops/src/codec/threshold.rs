//! The sparse codec: a signed position for each element that reaches the threshold.

use nd4j_core::Combine;
use nd4j_host::codec::{self, HEADER_LENGTH};
use nd4j_tensor::total;

use super::threshold;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("encode_threshold", "x; i: limit?; t: threshold -> remainder, message", encode),
    op("decode_threshold", "x, message -> sum", decode),
];

/// Takes one step off each of the first `limit` elements that reach the threshold; or off none, if fewer than two would
/// be taken. A `message` that the caller gives takes as many as it has room for.
fn encode(call: &Call) -> Result<Planned> {
    let (x, threshold) = (call.float_input(0, "x")?, threshold(call)?);
    let limit = length(call.int_or(0, i32::MAX.into()), "limit")?;
    let level = f64::from(threshold);
    let room = match call.outputs.get(1).filter(|_| call.query.is_none()) {
        Some(message) => message.len().saturating_sub(HEADER_LENGTH),
        None => {
            let reached: i64 = total([x], |[x]| x.abs().ge(level))?;
            Some(limit.min(reached as usize)).filter(|&count| count >= 2).unwrap_or(0)
        }
    };
    call.plan_many_direct(&[Spec::like(x), Spec::new(DType::I32, &[HEADER_LENGTH + room])], |outputs| {
        let steps = map_as(DType::I8, [x], |[x]| x.ge(level).select(1.0, -x.le(-level)))?;
        let message = codec::encode_threshold(&steps.in_memory_order_of(x)?.to_vec()?, threshold, room)?;
        add_message(x, &message, Combine::Subtract, &outputs[0])?;
        outputs[1].write(&message)
    })
}

/// Adds a message's steps to `x`.
fn decode(call: &Call) -> Result<Planned> {
    let (x, message) = (call.float_input(0, "x")?, call.integer_input(1, "message")?);
    call.plan_direct(Spec::like(x), |sum| add_message(x, &message.to_vec()?, Combine::Add, sum))
}

fn add_message(x: &Tensor, message: &[i32], how: Combine, output: &Tensor) -> Result {
    let (positions, steps) = codec::decode_threshold(message, x.len())?;
    let positions = Tensor::vector(x.device(), &positions)?;
    let steps = Tensor::vector(x.device(), &steps)?;
    let ordered = x.in_memory_order_of(x)?;
    output.in_memory_order_of(x)?.write_reshaped(&[x.len()], |flat| {
        flat.reshape(ordered.shape())?.assign(&ordered)?;
        flat.put(how, &steps, &positions, 0)
    })
}
