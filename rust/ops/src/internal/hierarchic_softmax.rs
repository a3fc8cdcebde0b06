//! One node's step of word2vec's hierarchic softmax, which `NativeOps` offers apart from whole rounds.

use nd4j_host::word2vec::SCORE_LIMIT;
use nd4j_tensor::total;

use crate::prelude::*;

pub(super) const OPS: &[Op] = &[op(
    "rust.hierarchic_softmax",
    "hidden, sigmoid; i: code; t: rate; b: frozen -> node, correction",
    hierarchic_softmax,
)];

/// Takes a step of logistic regression on `node`, unless it is frozen, and adds the step that `hidden` should take to
/// `correction`. A score beyond the table teaches nothing.
fn hierarchic_softmax(call: &Call) -> Result<Planned> {
    let (hidden, sigmoid) = (call.float_input(0, "hidden")?, call.float_input(1, "sigmoid")?);
    let (label, rate) = (1.0 - call.int(0, "code")? as f64, call.real(0, "rate")?);
    let frozen = call.bool_or(0, false);
    let [node, correction] = call.outputs else { bail!("node and correction must be given as the outputs") };
    node.expect_shape("node", hidden.shape())?;
    correction.expect_shape("correction", hidden.shape())?;
    let [entries] = sigmoid.dims("sigmoid")?;
    call.plan_many_direct(&[Spec::like(hidden), Spec::like(hidden)], |_| {
        let score: f64 = total([hidden, node], |[hidden, node]| hidden * node)?;
        let place = (score + SCORE_LIMIT) * (entries as f64 * 0.5 / SCORE_LIMIT);
        if !(0.0..entries as f64).contains(&place) {
            return Ok(());
        }
        let step = (label - sigmoid.select(0, place as usize)?.item::<f64>("the probability")?) * rate;
        correction.compute([node, correction], |[node, correction]| node.mul_add(step, correction))?;
        if frozen {
            return Ok(());
        }
        node.compute([hidden, node], |[hidden, node]| hidden.mul_add(step, node))
    })
}
