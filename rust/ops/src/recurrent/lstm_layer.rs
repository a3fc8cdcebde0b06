//! `lstmLayer`, in one or both directions, and `lstmLayerCell`, which is one step of it.
//!
//! The weights' columns are the input, forget, candidate and output gates. `peepholes` has the weights of the input,
//! forget and output gates. With both directions, the weights and the states have a leading axis of 2. A gradient op
//! gives the gradient of each of the forward op's inputs, in order.

use nd4j_tensor::network::{Gates, Lstm, LstmCell, LstmGradients, LstmTape, StepMask};

use super::activations::read_cell;
use super::{active_steps, part};
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op(
        "lstmLayer",
        "x, wx, wr, bias?, lengths?, hidden?, state?, peepholes?; \
         i: format, direction, gate_activation, cell_activation, output_activation; t: cell_clip, parameters...; \
         b: has_bias, has_lengths, has_hidden, has_state, has_peepholes, with_sequence, with_hidden, with_state \
         -> result, more_results...",
        layer,
    ),
    op(
        "lstmLayer_bp",
        "x, wx, wr, bias?, lengths?, hidden?, state?, peepholes?, dresult, more_dresults...; \
         i: format, direction, gate_activation, cell_activation, output_activation; t: cell_clip, parameters...; \
         b: has_bias, has_lengths, has_hidden, has_state, has_peepholes, with_sequence, with_hidden, with_state \
         -> dx, more_gradients...",
        layer_bp,
    ),
    op(
        "lstmLayerCell",
        "x, wx, wr, bias?, hidden, state, peepholes?; i: gate_activation, cell_activation, output_activation; \
         t: cell_clip, parameters...; b: has_bias, has_peepholes -> next_hidden, next_state",
        cell,
    ),
    op(
        "lstmLayerCellBp",
        "x, wx, wr, bias?, hidden, state, peepholes?, dnext_hidden; \
         i: gate_activation, cell_activation, output_activation; t: cell_clip, parameters...; \
         b: has_bias, has_peepholes -> dx, dwx, dwr, dbias?, dhidden, dstate, dpeepholes?",
        cell_bp,
    ),
];

const ORDER: Gates<usize> = Gates { input: 0, forget: 1, candidate: 2, output: 3 };

/// How `x` and the outputs of all steps are laid out.
#[derive(Clone, Copy, PartialEq)]
enum Format {
    TimeBatchFeatures,
    BatchTimeFeatures,
    BatchFeaturesTime,
    /// `[batch, features]` or `[features]`.
    OneStep,
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Forward,
    /// A sequence shorter than the time axis lies at its end.
    Backward,
    /// Both, with the outputs added.
    Summed,
    /// Both, with the outputs side by side.
    Concatenated,
    /// Both, with the outputs as `[time, 2, batch, units]`.
    Stacked,
}

impl Format {
    /// The view `[time, batch, features]`.
    fn time_first(self, sequence: &Tensor) -> Result<Tensor> {
        match self {
            Format::TimeBatchFeatures => Ok(sequence.clone()),
            Format::BatchTimeFeatures => sequence.swap_axes(0, 1),
            Format::BatchFeaturesTime => sequence.move_axis(2, 0),
            Format::OneStep => (sequence.rank()..3).try_fold(sequence.clone(), |step, _| step.insert_axis(0)),
        }
    }
}

impl Direction {
    fn count(self) -> usize {
        if matches!(self, Direction::Forward | Direction::Backward) { 1 } else { 2 }
    }
}

/// The inputs, or their gradients, for one direction. Time runs in the order of computation.
struct Operands {
    x: Tensor,
    wx: Tensor,
    wr: Tensor,
    bias: Option<Tensor>,
    lengths: Option<Tensor>,
    hidden: Option<Tensor>,
    state: Option<Tensor>,
    peepholes: Option<[Tensor; 3]>,
}

/// A call's checked arguments.
struct Layer<'a> {
    inputs: &'a [Tensor],
    format: Format,
    direction: Direction,
    cell: LstmCell,
    /// Whether there are a bias, lengths, an initial output, an initial state and peepholes.
    present: [bool; 5],
    dtype: DType,
    units: usize,
    /// The shape of the initial and the last outputs and states.
    state_shape: Dims,
}

