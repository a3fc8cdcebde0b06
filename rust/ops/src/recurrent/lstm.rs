//! The LSTMs that follow TensorFlow's: `LSTMCell`, with its projection, and `BlockLSTM`, which gives its gates.
//!
//! `forget_bias` is added to the forget gate's bias. A clip that is not positive is ignored.

use nd4j_tensor::gemm;
use nd4j_tensor::network::{Gates, Lstm, LstmCell, LstmTape};

use super::{part, project, shaped_input};
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op(
        "lstm",
        "x, hidden, state, wx, wh, peepholes, projection, bias; i: use_peepholes, use_projection; \
         t: cell_clip, projection_clip, forget_bias -> outputs, states",
        |call| projected(call, 3),
    ),
    op(
        "lstmCell",
        "x, hidden, state, wx, wh, peepholes, projection, bias; i: use_peepholes, use_projection; \
         t: cell_clip, projection_clip, forget_bias -> next_hidden, next_state",
        |call| projected(call, 2),
    ),
    op(
        "lstmBlock",
        "longest, x, state, hidden, w, input_peepholes, forget_peepholes, output_peepholes, bias; \
         i: use_peepholes, format; t: forget_bias, cell_clip \
         -> input_gate, states, forget_gate, output_gate, candidate, squashed_states, outputs",
        block,
    ),
    op(
        "lstmBlockCell",
        "x, state, hidden, w, input_peepholes, forget_peepholes, output_peepholes, bias; \
         i: use_peepholes; t: forget_bias, cell_clip \
         -> input_gate, next_state, forget_gate, output_gate, candidate, squashed_state, next_hidden",
        block_cell,
    ),
];

fn clip(call: &Call, position: usize, name: &str) -> Result<Option<[f64; 2]>> {
    Ok(Some(call.real(position, name)?).filter(|&clip| clip > 0.0).map(|clip| [-clip, clip]))
}

/// A copy of `bias`, in FLOAT at least, with `extra` added for the forget gate.
fn with_forget_bias(cell: &LstmCell, bias: &Tensor, extra: f64) -> Result<Tensor> {
    let bias = map_as(bias.dtype().promote(DType::F32), [bias], |[bias]| bias)?;
    let forget = cell.split(&bias)?.forget;
    forget.compute([&forget], |[bias]| bias + extra)?;
    Ok(bias)
}

/// A sequence as it is, or one step as a sequence.
fn as_sequence(x: &Tensor) -> Result<Tensor> {
    if x.rank() == 2 { x.insert_axis(0) } else { Ok(x.clone()) }
}

/// `x` has rank `rank`: it is `[time, batch, features]`, or one step. The gates are input, forget, candidate, output.
fn projected(call: &Call, rank: usize) -> Result<Planned> {
    let x = call.float_input(0, "x")?;
    ensure!(x.rank() == rank, "x must have rank {rank}, but has shape {:?}", x.shape());
    let sequence = as_sequence(x)?;
    let [steps, batch, features] = sequence.dims("x")?;
    let ([_, width], [_, units]) = (call.input(1, "hidden")?.dims("hidden")?, call.input(2, "state")?.dims("state")?);
    let hidden = shaped_input(call, 1, "hidden", &[batch, width])?;
    let state = shaped_input(call, 2, "state", &[batch, units])?;
    let wx = shaped_input(call, 3, "wx", &[features, 4 * units])?;
    let wh = shaped_input(call, 4, "wh", &[width, 4 * units])?;
    let peepholes = shaped_input(call, 5, "peepholes", &[3 * units])?;
    let peepholes = [part(peepholes, 0, 3)?, part(peepholes, 1, 3)?, part(peepholes, 2, 3)?];
    let projection = shaped_input(call, 6, "projection", &[units, width])?;
    let bias = shaped_input(call, 7, "bias", &[4 * units])?;
    let (use_peepholes, use_projection) = (call.int(0, "use_peepholes")? != 0, call.int(1, "use_projection")? != 0);
    ensure!(use_projection || width == units, "without a projection, hidden needs {units} columns, but has {width}");
    let order = Gates { input: 0, forget: 1, candidate: 2, output: 3 };
    let cell = LstmCell { clip: clip(call, 0, "cell_clip")?, ..LstmCell::standard(order) };
    let (projection_clip, forget_bias) = (clip(call, 1, "projection_clip")?, call.real(2, "forget_bias")?);

    let spec = |model: &Tensor| Spec::new(x.dtype(), &[steps, batch, model.shape()[1]][3 - rank..]).ordered_like(model);
    call.plan_many(&[spec(hidden), spec(state)], |results| {
        let bias = with_forget_bias(&cell, bias, forget_bias)?;
        let peepholes = use_peepholes.then_some(&peepholes);
        let layer = Lstm { cell, input_weights: wx, recurrent_weights: wh, bias: Some(&bias), peepholes, mask: None };
        let tape = LstmTape::for_sequence(&sequence, units)?;
        let outputs = as_sequence(&results[0])?;
        if use_projection {
            tape.start(None, Some(state))?;
            let dtype = tape.sums.dtype();
            tape.sums.compute([&project(&sequence, wx, dtype)?, &bias], |[sum, bias]| sum + bias)?;
            let current = map_as(dtype, [hidden], |[hidden]| hidden)?;
            for step in 0..steps {
                gemm(1.0, &current, wh, 1.0, &tape.sums.select(0, step)?)?;
                layer.finish_step(&tape, step)?;
                gemm(1.0, &tape.hidden.select(0, step + 1)?, projection, 0.0, &current)?;
                if let Some([low, high]) = projection_clip {
                    current.compute([&current], |[output]| output.clamp(low, high))?;
                }
                outputs.select(0, step)?.assign(&current)?;
            }
        } else {
            tape.start(Some(hidden), Some(state))?;
            layer.forward(&sequence, &tape)?;
            outputs.assign(&tape.outputs()?)?;
        }
        as_sequence(&results[1])?.assign(&tape.states.narrow(0, 1, steps)?)
    })
}

