//! DL4J's LSTM layer, in its own layouts: sequences are `[batch, features, time]`, and a mask is `[batch, time]`.
//!
//! DL4J repeats a layer's forward pass before the backward pass. So a recording pass keeps a copy of its arguments on
//! the tape, and a resuming pass that finds them all unchanged has nothing to compute.

use nd4j_core::Layout;
use nd4j_tensor::network::{Gates, Lstm, LstmGradients, LstmTape, StepMask};

use super::activations::read_cell;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op(
        "rust.lstm",
        "x, w, rw, bias, hidden, state, mask?; i: gate_activation, cell_activation, output_activation; \
         t: cell_clip, parameters...; b: with_output, recording, resuming -> last_hidden, last_state, y?, tape?",
        forward,
    ),
    op(
        "rust.lstm_bp",
        "tape, dy, w, rw; i: gate_activation, cell_activation, output_activation, steps_back; \
         t: cell_clip, parameters... -> dx, dw, drw, dbias",
        backward,
    ),
];

const ORDER: Gates<usize> = Gates { candidate: 0, forget: 1, output: 2, input: 3 };

/// The lengths that fix the layout of a tape.
#[derive(Clone, Copy)]
struct Sizes {
    steps: usize,
    batch: usize,
    features: usize,
    units: usize,
}

/// The parts of the one array in which Java keeps a tape.
struct Recording {
    tape: LstmTape,
    /// Copies of `x` and the mask, time first, and of the weights and the bias.
    x: Tensor,
    mask: Tensor,
    parameters: [Tensor; 3],
}

impl Sizes {
    /// Each part starts on a multiple of this many elements, so that vectors do not straddle cache lines.
    const ALIGNMENT: usize = 16;

    fn layouts(self) -> Result<[Layout; 8]> {
        let Sizes { steps, batch, features, units } = self;
        // DL4J keeps weights column by column.
        Ok([
            Layout::row_major(&[steps, batch, 4 * units])?,
            Layout::row_major(&[steps + 1, batch, units])?,
            Layout::row_major(&[steps + 1, batch, units])?,
            Layout::row_major(&[steps, batch, features])?,
            Layout::row_major(&[steps, batch])?,
            Layout::column_major(&[features, 4 * units])?,
            Layout::column_major(&[units, 4 * units])?,
            Layout::row_major(&[4 * units])?,
        ])
    }

    fn tape_length(self) -> Result<usize> {
        Ok(self.layouts()?.iter().map(|layout| layout.len().next_multiple_of(Sizes::ALIGNMENT)).sum())
    }

    fn recording(self, array: &Tensor) -> Result<Recording> {
        array.expect_shape("tape", &[self.tape_length()?])?;
        ensure!(array.is_row_major(), "tape must be dense, but has strides {:?}", array.strides());
        let mut offset = array.offset();
        let [sums, hidden, states, x, mask, w, rw, bias] = self.layouts()?.map(|layout| {
            let start = offset;
            offset += layout.len().next_multiple_of(Sizes::ALIGNMENT) as isize;
            array.with_layout(Layout::new(layout.shape(), layout.strides(), start)?)
        });
        let tape = LstmTape { sums: sums?, hidden: hidden?, states: states? };
        Ok(Recording { tape, x: x?, mask: mask?, parameters: [w?, rw?, bias?] })
    }
}

fn time_first(sequence: &Tensor) -> Result<Tensor> {
    sequence.move_axis(2, 0)
}

/// The layer without bias or mask, from `w` and `rw` at inputs `position` and the next.
fn read_layer<'a>(call: &Call<'a>, position: usize, batch: usize, steps: usize) -> Result<(Lstm<'a>, Sizes)> {
    let (w, rw) = (call.float_input(position, "w")?, call.float_input(position + 1, "rw")?);
    let ([features, _], [units, _]) = (w.dims("w")?, rw.dims("rw")?);
    let layer = Lstm {
        cell: read_cell(call, 0, ORDER)?,
        input_weights: w.expect_shape("w", &[features, 4 * units])?,
        recurrent_weights: rw.expect_shape("rw", &[units, 4 * units])?,
        bias: None,
        peepholes: None,
        mask: None,
    };
    Ok((layer, Sizes { steps, batch, features, units }))
}