impl<'a> Layer<'a> {
    /// The layer, and whether the call wants the outputs of all steps, the last output and the last state.
    fn of_sequence(call: &Call<'a>) -> Result<(Layer<'a>, [bool; 3])> {
        let direction = match call.int(1, "direction")? {
            0 => Direction::Forward,
            1 => Direction::Backward,
            2 => Direction::Summed,
            3 => Direction::Concatenated,
            4 => Direction::Stacked,
            other => bail!("direction must be from 0 to 4, but is {other}"),
        };
        let format = match call.int(0, "format")? {
            0 => Format::TimeBatchFeatures,
            1 => Format::BatchTimeFeatures,
            2 => Format::BatchFeaturesTime,
            3 if direction == Direction::Stacked => Format::TimeBatchFeatures,
            other => bail!("format must be from 0 to 2, or 3 with direction 4, but is {other}"),
        };
        call.numeric_input(0, "x")?.dims::<3>("x")?;
        let Some(&[present @ .., with_sequence, with_hidden, with_state]) = call.bools.first_chunk::<8>() else {
            bail!("8 boolean arguments are needed: {} given", call.bools.len());
        };
        let wanted = [with_sequence, with_hidden, with_state];
        ensure!(wanted.contains(&true), "one of with_sequence, with_hidden and with_state must be true");
        Ok((Layer::read(call, format, direction, read_cell(call, 2, ORDER)?, present)?, wanted))
    }

