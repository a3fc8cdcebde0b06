//! One direction of one layer, over `[time, batch, features]` in the order in which it takes the steps.
//!
//! An LSTM without a projection is the tensor crate's, with its fused steps. The other cells are composed here, from
//! one product and one formula a step. A padded step passes the previous output and state on unchanged.

use nd4j_tensor::followed_by;
use nd4j_tensor::network::{
    Activation, CellInputs, Gates, GruCell, Lstm, LstmCell, LstmGradients, LstmTape, StepMask, step_rows,
};

use super::descriptor::{Cell, Rnn};
use super::weights::Part;
use crate::prelude::*;

const GATE_ORDER: Gates<usize> = Gates { input: 0, forget: 1, candidate: 2, output: 3 };

/// A pseudo-layer's weights, or their gradients.
pub(super) struct Weights {
    input: Tensor,
    recurrent: Tensor,
    projection: Option<Tensor>,
    /// The input's and the recurrent one.
    biases: [Option<Tensor>; 2],
}

impl Weights {
    /// An input without weights gets a stack of identity matrices, whose gradient goes nowhere.
    pub(super) fn of(rnn: &Rnn, pseudo_layer: usize, all: &Tensor) -> Result<Weights> {
        let (parts, units) = (rnn.parts(pseudo_layer), rnn.hidden_size);
        let matrix = |part: Option<Part>| part.map(|part| part.of(all)).transpose();
        let vector = |part: Option<Part>| part.map(|part| part.vector_of(all)).transpose();
        let or_identities = |matrix: Option<Tensor>| {
            matrix.map(Ok).unwrap_or_else(|| {
                let identities = all.zeros(&[rnn.gates(), units, units])?;
                identities.diagonal(1, 2)?.fill(1.0)?;
                identities.reshape(&[rnn.gates() * units, units])
            })
        };
        Ok(Weights {
            input: or_identities(matrix(parts.input)?)?,
            recurrent: matrix(parts.recurrent)?.ok_or_else(|| invalid!("the RNN has no units"))?,
            projection: matrix(parts.projection)?,
            biases: [vector(parts.input_bias)?, vector(parts.recurrent_bias)?],
        })
    }

    fn total_bias(&self) -> Result<Option<Tensor>> {
        match &self.biases {
            [Some(input), Some(recurrent)] => map([input, recurrent], |[input, recurrent]| input + recurrent).map(Some),
            [input, recurrent] => Ok(input.as_ref().or(recurrent.as_ref()).cloned()),
        }
    }
}

/// A pseudo-layer, ready to run.
pub(super) struct Layer<'a> {
    pub(super) rnn: &'a Rnn,
    pub(super) weights: Weights,
    /// The sums, outputs and states. Only an LSTM has states.
    pub(super) tape: LstmTape,
    /// For each step, a GRU's recurrent sums or an LSTM's output before its projection.
    pub(super) extra: Tensor,
    /// `[time, batch, 1]`.
    pub(super) mask: Option<Tensor>,
}

/// The gradients of the output and of the state after a step, which a backward pass takes back step by step.
pub(super) type Carried<'a> = [&'a Tensor; 2];

/// The gates' parts of a step's sums.
fn split<const GATES: usize>(sums: &Tensor, step: usize) -> Result<[Tensor; GATES]> {
    let [_, batch, columns] = sums.dims("the sums")?;
    sums.select(0, step)?.reshape(&[batch, GATES, columns / GATES])?.unstack(1)
}

