//! The three passes of a whole RNN.
//!
//! The backward pass for the data also works out the weights' gradient, which shares its products, and leaves that in
//! the reserve space. The pass for the weights then only adds it to the caller's.

use nd4j_tensor::network::LstmTape;

use super::descriptor::{Cell, Rnn};
use super::layer::{Layer, Weights};
use super::sequences::{Batch, Sequences};
use crate::dropout::{Dropout, Mask};
use crate::prelude::*;
use crate::space::Reserve;

/// Something for the output and for the cell's state, `[pseudo-layers, batch, size]`. One left out is zero, or not
/// wanted.
pub(super) type States<'a> = [Option<&'a Tensor>; 2];

/// What a forward pass leaves in the reserve space. Most have a leading axis for the pseudo-layers.
struct Tapes {
    mask: Tensor,
    /// The first layer's input. It is empty if no backward pass can follow, and so is the gradient.
    input: Tensor,
    /// The other layers' inputs, after dropout.
    between: Tensor,
    sums: Tensor,
    hidden: Tensor,
    states: Tensor,
    extra: Tensor,
    gradient: Tensor,
}

/// An RNN and the sequences that it runs on.
pub(super) struct Network<'a> {
    pub(super) rnn: Rnn,
    input: &'a Sequences,
    device: &'static dyn Device,
}

