//! The dense codec: two bits for each element.

use nd4j_host::codec;

use super::threshold;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("encode_bitmap", "x; t: threshold -> remainder, message, count", encode),
    op("decode_bitmap", "x, message -> sum", decode),
];

/// Takes a step off each element that reaches the threshold, and half a step off each negative one that reaches half
/// of it. `count` is the number of both.
fn encode(call: &Call) -> Result<Planned> {
    let (x, threshold) = (call.float_input(0, "x")?, threshold(call)?);
    // DL4J reuses longer buffers for its messages.
    let given = call.outputs.get(1).filter(|_| call.query.is_none()).map_or(0, |message| message.len());
    let words = codec::bitmap_length(x.len()).max(given);
    let specs = [Spec::like(x), Spec::new(DType::I32, &[words]), Spec::new(DType::I32, &[])];
    call.plan_many_direct(&specs, |outputs| {
        let level = f64::from(threshold);
        let steps = map_as(DType::I8, [x], |[x]| x.ge(level).select(2.0, -(x.le(-level) + x.le(-level / 2.0))))?;
        let half_steps: Vec<i8> = steps.in_memory_order_of(x)?.to_vec()?;
        let mut message = codec::encode_bitmap(&half_steps, threshold)?;
        message.resize(words, 0);
        outputs[0].compute([x, &steps], |[x, half_steps]| x - half_steps * (level / 2.0))?;
        outputs[1].write(&message)?;
        outputs[2].write(&[half_steps.iter().filter(|&&step| step != 0).count() as i64])
    })
}

/// Adds a message's steps to `x`.
fn decode(call: &Call) -> Result<Planned> {
    let (x, message) = (call.float_input(0, "x")?, call.integer_input(1, "message")?);
    call.plan_direct(Spec::like(x), |sum| {
        let (half_steps, threshold) = codec::decode_bitmap(&message.to_vec()?, x.len())?;
        let steps = x.like(DType::I8)?;
        steps.in_memory_order_of(x)?.write(&half_steps)?;
        sum.compute([x, &steps], |[x, half_steps]| x + half_steps * (f64::from(threshold) / 2.0))
    })
}