impl Layer<'_> {
    fn lstm_cell(&self) -> LstmCell {
        LstmCell { clip: self.rnn.clip(), ..LstmCell::standard(GATE_ORDER) }
    }

    fn activation(&self) -> Activation {
        if self.rnn.cell == Cell::Relu { Activation::Relu { threshold: 0.0 } } else { Activation::Tanh }
    }

    fn is_plain_lstm(&self) -> bool {
        self.rnn.cell == Cell::Lstm && self.weights.projection.is_none()
    }

    fn with_lstm(&self, work: impl FnOnce(Lstm) -> Result) -> Result {
        let (bias, mask) = (self.weights.total_bias()?, self.mask.as_ref().map(|mask| mask.select(2, 0)).transpose()?);
        work(Lstm {
            cell: self.lstm_cell(),
            input_weights: &self.weights.input.transpose()?,
            recurrent_weights: &self.weights.recurrent.transpose()?,
            bias: bias.as_ref(),
            peepholes: None,
            mask: mask.as_ref().map(StepMask::Skip),
        })
    }

    /// The sums to which the previous output's share is added.
    fn recurrent_sums(&self) -> &Tensor {
        if self.rnn.cell == Cell::Gru { &self.extra } else { &self.tape.sums }
    }

    /// A GRU's sums at one step: the input's for each gate, and then the previous output's.
    fn gru_sums(&self, step: usize) -> Result<[Tensor; 6]> {
        let [reset, update, candidate] = split(&self.tape.sums, step)?;
        let [recurrent_reset, recurrent_update, recurrent_candidate] = split(&self.extra, step)?;
        Ok([reset, update, candidate, recurrent_reset, recurrent_update, recurrent_candidate])
    }

    fn full_mask(&self) -> Result<Tensor> {
        let sums = &self.tape.sums;
        self.mask.clone().map_or_else(|| Tensor::full(sums.device(), sums.dtype(), &[self.tape.steps(), 1, 1], 1.0), Ok)
    }

    /// Fills the tape, whose initial output and state are set.
    pub(super) fn forward(&self, x: &Tensor) -> Result {
        if self.is_plain_lstm() {
            return self.with_lstm(|lstm| lstm.forward(x, &self.tape));
        }
        let (sums, weights, mask) = (&self.tape.sums, &self.weights, self.full_mask()?);
        let start =
            |sums: &Tensor, bias: Option<&Tensor>| bias.map_or_else(|| sums.fill(0.0), |bias| sums.assign(bias));
        if self.rnn.cell == Cell::Gru {
            start(sums, weights.biases[0].as_ref())?;
            start(&self.extra, weights.biases[1].as_ref())?;
        } else {
            start(sums, weights.total_bias()?.as_ref())?;
        }
        gemm(1.0, &step_rows(x)?, &weights.input.transpose()?, 1.0, &step_rows(sums)?)?;
        let recurrent = weights.recurrent.transpose()?;
        for step in 0..self.tape.steps() {
            gemm(1.0, &self.tape.hidden.select(0, step)?, &recurrent, 1.0, &self.recurrent_sums().select(0, step)?)?;
            self.finish_step(step, &mask.select(0, step)?)?;
        }
        Ok(())
    }

    fn finish_step(&self, step: usize, mask: &Tensor) -> Result {
        let LstmTape { sums, hidden, states } = &self.tape;
        let (previous, next) = (&hidden.select(0, step)?, hidden.select(0, step + 1)?);
        if let Some(projection) = &self.weights.projection {
            let ([input, forget, candidate, output], unprojected) = (split(sums, step)?, self.extra.select(0, step)?);
            let operands = [&input, &forget, &candidate, &output, &states.select(0, step)?, mask];
            map_into([&unprojected, &states.select(0, step + 1)?], operands, |[operands @ .., mask]| {
                let values = self.lstm_cell().forward(cell_inputs(operands));
                [values.hidden, mask.select(values.state, operands[4])]
            })?;
            gemm(1.0, &unprojected, &projection.transpose()?, 0.0, &next)?;
            return next.compute([&next, previous, mask], |[next, previous, mask]| mask.select(next, previous));
        }
        if self.rnn.cell == Cell::Gru {
            let sums = self.gru_sums(step)?;
            return next.compute(followed_by::<8>(&sums, &[previous, mask]), |[sums @ .., previous, mask]| {
                mask.select(GruCell::new(sums).output(previous), previous)
            });
        }
        next.compute([&sums.select(0, step)?, previous, mask], |[sum, previous, mask]| {
            mask.select(self.activation().of(sum), previous)
        })
    }

    /// The gradients of the input and of the weights. The tape's sums are overwritten with their own.
    pub(super) fn backward(
        &self,
        x: &Tensor,
        dy: &Tensor,
        carried: Carried,
        dx: &Tensor,
        gradients: &Weights,
    ) -> Result {
        let (sums, steps) = (&self.tape.sums, self.tape.steps());
        if self.is_plain_lstm() {
            self.with_lstm(|lstm| {
                let gradients = LstmGradients {
                    hidden: carried[0],
                    state: carried[1],
                    x: dx,
                    input_weights: &gradients.input.transpose()?,
                    recurrent_weights: &gradients.recurrent.transpose()?,
                    bias: None,
                    peepholes: None,
                };
                lstm.backward(x, &self.tape, dy, gradients)
            })?;
        } else {
            let (mask, doutputs) = (self.full_mask()?, dy.row_major_as(sums.dtype())?.duplicate()?);
            for step in (0..steps).rev() {
                self.undo_step(step, &mask.select(0, step)?, &doutputs.select(0, step)?, carried)?;
                gemm(1.0, &self.recurrent_sums().select(0, step)?, &self.weights.recurrent, 1.0, carried[0])?;
            }
            dx.write_reshaped(&[steps * dx.shape()[1], dx.shape()[2]], |dx| {
                gemm(1.0, &step_rows(sums)?, &self.weights.input, 0.0, dx)
            })?;
            outer_sum(sums, x, &gradients.input)?;
            outer_sum(self.recurrent_sums(), &self.tape.hidden.narrow(0, 0, steps)?, &gradients.recurrent)?;
            gradients.projection.as_ref().map_or(Ok(()), |projection| outer_sum(&doutputs, &self.extra, projection))?;
        }
        let biases = gradients.biases.iter().zip([sums, self.recurrent_sums()]);
        biases
            .into_iter()
            .try_for_each(|(bias, dsums)| bias.iter().try_for_each(|bias| dsums.reduce_into(Reduction::Sum, bias)))
    }

    /// Replaces a step's sums by their gradient. `doutput` comes in as the gradient from above, and leaves with the
    /// later steps' added. The carried gradient of the output is left with only what bypasses the recurrent weights.
    fn undo_step(&self, step: usize, mask: &Tensor, doutput: &Tensor, [dhidden, dstate]: Carried) -> Result {
        let LstmTape { sums, hidden, states } = &self.tape;
        map_into([doutput, dhidden], [doutput, dhidden, mask], |[above, later, mask]| {
            [mask.select(above + later, 0.0), mask.select(0.0, later)]
        })?;
        if let Some(projection) = &self.weights.projection {
            let gates: [Tensor; 4] = split(sums, step)?;
            let (before, after, dunprojected) =
                (states.select(0, step)?, states.select(0, step + 1)?, doutput.matmul(projection)?);
            let operands = followed_by::<9>(&gates, &[&before, &after, &dunprojected, dstate, mask]);
            return map_into(
                followed_by(&gates, &[dstate]),
                operands,
                |[operands @ .., after, dhidden, dstate, mask]| {
                    let taken = [dhidden, mask.select(dstate, 0.0)];
                    let (dsums, dbefore) = self.lstm_cell().backward(cell_inputs(operands), after, taken);
                    [dsums.input, dsums.forget, dsums.candidate, dsums.output, mask.select(dbefore, dstate)]
                },
            );
        }
        if self.rnn.cell == Cell::Gru {
            let (sums, previous) = (self.gru_sums(step)?, hidden.select(0, step)?);
            let operands = followed_by::<9>(&sums, &[&previous, doutput, dhidden]);
            return map_into(followed_by(&sums, &[dhidden]), operands, |[sums @ .., previous, doutput, bypassing]| {
                let mut gradients = GruCell::new(sums).backward(previous, doutput);
                gradients[6] = gradients[6] + bypassing;
                gradients
            });
        }
        let sum = sums.select(0, step)?;
        sum.compute([&sum, &hidden.select(0, step + 1)?, doutput], |[sum, output, doutput]| {
            doutput * self.activation().slope(sum, output)
        })
    }
}

fn cell_inputs([input, forget, candidate, output, previous_state]: [Expr<'_>; 5]) -> CellInputs<'_> {
    CellInputs { sums: Gates { input, forget, candidate, output }, previous_state, peepholes: None }
}

/// The gradient of a matrix: the sum, over all steps and examples, of its output's gradient times its input.
fn outer_sum(doutputs: &Tensor, inputs: &Tensor, gradient: &Tensor) -> Result {
    gemm(1.0, &step_rows(doutputs)?.transpose()?, &step_rows(inputs)?, 0.0, gradient)
}