fn forward(call: &Call) -> Result<Planned> {
    let x = call.float_input(0, "x")?;
    let [batch, _, steps] = x.dims("x")?;
    let (layer, sizes) = read_layer(call, 1, batch, steps)?;
    let x = time_first(x.expect_shape("x", &[batch, sizes.features, steps])?)?;
    let bias = call.float_input(3, "bias")?.reshape(&[4 * sizes.units])?;
    let initial = |position, name| call.float_input(position, name)?.expect_shape(name, &[batch, sizes.units]);
    let (hidden, state) = (initial(4, "hidden")?, initial(5, "state")?);
    let mask = call.inputs.get(6).map(|mask| mask.expect_shape("mask", &[batch, steps])?.transpose()).transpose()?;
    let layer = Lstm { bias: Some(&bias), mask: mask.as_ref().map(StepMask::Scale), ..layer };
    let (with_output, recording, resuming) = (call.bool_or(0, true), call.bool_or(1, false), call.bool_or(2, false));

    let mut specs = vec![Spec::new(x.dtype(), &[batch, sizes.units]); 2];
    if with_output {
        specs.push(Spec::new(x.dtype(), &[batch, sizes.units, steps]));
    }
    if recording {
        specs.push(Spec::new(x.dtype().widened(), &[sizes.tape_length()?]));
    }
    call.plan_many(&specs, |outputs| {
        let tape = if recording {
            let Recording { tape, x: kept_x, mask: kept_mask, parameters } =
                sizes.recording(&outputs[specs.len() - 1])?;
            let mask = mask.clone().map_or_else(|| Tensor::full(x.device(), x.dtype(), &[], 1.0), Ok)?;
            let (kept_hidden, kept_state) = (tape.hidden.select(0, 0)?, tape.states.select(0, 0)?);
            let [w, rw, kept_bias] = &parameters;
            let kept = [&kept_x, &kept_mask, &kept_hidden, &kept_state, w, rw, kept_bias];
            let given = [&x, &mask, hidden, state, layer.input_weights, layer.recurrent_weights, &bias];
            if !(resuming && all_equal(&kept, &given)?) {
                kept.iter().zip(given).try_for_each(|(kept, given)| kept.assign(given))?;
                layer.forward(&kept_x, &tape)?;
            }
            tape
        } else {
            let tape = LstmTape::for_sequence(&x, sizes.units)?;
            tape.start(Some(hidden), Some(state))?;
            layer.forward(&x, &tape)?;
            tape
        };
        outputs.iter().zip(&tape.last()?).try_for_each(|(output, last)| output.assign(last))?;
        if with_output { time_first(&outputs[2])?.assign(&tape.outputs()?) } else { Ok(()) }
    })
}

/// The counts come to the host together, since each read waits for the device.
fn all_equal(first: &[&Tensor], second: &[&Tensor]) -> Result<bool> {
    let differences = first[0].scratch(&[first.len()])?;
    for (pair, (first, second)) in first.iter().zip(second).enumerate() {
        let count = differences.select(0, pair)?;
        reduce_into(Reduction::Sum, [&count], [first, second], |[first, second]| [first.ne(second)])?;
    }
    Ok(differences.to_vec::<f64>()?.iter().all(|&count| count == 0.0))
}

/// Goes back over the last `steps_back` steps, and uses the tape up. The gradient of earlier inputs is zero.
fn backward(call: &Call) -> Result<Planned> {
    let dy = call.float_input(1, "dy")?;
    let dy = if dy.rank() == 2 { dy.insert_axis(2)? } else { dy.clone() };
    let [batch, _, steps] = dy.dims("dy")?;
    let (layer, sizes) = read_layer(call, 2, batch, steps)?;
    let dy = time_first(dy.expect_shape("dy", &[batch, sizes.units, steps])?)?;
    let recording = sizes.recording(call.float_input(0, "tape")?)?;
    let steps_back = call.size(3, "steps_back")?.min(steps);
    let dtype = layer.input_weights.dtype();
    let specs = [
        Spec::new(dtype, &[batch, sizes.features, steps]),
        Spec::like(layer.input_weights),
        Spec::like(layer.recurrent_weights),
        Spec::new(dtype, &[4 * sizes.units]),
    ];
    call.plan_many(&specs, |outputs| {
        let dx = time_first(&outputs[0])?;
        dx.narrow(0, 0, steps - steps_back)?.fill(0.0)?;
        let tail = |sequence: &Tensor| sequence.narrow(0, steps - steps_back, steps_back);
        let gradients = LstmGradients {
            hidden: &recording.x.zeros(&[batch, sizes.units])?,
            state: &recording.x.zeros(&[batch, sizes.units])?,
            x: &tail(&dx)?,
            input_weights: &outputs[1],
            recurrent_weights: &outputs[2],
            bias: Some(&outputs[3]),
            peepholes: None,
        };
        layer.backward(&tail(&recording.x)?, &recording.tape.tail(steps_back)?, &tail(&dy)?, gradients)
    })
}