    fn of_step(call: &Call<'a>) -> Result<Layer<'a>> {
        let x = call.float_input(0, "x")?;
        ensure!(matches!(x.rank(), 1 | 2), "x must have rank 1 or 2, but has shape {:?}", x.shape());
        let (has_bias, has_peepholes) = (call.bool_or(0, false), call.bool_or(1, false));
        let present = [has_bias, false, true, true, has_peepholes];
        Layer::read(call, Format::OneStep, Direction::Forward, read_cell(call, 0, ORDER)?, present)
    }

    fn read(call: &Call<'a>, format: Format, direction: Direction, cell: LstmCell, present: [bool; 5]) -> Result<Self> {
        let x = &call.inputs[0];
        let [_, batch, features] = format.time_first(x)?.dims("x")?;
        let units = call.numeric_input(1, "wx")?.shape().last().map_or(0, |columns| columns / 4);
        let each = |shape: &[usize]| -> Dims { [2][..direction.count() - 1].iter().chain(shape).copied().collect() };
        let state_shape = if x.rank() == 1 { each(&[units]) } else { each(&[batch, units]) };
        let weights = [("wx", each(&[features, 4 * units])), ("wr", each(&[units, 4 * units]))];
        let optional = [
            ("bias", each(&[4 * units])),
            ("lengths", Dims::from_slice(&[batch])),
            ("hidden", state_shape.clone()),
            ("state", state_shape.clone()),
            ("peepholes", each(&[3 * units])),
        ];
        let given = optional.iter().zip(present).filter(|(_, present)| *present).map(|(input, _)| input);
        let mut count = 1;
        for (name, shape) in weights.iter().chain(given) {
            let input = call.numeric_input(count, name)?;
            if *name != "lengths" || input.len() != batch {
                input.expect_shape(name, shape)?;
            }
            count += 1;
        }
        let dtype = x.dtype().floating();
        Ok(Layer { inputs: &call.inputs[..count], format, direction, cell, present, dtype, units, state_shape })
    }

    /// The view of `sequence` whose time runs as pass number `pass` goes.
    fn oriented(&self, sequence: Tensor, pass: usize) -> Result<Tensor> {
        if pass == 1 || self.direction == Direction::Backward { sequence.flip(0) } else { Ok(sequence) }
    }

    /// One pass's share of weights or states.
    fn share(&self, both: &Tensor, pass: usize) -> Result<Tensor> {
        if self.direction.count() == 2 { both.select(0, pass) } else { Ok(both.clone()) }
    }

    /// One pass's share of a state, as `[batch, units]`.
    fn state_share(&self, both: &Tensor, pass: usize) -> Result<Tensor> {
        if both.rank() == 1 { both.insert_axis(0) } else { self.share(both, pass) }
    }

    /// One pass's share of the outputs of all steps.
    fn sequence_share(&self, y: &Tensor, pass: usize) -> Result<Tensor> {
        let share = match self.direction {
            Direction::Stacked => y.select(1, pass)?,
            Direction::Concatenated => part(&self.format.time_first(y)?, pass, 2)?,
            _ => self.format.time_first(y)?,
        };
        self.oriented(share, pass)
    }

    /// One pass's share of a list that is laid out like the inputs.
    fn operands(&self, list: &[Tensor], pass: usize) -> Result<Operands> {
        let mut rest = list[3..].iter();
        let [bias, lengths, hidden, state, peepholes] =
            self.present.map(|present| present.then(|| rest.next()).flatten());
        let thirds = |both| {
            let joined = self.share(both, pass)?;
            Ok([part(&joined, 0, 3)?, part(&joined, 1, 3)?, part(&joined, 2, 3)?])
        };
        Ok(Operands {
            x: self.oriented(self.format.time_first(&list[0])?, pass)?,
            wx: self.share(&list[1], pass)?,
            wr: self.share(&list[2], pass)?,
            bias: bias.map(|both| self.share(both, pass)).transpose()?,
            lengths: lengths.cloned(),
            hidden: hidden.map(|both| self.state_share(both, pass)).transpose()?,
            state: state.map(|both| self.state_share(both, pass)).transpose()?,
            peepholes: peepholes.map(thirds).transpose()?,
        })
    }

    /// The outputs of all steps, the last output and the last state.
    fn result_specs(&self) -> Result<[Spec; 3]> {
        let x = &self.inputs[0];
        let [steps, batch, _] = self.format.time_first(x)?.dims("x")?;
        let width = if self.direction == Direction::Concatenated { 2 * self.units } else { self.units };
        let sequence: &[usize] = match (self.direction, self.format) {
            (Direction::Stacked, _) => &[steps, 2, batch, width],
            (_, Format::BatchTimeFeatures) => &[batch, steps, width],
            (_, Format::BatchFeaturesTime) => &[batch, width, steps],
            _ => &[steps, batch, width],
        };
        Ok([sequence, &self.state_shape, &self.state_shape].map(|shape| Spec::new(self.dtype, shape).ordered_like(x)))
    }

    fn run(&self, number: usize) -> Result<Pass> {
        let mut operands = self.operands(self.inputs, number)?;
        operands.x = operands.x.row_major_as(self.dtype.widened())?;
        let tape = LstmTape::for_sequence(&operands.x, self.units)?;
        tape.start(operands.hidden.as_ref(), operands.state.as_ref())?;
        let active = |lengths: &Tensor| {
            let lengths = lengths.reshape(&[lengths.len()])?;
            let values = lengths.to_vec::<i64>()?;
            let steps = tape.steps();
            ensure!(values.iter().all(|&length| length <= steps as i64), "lengths {values:?} exceed {steps} steps");
            let active = active_steps(&lengths, steps)?;
            if number == 1 { active.flip(0) } else { Ok(active) }
        };
        let pass = Pass { active: operands.lengths.as_ref().map(active).transpose()?, cell: self.cell, operands, tape };
        pass.lstm().forward(&pass.operands.x, &pass.tape)?;
        Ok(pass)
    }

    /// Writes those that are given of the results that [`Layer::result_specs`] describes.
    fn forward(&self, [sequence, hidden, state]: [Option<&Tensor>; 3]) -> Result {
        for number in 0..self.direction.count() {
            let pass = self.run(number)?;
            if let Some(sequence) = sequence {
                let (share, outputs) =
                    (self.sequence_share(sequence, number)?, pass.within_lengths(&pass.tape.outputs()?)?);
                if number == 1 && self.direction == Direction::Summed {
                    share.compute([&share, &outputs], |[first, second]| first + second)?;
                } else {
                    share.assign(&outputs)?;
                }
            }
            for (output, last) in [hidden, state].into_iter().zip(pass.tape.last()?) {
                if let Some(output) = output {
                    self.state_share(output, number)?.assign(&pass.unless_empty(&last)?)?;
                }
            }
        }
        Ok(())
    }

    /// Writes the inputs' gradients, from those that are given of the results' gradients.
    fn backward(&self, [dsequence, dhidden, dstate]: &[Option<Tensor>; 3], outputs: &[Tensor]) -> Result {
        for number in 0..self.direction.count() {
            let (pass, gradients) = (self.run(number)?, self.operands(outputs, number)?);
            let x = &pass.operands.x;
            let [steps, batch, _] = x.dims("x")?;
            let dy = match dsequence {
                Some(dsequence) => pass.within_lengths(&self.sequence_share(dsequence, number)?)?,
                None => x.zeros(&[steps, batch, self.units])?,
            };
            let carried = |dlast: &Option<Tensor>| {
                let carried = x.zeros(&[batch, self.units])?;
                if let Some(dlast) = dlast {
                    carried.assign(&pass.unless_empty(&self.state_share(dlast, number)?)?)?;
                }
                Ok(carried)
            };
            let (hidden, state, dx): (Tensor, Tensor, _) = (carried(dhidden)?, carried(dstate)?, x.scratch(x.shape())?);
            let results = LstmGradients {
                hidden: &hidden,
                state: &state,
                x: &dx,
                input_weights: &gradients.wx,
                recurrent_weights: &gradients.wr,
                bias: gradients.bias.as_ref(),
                peepholes: gradients.peepholes.as_ref(),
            };
            pass.lstm().backward(x, &pass.tape, &dy, results)?;
            gradients.x.compute([&gradients.x, &dx], |[first, own]| if number == 0 { own } else { first + own })?;
            gradients.hidden.map_or(Ok(()), |output| output.assign(&hidden))?;
            gradients.state.map_or(Ok(()), |output| output.assign(&state))?;
            gradients.lengths.map_or(Ok(()), |output| output.fill(0.0))?;
        }
        Ok(())
    }

    fn plan_gradients(&self, call: &Call, dresults: [Option<Tensor>; 3]) -> Result<Planned> {
        let specs: Vec<Spec> = self.inputs.iter().map(Spec::like).collect();
        call.plan_many(&specs, |outputs| self.backward(&dresults, outputs))
    }
}

/// One direction's finished run.
struct Pass {
    cell: LstmCell,
    operands: Operands,
    /// `[time, batch]`: which steps lie within their sequence's length.
    active: Option<Tensor>,
    tape: LstmTape,
}

impl Pass {
    fn lstm(&self) -> Lstm<'_> {
        Lstm {
            cell: self.cell,
            input_weights: &self.operands.wx,
            recurrent_weights: &self.operands.wr,
            bias: self.operands.bias.as_ref(),
            peepholes: self.operands.peepholes.as_ref(),
            mask: self.active.as_ref().map(StepMask::Skip),
        }
    }

