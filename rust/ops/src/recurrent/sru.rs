//! Simple recurrent units, whose gates depend on the input alone:
//!
//! ```text
//! state  = forget · previous + (1 − forget) · candidate
//! output = reset · tanh(state) + (1 − reset) · x
//! ```
//!
//! `bias` holds the forget gate's, then the reset gate's. `mask` is `[batch, units]`, and multiplies each step of `x`.

use nd4j_tensor::gemm;

use super::{part, project, shaped_input};
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("sruCell", "x, state, w, bias -> output, next_state", cell),
    op("sru", "x, w, bias, state, mask? -> outputs, states", |call| forward(call, Form::OneWay)),
    op("sru_bi", "x, w, bias, state, mask? -> outputs, states", |call| forward(call, Form::TwoWay)),
    op("sru_bp", "x, w, bias, state, states, dlast_state, doutputs, mask? -> dx, dw, dbias, dstate", |call| {
        backward(call, Form::OneWay)
    }),
    op("sru_bi_bp", "x, w, bias, state, states, dlast_state, doutputs, mask? -> dx, dw, dbias, dstate", |call| {
        backward(call, Form::TwoWay)
    }),
];

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// `x` is `[batch, units, time]`. `w` is `[3 · units, units]`: the candidate's rows, the forget gate's and the reset
    /// gate's. Its gradient comes for each example.
    OneWay,
    /// `x` is `[time, batch, units]`, and the second half of the units runs backwards. `w` is `[units, 3 · units]`, with
    /// each unit's three columns together. Its gradient comes for each step. The mask also multiplies `tanh(state)`.
    TwoWay,
}

impl Form {
    fn time_first(self, sequence: &Tensor) -> Result<Tensor> {
        if self == Form::OneWay { sequence.move_axis(2, 0) } else { Ok(sequence.clone()) }
    }

    /// The candidate's, the forget gate's and the reset gate's columns.
    fn split(self, sums: &Tensor) -> Result<[Tensor; 3]> {
        let columns = |gate| match self {
            Form::OneWay => part(sums, gate, 3),
            Form::TwoWay => sums.slice(2, gate, sums.shape()[2] / 3, 3),
        };
        Ok([columns(0)?, columns(1)?, columns(2)?])
    }

    fn directions(self) -> usize {
        if self == Form::OneWay { 1 } else { 2 }
    }

    /// One direction's units of a state, or of a sequence, whose time then runs in the order of computation.
    fn lane(self, values: &Tensor, direction: usize) -> Result<Tensor> {
        let lane = part(values, direction, self.directions())?;
        if direction == 1 && lane.rank() == 3 { lane.flip(0) } else { Ok(lane) }
    }
}

/// A layer's arguments: `x` is time first, and `w` is `[units, 3 · units]`.
struct Layer<'a> {
    form: Form,
    x: Tensor,
    w: Tensor,
    bias: Tensor,
    state: &'a Tensor,
    mask: Option<&'a Tensor>,
}

/// What does not depend on the state. All but the masks are `[time, batch, units]`.
struct Gates {
    x: Tensor,
    candidate: Tensor,
    forget: Tensor,
    reset: Tensor,
    mask: Tensor,
    /// What multiplies `tanh(state)`.
    state_mask: Tensor,
}