/// `format` is 0 for `[time, batch, features]`, 1 for `[batch, features, time]`, 2 for `[batch, time, features]`.
/// Every step is computed, whatever `longest` is.
fn block(call: &Call) -> Result<Planned> {
    call.float_input(1, "x")?.dims::<3>("x")?;
    match call.int(1, "format")? {
        0 => plan_block(call, 1, 2, as_sequence),
        1 => plan_block(call, 1, 1, |sequence| sequence.move_axis(2, 0)),
        2 => plan_block(call, 1, 2, |sequence| sequence.swap_axes(0, 1)),
        other => bail!("format must be 0, 1 or 2, but is {other}"),
    }
}

fn block_cell(call: &Call) -> Result<Planned> {
    call.float_input(0, "x")?.dims::<2>("x")?;
    plan_block(call, 0, 1, as_sequence)
}

/// `x` is input number `first`. `w` has the rows for `x` above those for `hidden`, and its columns are the input,
/// candidate, forget and output gates.
fn plan_block(
    call: &Call,
    first: usize,
    feature_axis: usize,
    time_first: fn(&Tensor) -> Result<Tensor>,
) -> Result<Planned> {
    let x = &call.inputs[first];
    let sequence = time_first(x)?;
    let [steps, batch, features] = sequence.dims("x")?;
    let [_, units] = call.input(first + 1, "state")?.dims("state")?;
    let state = shaped_input(call, first + 1, "state", &[batch, units])?;
    let hidden = shaped_input(call, first + 2, "hidden", &[batch, units])?;
    let w = shaped_input(call, first + 3, "w", &[features + units, 4 * units])?;
    let peephole = |gate: usize| call.numeric_input(first + 4 + gate, "peepholes")?.reshape(&[units]);
    let peepholes =
        if call.int(0, "use_peepholes")? != 0 { Some([peephole(0)?, peephole(1)?, peephole(2)?]) } else { None };
    let bias = shaped_input(call, first + 7, "bias", &[4 * units])?;
    let order = Gates { input: 0, candidate: 1, forget: 2, output: 3 };
    let cell = LstmCell { clip: clip(call, 1, "cell_clip")?, ..LstmCell::standard(order) };
    let forget_bias = call.real(0, "forget_bias")?;

    let mut spec = Spec::new(x.dtype(), x.shape());
    spec.shape[feature_axis] = units;
    call.plan_many(&vec![spec; 7], |outputs| {
        let layer = Lstm {
            cell,
            input_weights: &w.narrow(0, 0, features)?,
            recurrent_weights: &w.narrow(0, features, units)?,
            bias: Some(&with_forget_bias(&cell, bias, forget_bias)?),
            peepholes: peepholes.as_ref(),
            mask: None,
        };
        let tape = LstmTape::for_sequence(&sequence, units)?;
        tape.start(Some(hidden), Some(state))?;
        layer.forward(&sequence, &tape)?;
        let outputs: Vec<Tensor> = outputs.iter().map(time_first).collect::<Result<_>>()?;
        let operands = layer.cell_operands(&tape.sums, &tape.states.narrow(0, 0, steps)?)?;
        map_into(std::array::from_fn(|output| &outputs[output]), operands.each_ref(), |operands| {
            let values = cell.forward(layer.cell_inputs(operands));
            let Gates { input, forget, candidate, output } = values.gates;
            [input, values.state, forget, output, candidate, values.squashed, values.hidden]
        })
    })
}