    /// `sequence`, with zeros at the steps beyond each example's length.
    fn within_lengths(&self, sequence: &Tensor) -> Result<Tensor> {
        let Some(active) = &self.active else { return Ok(sequence.clone()) };
        map([sequence, &active.insert_axis(2)?], |[value, active]| active.select(value, 0.0))
    }

    /// `state`, with zeros for the examples whose length is zero.
    fn unless_empty(&self, state: &Tensor) -> Result<Tensor> {
        let Some(lengths) = &self.operands.lengths else { return Ok(state.clone()) };
        let lengths = lengths.reshape(&[lengths.len(), 1])?;
        map_as(state.dtype(), [state, &lengths], |[value, length]| length.ge(1.0).select(value, 0.0))
    }
}

fn layer(call: &Call) -> Result<Planned> {
    let (layer, wanted) = Layer::of_sequence(call)?;
    let specs = layer.result_specs()?.into_iter().zip(wanted);
    let specs: Vec<Spec> = specs.filter(|(_, wanted)| *wanted).map(|(spec, _)| spec).collect();
    call.plan_many(&specs, |outputs| {
        let mut outputs = outputs.iter();
        layer.forward(wanted.map(|wanted| wanted.then(|| outputs.next()).flatten()))
    })
}

/// The gradient of a result may be a scalar, which stands for all its elements.
fn layer_bp(call: &Call) -> Result<Planned> {
    let (layer, wanted) = Layer::of_sequence(call)?;
    let mut dresults = [None, None, None];
    let mut position = layer.inputs.len();
    for (result, (spec, name)) in layer.result_specs()?.iter().zip(["dsequence", "dhidden", "dstate"]).enumerate() {
        if wanted[result] {
            let given = call.float_input(position, name)?;
            let given = if given.len() == 1 { &given.reshape(&[])? } else { given.expect_shape(name, &spec.shape)? };
            dresults[result] = Some(given.broadcast_to(&spec.shape)?);
            position += 1;
        }
    }
    layer.plan_gradients(call, dresults)
}

fn cell(call: &Call) -> Result<Planned> {
    let layer = Layer::of_step(call)?;
    let first_state = 3 + usize::from(layer.present[0]);
    let specs = [first_state, first_state + 1].map(|position| Spec::like(&call.inputs[position]));
    call.plan_many(&specs, |outputs| layer.forward([None, Some(&outputs[0]), Some(&outputs[1])]))
}

fn cell_bp(call: &Call) -> Result<Planned> {
    let layer = Layer::of_step(call)?;
    let dhidden =
        call.float_input(layer.inputs.len(), "dnext_hidden")?.expect_shape("dnext_hidden", &layer.state_shape)?;
    layer.plan_gradients(call, [None, Some(dhidden.clone()), None])
}