impl<'a> Layer<'a> {
    fn read(call: &Call<'a>, form: Form, mask_position: usize) -> Result<Layer<'a>> {
        let x = call.float_input(0, "x")?;
        x.dims::<3>("x")?;
        let x = form.time_first(x)?;
        let [_, batch, units] = x.dims("x")?;
        ensure!(units % form.directions() == 0, "x must have an even number of units, but has {units}");
        let w = match form {
            Form::OneWay => shaped_input(call, 1, "w", &[3 * units, units])?.transpose()?,
            Form::TwoWay => shaped_input(call, 1, "w", &[units, 3 * units])?.clone(),
        };
        let bias = call.numeric_input(2, "bias")?;
        ensure!(bias.len() == 2 * units, "bias must have {} elements, but has shape {:?}", 2 * units, bias.shape());
        let mask =
            call.optional_input(mask_position).map(|mask| mask.expect_shape("mask", &[batch, units])).transpose()?;
        let state = shaped_input(call, 3, "state", &[batch, units])?;
        Ok(Layer { form, x, w, bias: bias.reshape(&[2 * units])?, state, mask })
    }

    fn gates(&self) -> Result<Gates> {
        let dtype = self.x.dtype().widened();
        let one = Tensor::full(self.x.device(), dtype, &[], 1.0)?;
        let mask = self.mask.unwrap_or(&one).cast(dtype)?;
        let x = one.scratch(self.x.shape())?;
        x.compute([&self.x, &mask], |[x, mask]| x * mask)?;
        let [candidate, forget, reset] = self.form.split(&project(&x, &self.w, dtype)?)?;
        let gate =
            |sum, which| map_as(dtype, [sum, &part(&self.bias, which, 2)?], |[sum, bias]| (sum + bias).sigmoid());
        let state_mask = if self.form == Form::TwoWay { mask.clone() } else { one };
        Ok(Gates { x, candidate, forget: gate(&forget, 0)?, reset: gate(&reset, 1)?, mask, state_mask })
    }

    /// Writes two sequences that are time first.
    fn forward(&self, outputs: &Tensor, states: &Tensor) -> Result {
        let gates = self.gates()?;
        let wide = gates.x.scratch(gates.x.shape())?;
        for direction in 0..self.form.directions() {
            let lane = |values| self.form.lane(values, direction);
            let (forget, candidate, states) = (lane(&gates.forget)?, lane(&gates.candidate)?, lane(&wide)?);
            let mut previous = lane(self.state)?;
            for step in 0..states.shape()[0] {
                let state = states.select(0, step)?;
                let inputs = [&forget.select(0, step)?, &candidate.select(0, step)?, &previous];
                state
                    .compute(inputs, |[forget, candidate, previous]| forget.mul_add(previous - candidate, candidate))?;
                previous = state;
            }
        }
        map_into([outputs, states], [&wide, &gates.reset, &gates.x, &gates.state_mask], |[state, reset, x, mask]| {
            [reset.mul_add(state.tanh() * mask - x, x), state]
        })
    }

    /// Each step's previous state and the gradient of its own. `carried` turns from the gradient of the last state into
    /// that of the initial one.
    fn run_back(&self, gates: &Gates, states: &Tensor, dy: &Tensor, carried: &Tensor) -> Result<[Tensor; 2]> {
        let (previous, dstates) = (carried.scratch(states.shape())?, carried.scratch(states.shape())?);
        dstates.compute([dy, &gates.reset, &gates.state_mask, states], |[dy, reset, mask, state]| {
            dy * reset * mask * (1.0 - state.tanh().square())
        })?;
        for direction in 0..self.form.directions() {
            let lane = |values| self.form.lane(values, direction);
            let (forget, states, carried) = (lane(&gates.forget)?, lane(states)?, lane(carried)?);
            let (previous, dstates) = (lane(&previous)?, lane(&dstates)?);
            for step in (0..states.shape()[0]).rev() {
                let before = if step == 0 { lane(self.state)? } else { states.select(0, step - 1)? };
                previous.select(0, step)?.assign(&before)?;
                let dstate = dstates.select(0, step)?;
                map_into(
                    [&dstate, &carried],
                    [&dstate, &carried, &forget.select(0, step)?],
                    |[own, carried, forget]| {
                        let total = own + carried;
                        [total, total * forget]
                    },
                )?;
            }
        }
        Ok([previous, dstates])
    }
}

/// One step. `w` is `[units, 3 · units]`: the candidate's columns, the forget gate's and the reset gate's.
fn cell(call: &Call) -> Result<Planned> {
    let x = call.float_input(0, "x")?;
    let [batch, units] = x.dims("x")?;
    let layer = Layer {
        form: Form::OneWay,
        x: x.insert_axis(0)?,
        state: call.float_input(1, "state")?.expect_shape("state", &[batch, units])?,
        w: shaped_input(call, 2, "w", &[units, 3 * units])?.clone(),
        bias: shaped_input(call, 3, "bias", &[2 * units])?.clone(),
        mask: None,
    };
    call.plan_many(&[Spec::like(layer.state), Spec::like(layer.state)], |outputs| {
        layer.forward(&outputs[0].insert_axis(0)?, &outputs[1].insert_axis(0)?)
    })
}

fn forward(call: &Call, form: Form) -> Result<Planned> {
    let layer = Layer::read(call, form, 4)?;
    call.plan_many(&[Spec::like(&call.inputs[0]), Spec::like(&call.inputs[0])], |outputs| {
        layer.forward(&form.time_first(&outputs[0])?, &form.time_first(&outputs[1])?)
    })
}

/// Takes the `states` that the forward op gave.
fn backward(call: &Call, form: Form) -> Result<Planned> {
    let layer = Layer::read(call, form, 7)?;
    let x = &call.inputs[0];
    let [steps, batch, units] = layer.x.dims("x")?;
    let states = form.time_first(shaped_input(call, 4, "states", x.shape())?)?;
    let dlast = shaped_input(call, 5, "dlast_state", &[batch, units])?;
    let dy = form.time_first(shaped_input(call, 6, "doutputs", x.shape())?)?;
    let shapes: [&[usize]; 4] = match form {
        Form::OneWay => [x.shape(), &[batch, 3 * units, units], &[1, 2 * units], &[batch, units]],
        Form::TwoWay => [x.shape(), &[steps, units, 3 * units], &[2 * units], &[batch, units]],
    };
    call.plan_many(&shapes.map(|shape| Spec::new(x.dtype(), shape).ordered_like(x)), |outputs| {
        let gates = layer.gates()?;
        let carried = gates.x.scratch(dlast.shape())?;
        carried.assign(dlast)?;
        let [previous, dstates] = layer.run_back(&gates, &states, &dy, &carried)?;
        outputs[3].assign(&carried)?;

        let dsums = carried.scratch(&[steps, batch, 3 * units])?;
        let parts = form.split(&dsums)?;
        map_into(
            parts.each_ref(),
            [
                &gates.x,
                &gates.candidate,
                &gates.forget,
                &gates.reset,
                &gates.state_mask,
                &previous,
                &states,
                &dstates,
                &dy,
            ],
            |[x, candidate, forget, reset, mask, previous, state, dstate, dy]| {
                let dcandidate = dstate * (1.0 - forget);
                let dreset = dy * (state.tanh() * mask - x) * reset * (1.0 - reset);
                [dcandidate, dcandidate * (previous - candidate) * forget, dreset]
            },
        )?;
        let through_gates = project(&dsums, &layer.w.transpose()?, dsums.dtype())?;
        form.time_first(&outputs[0])?
            .compute([&through_gates, &dy, &gates.reset, &gates.mask], |[through, dy, reset, mask]| {
                dy.mul_add(1.0 - reset, through) * mask
            })?;
        match form {
            Form::OneWay => gemm(1.0, &dsums.move_axis(0, 2)?, &gates.x.swap_axes(0, 1)?, 0.0, &outputs[1])?,
            Form::TwoWay => gemm(1.0, &gates.x.transpose()?, &dsums, 0.0, &outputs[1])?,
        }
        (0..2).try_for_each(|gate| parts[gate + 1].reduce_into(Reduction::Sum, &part(&outputs[2], gate, 2)?))
    })
}
