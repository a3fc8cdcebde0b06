//! An LSTM over a sequence, `[time, batch, features]`.
//!
//! The inputs' share of the gates is one product for all steps, and so is each weight's gradient. That leaves one
//! product and one element-wise pass for each step.

use nd4j_core::expr::Expr;
use nd4j_core::fast::{Gates, LstmSteps};
use nd4j_core::{Reduction, Result};

use super::{CellInputs, LstmCell};
use crate::{Tensor, followed_by, gemm, map_into, reduce_into};

/// Marks, with zeros in a `[time, batch]` tensor, the steps that are not part of a sequence.
#[derive(Clone, Copy)]
pub enum StepMask<'a> {
    /// A marked step passes the previous output and state on unchanged.
    Skip(&'a Tensor),
    /// Each step's output and state are multiplied by the mask. As in DL4J's layer, their gradients are not.
    Scale(&'a Tensor),
}

/// A layer's form and weights. The gates lie side by side along the weights' last axis.
#[derive(Clone, Copy)]
pub struct Lstm<'a> {
    pub cell: LstmCell,
    /// `[features, 4 · units]`.
    pub input_weights: &'a Tensor,
    /// `[units, 4 · units]`.
    pub recurrent_weights: &'a Tensor,
    /// `[4 · units]`.
    pub bias: Option<&'a Tensor>,
    /// `[units]` for each of the input, forget and output gates.
    pub peepholes: Option<&'a [Tensor; 3]>,
    pub mask: Option<StepMask<'a>>,
}

/// What a forward pass leaves for its caller and for the backward pass. All are row-major, and FLOAT or DOUBLE.
pub struct LstmTape {
    /// `[time, batch, 4 · units]`: the gates' weighted sums, with the bias.
    pub sums: Tensor,
    /// `[time + 1, batch, units]`: the initial output, then each step's.
    pub hidden: Tensor,
    /// `[time + 1, batch, units]`: the initial state, then each step's.
    pub states: Tensor,
}

/// The gradients of a backward pass. The first two come in as those of the last output and state, and leave as those of
/// the initial ones: they are row-major `[batch, units]`, of the tape's type. The rest are overwritten.
#[derive(Clone, Copy)]
pub struct LstmGradients<'a> {
    pub hidden: &'a Tensor,
    pub state: &'a Tensor,
    pub x: &'a Tensor,
    pub input_weights: &'a Tensor,
    pub recurrent_weights: &'a Tensor,
    pub bias: Option<&'a Tensor>,
    pub peepholes: Option<&'a [Tensor; 3]>,
}

impl LstmTape {
    /// A tape for the sequence `x`, with unspecified contents.
    pub fn for_sequence(x: &Tensor, units: usize) -> Result<LstmTape> {
        let [steps, batch, _] = x.dims("the sequence")?;
        let part = |shape: [usize; 3]| Tensor::uninitialised(x.device(), x.dtype().widened(), &shape);
        let per_step = [steps + 1, batch, units];
        Ok(LstmTape { sums: part([steps, batch, 4 * units])?, hidden: part(per_step)?, states: part(per_step)? })
    }

    /// Sets the initial output and state. Those left out are zero.
    pub fn start(&self, hidden: Option<&Tensor>, state: Option<&Tensor>) -> Result {
        for (history, initial) in [(&self.hidden, hidden), (&self.states, state)] {
            let first = history.select(0, 0)?;
            initial.map_or_else(|| first.fill(0.0), |initial| first.assign(initial))?;
        }
        Ok(())
    }

    /// The number of steps.
    pub fn steps(&self) -> usize {
        self.sums.shape()[0]
    }

    /// Each step's output.
    pub fn outputs(&self) -> Result<Tensor> {
        self.hidden.narrow(0, 1, self.steps())
    }

    /// The output and the state after the last step.
    pub fn last(&self) -> Result<[Tensor; 2]> {
        Ok([self.hidden.select(0, self.steps())?, self.states.select(0, self.steps())?])
    }