impl<'a> Network<'a> {
    pub(super) fn new(handle: Handle, rnn: &Rnn, input: &'a Sequences) -> Result<Network<'a>> {
        Ok(Network { rnn: rnn.for_input(input.dtype, input.width)?, input, device: handle.device() })
    }

    pub(super) fn reserve_size(&self) -> Result<usize> {
        Reserve::measure(self.device, |reserve| self.cut(reserve))
    }

    fn cut(&self, reserve: &mut Reserve) -> Result<Tapes> {
        let (rnn, steps, batch, kept) =
            (&self.rnn, self.input.steps, self.input.lengths.len(), usize::from(reserve.lasts()));
        let (count, units, dtype) = (rnn.pseudo_layers(), rnn.hidden_size, rnn.dtype.widened());
        let (state_size, extra_size) = match rnn.cell {
            Cell::Relu | Cell::Tanh => (0, 0),
            Cell::Gru => (0, 3 * units),
            Cell::Lstm => (units, if rnn.projects() { units } else { 0 }),
        };
        Ok(Tapes {
            mask: Dropout::cut(reserve)?,
            input: reserve.take(dtype, &[kept * steps, batch, rnn.input_size])?,
            between: reserve.take(dtype, &[rnn.layers - 1, steps, batch, self.output_width()])?,
            sums: reserve.take(dtype, &[count, steps, batch, rnn.gates() * units])?,
            hidden: reserve.take(dtype, &[count, steps + 1, batch, rnn.output_size])?,
            states: reserve.take(dtype, &[count, steps + 1, batch, state_size])?,
            extra: reserve.take(dtype, &[count, steps, batch, extra_size])?,
            gradient: reserve.take(dtype, &[kept * rnn.weight_count()])?,
        })
    }

    fn output_width(&self) -> usize {
        self.rnn.directions() * self.rnn.output_size
    }

    /// The states, without a cell's if there is none.
    fn checked<'s>(&self, [hidden, state]: States<'s>) -> Result<States<'s>> {
        let states = [hidden, state.filter(|_| self.rnn.cell == Cell::Lstm)];
        let forms = [("a hidden state", self.rnn.output_size), ("a cell state", self.rnn.hidden_size)];
        for (state, (name, size)) in states.into_iter().zip(forms) {
            let Some(state) = state else { continue };
            state.expect_shape(name, &[self.rnn.pseudo_layers(), self.input.lengths.len(), size])?;
            ensure!(state.dtype() == self.rnn.dtype, "{name} must hold {}, not {}", self.rnn.dtype, state.dtype());
        }
        Ok(states)
    }

    /// A sequence in the order in which a pseudo-layer takes its steps.
    fn oriented(&self, pseudo_layer: usize, sequence: &Tensor) -> Result<Tensor> {
        if pseudo_layer % self.rnn.directions() == 1 { sequence.flip(0) } else { Ok(sequence.clone()) }
    }

    /// A pseudo-layer's part of its layer's output.
    fn share(&self, pseudo_layer: usize, output: &Tensor) -> Result<Tensor> {
        let size = self.rnn.output_size;
        self.oriented(pseudo_layer, &output.narrow(2, pseudo_layer % self.rnn.directions() * size, size)?)
    }

    fn layer(&self, pseudo_layer: usize, weights: &Tensor, tapes: &Tapes, mask: Option<&Tensor>) -> Result<Layer<'_>> {
        let own = |all: &Tensor| all.select(0, pseudo_layer);
        Ok(Layer {
            rnn: &self.rnn,
            weights: Weights::of(&self.rnn, pseudo_layer, weights)?,
            tape: LstmTape { sums: own(&tapes.sums)?, hidden: own(&tapes.hidden)?, states: own(&tapes.states)? },
            extra: own(&tapes.extra)?,
            mask: mask.map(|mask| self.oriented(pseudo_layer, mask)).transpose()?,
        })
    }

    fn pseudo_layers_of(&self, layer: usize) -> std::ops::Range<usize> {
        layer * self.rnn.directions()..(layer + 1) * self.rnn.directions()
    }

    /// Given a reserve space, this is a training pass: it drops out between the layers.
    pub(super) fn forward(
        &self,
        weights: &Tensor,
        [x, y]: [&Batch; 2],
        [initial, last]: [States; 2],
        reserve: Option<&Space>,
    ) -> Result {
        y.check_like(self.input, self.output_width())?;
        let (initial, last) = (self.checked(initial)?, self.checked(last)?);
        let (tapes, mask) = (self.cut(&mut Reserve::new(self.device, reserve))?, self.input.mask(self.device)?);
        let (weights, mut input) = (weights.cast(tapes.sums.dtype())?, x.load(mask.as_ref())?);
        let mut dropout = Mask::default();
        if reserve.is_some() {
            tapes.input.assign(&input)?;
            (input, dropout) = (tapes.input.clone(), Mask::draw(self.rnn.dropout()?.as_ref(), &tapes.mask)?);
        }
        for layer in 0..self.rnn.layers {
            let run = |output: &Tensor| {
                self.pseudo_layers_of(layer).try_for_each(|pseudo_layer| {
                    let pass = self.layer(pseudo_layer, &weights, &tapes, mask.as_ref())?;
                    let histories =
                        [&pass.tape.hidden, &pass.tape.states].into_iter().zip(own_states(initial, pseudo_layer)?);
                    for (history, given) in histories.filter(|(history, _)| !history.is_empty()) {
                        let first = history.select(0, 0)?;
                        given.map_or_else(|| first.fill(0.0), |given| first.assign(&given))?;
                    }
                    pass.forward(&self.oriented(pseudo_layer, &input)?)?;
                    if last.iter().all(Option::is_none) {
                        return Ok(());
                    }
                    give_states(pass.tape.last()?.each_ref(), last, pseudo_layer)
                })?;
                self.pseudo_layers_of(layer).try_for_each(|pseudo_layer| {
                    let outputs = tapes.hidden.select(0, pseudo_layer)?.narrow(0, 1, self.input.steps)?;
                    self.share(pseudo_layer, output)?.assign(&outputs)
                })
            };
            if layer + 1 == self.rnn.layers {
                return y.store(mask.as_ref(), run);
            }
            let output = tapes.between.select(0, layer)?;
            run(&output)?;
            dropout.variant(layer).apply(&output, &output)?;
            input = output;
        }
        Ok(())
    }

    /// It overwrites the tapes, so it can follow a training pass only once.
    pub(super) fn backward_data(
        &self,
        weights: &Tensor,
        [dx, dy]: [&Batch; 2],
        [dinitial, dlast]: [States; 2],
        reserve: &Space,
    ) -> Result {
        dy.check_like(self.input, self.output_width())?;
        let (dinitial, dlast) = (self.checked(dinitial)?, self.checked(dlast)?);
        let (tapes, mask) = (self.cut(&mut Reserve::new(self.device, Some(reserve)))?, self.input.mask(self.device)?);
        let (weights, mut doutput) = (weights.cast(tapes.sums.dtype())?, dy.load(mask.as_ref())?);
        let dropout = Mask::recall(self.rnn.dropout()?.as_ref(), &tapes.mask)?;
        for layer in (0..self.rnn.layers).rev() {
            let input = if layer == 0 { tapes.input.clone() } else { tapes.between.select(0, layer - 1)? };
            let dinput = input.scratch(input.shape())?;
            for pseudo_layer in self.pseudo_layers_of(layer) {
                let pass = self.layer(pseudo_layer, &weights, &tapes, mask.as_ref())?;
                let carried = pass.tape.last()?.map(|state| state.zeros(state.shape()));
                let ([dhidden, dstate], given) = (carried, own_states(dlast, pseudo_layer)?);
                let carried = [&dhidden?, &dstate?];
                carried
                    .iter()
                    .zip(given)
                    .try_for_each(|(carried, given)| given.map_or(Ok(()), |given| carried.assign(&given)))?;
                let (x, dy) = (self.oriented(pseudo_layer, &input)?, self.share(pseudo_layer, &doutput)?);
                let gradients = Weights::of(&self.rnn, pseudo_layer, &tapes.gradient)?;
                // The second direction's gradient is added to the first's.
                let beta = (pseudo_layer % self.rnn.directions()) as f64;
                let output = &self.oriented(pseudo_layer, &dinput)?;
                Blend { alpha: 1.0, beta, output }.write(|dx| pass.backward(&x, &dy, carried, dx, &gradients))?;
                give_states(carried, dinitial, pseudo_layer)?;
            }
            if layer > 0 {
                dropout.variant(layer - 1).apply(&dinput, &dinput)?;
            }
            doutput = dinput;
        }
        dx.store(mask.as_ref(), |dx| dx.assign(&doutput))
    }

    pub(super) fn backward_weights(&self, dweights: Blend, reserve: &Space) -> Result {
        dweights.assign(&self.cut(&mut Reserve::new(self.device, Some(reserve)))?.gradient)
    }
}

fn own_states(states: States, pseudo_layer: usize) -> Result<[Option<Tensor>; 2]> {
    let [hidden, state] = states.map(|all| all.map(|all| all.select(0, pseudo_layer)).transpose());
    Ok([hidden?, state?])
}

/// Stores a pseudo-layer's output and state, or their gradients, in those of `wanted` that are given.
fn give_states(values: [&Tensor; 2], wanted: States, pseudo_layer: usize) -> Result {
    let places = own_states(wanted, pseudo_layer)?;
    places.iter().zip(values).try_for_each(|(place, value)| place.iter().try_for_each(|place| place.assign(value)))
}