    /// The tape of the last `steps` steps.
    pub fn tail(&self, steps: usize) -> Result<LstmTape> {
        let skipped = self.steps().saturating_sub(steps);
        let tail = |part: &Tensor| part.narrow(0, skipped, part.shape()[0] - skipped);
        Ok(LstmTape { sums: tail(&self.sums)?, hidden: tail(&self.hidden)?, states: tail(&self.states)? })
    }
}

impl Lstm<'_> {
    /// Runs over `x` from the start of `tape`, and fills the rest of it.
    pub fn forward(&self, x: &Tensor, tape: &LstmTape) -> Result {
        let dtype = tape.sums.dtype();
        gemm(1.0, &step_rows(&x.row_major_as(dtype)?)?, self.input_weights, 0.0, &step_rows(&tape.sums)?)?;
        let recurrent = self.recurrent_weights.cast(dtype)?;
        if self.can_fuse() {
            let bias = self.bias.map(|bias| bias.row_major_as(dtype)).transpose()?;
            let scale = self.mask().map(|mask| mask.row_major_as(dtype)).transpose()?;
            if x.device().lstm_steps(&self.fused(&recurrent, tape), bias.as_deref(), scale.as_deref())? {
                return Ok(());
            }
        }
        if let Some(bias) = self.bias {
            tape.sums.compute([&tape.sums, bias], |[sum, bias]| sum + bias)?;
        }
        for step in 0..tape.steps() {
            gemm(1.0, &tape.hidden.select(0, step)?, &recurrent, 1.0, &tape.sums.select(0, step)?)?;
            self.finish_step(tape, step)?;
        }
        Ok(())
    }

    /// Computes the output and the state of a step whose sums are complete.
    pub fn finish_step(&self, tape: &LstmTape, step: usize) -> Result {
        let operands = self.cell_operands(&tape.sums.select(0, step)?, &tape.states.select(0, step)?)?;
        let previous = tape.hidden.select(0, step)?;
        let mask = self.mask_at(step, &previous)?;
        let outputs = [&tape.hidden.select(0, step + 1)?, &tape.states.select(0, step + 1)?];
        map_into(outputs, followed_by::<10>(&operands, &[&previous, &mask]), |[operands @ .., previous, mask]| {
            let inputs = self.cell_inputs(operands);
            let values = self.cell.forward(inputs);
            match self.mask {
                None => [values.hidden, values.state],
                Some(StepMask::Scale(_)) => [values.hidden * mask, values.state * mask],
                Some(StepMask::Skip(_)) => {
                    [mask.select(values.hidden, previous), mask.select(values.state, inputs.previous_state)]
                }
            }
        })
    }

    /// The gradients, given `dy`, that of every step's output. The tape's sums are overwritten with their gradient.
    pub fn backward(&self, x: &Tensor, tape: &LstmTape, dy: &Tensor, gradients: LstmGradients) -> Result {
        let (dtype, steps) = (tape.sums.dtype(), tape.steps());
        let (recurrent, dy) = (self.recurrent_weights.cast(dtype)?, dy.row_major_as(dtype)?);
        let fused = self.fused(&recurrent, tape);
        if !(self.can_fuse() && x.device().lstm_steps_backward(&fused, &dy, gradients.hidden, gradients.state)?) {
            for step in (0..steps).rev() {
                self.undo_step(tape, step, &dy.select(0, step)?, gradients)?;
                gemm(1.0, &tape.sums.select(0, step)?, &recurrent.transpose()?, 1.0, gradients.hidden)?;
            }
        }

        let dsums = step_rows(&tape.sums)?;
        gemm(1.0, &step_rows(&x.row_major_as(dtype)?)?.transpose()?, &dsums, 0.0, gradients.input_weights)?;
        gemm(
            1.0,
            &step_rows(&tape.hidden.narrow(0, 0, steps)?)?.transpose()?,
            &dsums,
            0.0,
            gradients.recurrent_weights,
        )?;
        gradients.x.write_reshaped(&[dsums.shape()[0], x.length_of(2)?], |dx| {
            gemm(1.0, &dsums, &self.input_weights.transpose()?, 0.0, dx)
        })?;
        if let Some(bias) = gradients.bias {
            dsums.reduce_into(Reduction::Sum, bias)?;
        }
        if let Some([to_input, to_forget, to_output]) = gradients.peepholes {
            let Gates { input, forget, output, .. } = &self.cell.split(&tape.sums)?;
            let (before, after) = (&tape.states.narrow(0, 0, steps)?, &tape.states.narrow(0, 1, steps)?);
            reduce_into(
                Reduction::Sum,
                [to_input, to_forget, to_output],
                [input, forget, output, before, after],
                |[input, forget, output, before, after]| [input * before, forget * before, output * after],
            )?;
        }
        Ok(())
    }

    /// Replaces a step's sums by their gradient, and takes the state's gradient one step back. The output's gradient is
    /// left with only what bypasses the step.
    fn undo_step(&self, tape: &LstmTape, step: usize, dy: &Tensor, gradients: LstmGradients) -> Result {
        let operands = self.cell_operands(&tape.sums.select(0, step)?, &tape.states.select(0, step)?)?;
        let kept = tape.states.select(0, step + 1)?;
        let skips = matches!(self.mask, Some(StepMask::Skip(_)));
        let mask = if skips { self.mask_at(step, dy)? } else { dy.clone() };
        map_into(
            followed_by::<6>(&operands[..4], &[gradients.hidden, gradients.state]),
            followed_by::<13>(&operands, &[&kept, dy, gradients.hidden, gradients.state, &mask]),
            |[operands @ .., kept, dy, dhidden, dstate, mask]| {
                let (dsums, dprevious) = self.cell.backward(self.cell_inputs(operands), kept, [dhidden + dy, dstate]);
                let zero = dy.constant(0.0);
                let taken = [dsums.input, dsums.forget, dsums.candidate, dsums.output, zero, dprevious];
                let skipped = [zero, zero, zero, zero, dhidden, dstate];
                if skips { std::array::from_fn(|k| mask.select(taken[k], skipped[k])) } else { taken }
            },
        )
    }

    /// The tensors that a cell's formula reads, for [`Lstm::cell_inputs`] to name.
    pub fn cell_operands(&self, sums: &Tensor, previous_states: &Tensor) -> Result<[Tensor; 8]> {
        let Gates { input, forget, candidate, output } = self.cell.split(sums)?;
        // Without peepholes, the formula does not read their places.
        let [first, second, third] =
            self.peepholes.cloned().unwrap_or_else(|| [(); 3].map(|()| previous_states.clone()));
        Ok([input, forget, candidate, output, previous_states.clone(), first, second, third])
    }

    /// Names the elements of [`Lstm::cell_operands`].
    pub fn cell_inputs<'a>(&self, operands: [Expr<'a>; 8]) -> CellInputs<'a> {
        let [input, forget, candidate, output, previous_state, peepholes @ ..] = operands;
        let sums = Gates { input, forget, candidate, output };
        CellInputs { sums, previous_state, peepholes: self.peepholes.and(Some(peepholes)) }
    }

    fn mask(&self) -> Option<&Tensor> {
        self.mask.map(|(StepMask::Skip(mask) | StepMask::Scale(mask))| mask)
    }

    /// The mask's column for a step or, if there is no mask, `placeholder`.
    fn mask_at(&self, step: usize, placeholder: &Tensor) -> Result<Tensor> {
        self.mask().map_or_else(|| Ok(placeholder.clone()), |mask| mask.select(0, step)?.insert_axis(1))
    }

    fn can_fuse(&self) -> bool {
        let skips = matches!(self.mask, Some(StepMask::Skip(_)));
        self.cell == LstmCell::standard(self.cell.order) && self.peepholes.is_none() && !skips
    }

    fn fused<'a>(&self, recurrent_weights: &'a Tensor, tape: &'a LstmTape) -> LstmSteps<'a> {
        LstmSteps {
            order: self.cell.order,
            recurrent_weights,
            sums: &tape.sums,
            hidden: &tape.hidden,
            states: &tape.states,
        }
    }
}

/// A sequence as a matrix with a row for each step of each example. It is a view if the sequence is row-major.
pub fn step_rows(sequence: &Tensor) -> Result<Tensor> {
    let [steps, batch, features] = sequence.dims("the sequence")?;
    sequence.reshape(&[steps * batch, features])
}
