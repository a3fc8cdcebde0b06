//! The element-wise part of one LSTM step, as formulas.

use nd4j_core::expr::Expr;
use nd4j_core::fast::Gates;
use nd4j_core::{Result, ensure};

use super::Activation;
use crate::Tensor;

/// The form of an LSTM's cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LstmCell {
    /// Which quarter of the weights' columns each gate has.
    pub order: Gates<usize>,
    /// Of the input, forget and output gates.
    pub gate_activation: Activation,
    pub candidate_activation: Activation,
    /// Of the cell's state, on its way to the output.
    pub state_activation: Activation,
    /// The least and the greatest value of the cell's state.
    pub clip: Option<[f64; 2]>,
}

/// What a step computes for one unit.
pub struct CellValues<'a> {
    /// The gates' arguments, with the peepholes' share.
    arguments: Gates<Expr<'a>>,
    pub gates: Gates<Expr<'a>>,
    unclipped: Expr<'a>,
    pub state: Expr<'a>,
    /// The state after its activation.
    pub squashed: Expr<'a>,
    pub hidden: Expr<'a>,
}

/// What a step reads for one unit.
#[derive(Clone, Copy)]
pub struct CellInputs<'a> {
    /// The weighted sums of the layer's input and its previous output, with the bias.
    pub sums: Gates<Expr<'a>>,
    pub previous_state: Expr<'a>,
    /// The weights by which the state enters the input, forget and output gates.
    pub peepholes: Option<[Expr<'a>; 3]>,
}

impl LstmCell {
    /// Sigmoid gates and tanh elsewhere, with no clipping.
    pub const fn standard(order: Gates<usize>) -> LstmCell {
        let (gate_activation, tanh) = (Activation::Sigmoid, Activation::Tanh);
        LstmCell { order, gate_activation, candidate_activation: tanh, state_activation: tanh, clip: None }
    }

    /// Each gate's quarter of the last axis.
    pub fn split(&self, joined: &Tensor) -> Result<Gates<Tensor>> {
        let axis = joined.rank().saturating_sub(1);
        let columns = joined.length_of(axis)?;
        ensure!(columns % 4 == 0, "shape {:?} does not end in four equal gates", joined.shape());
        let quarter = |position| joined.narrow(axis, position * columns / 4, columns / 4);
        Ok(Gates {
            input: quarter(self.order.input)?,
            forget: quarter(self.order.forget)?,
            candidate: quarter(self.order.candidate)?,
            output: quarter(self.order.output)?,
        })
    }

    /// One step.
    pub fn forward<'a>(&self, CellInputs { sums, previous_state, peepholes }: CellInputs<'a>) -> CellValues<'a> {
        let peep =
            |sum, state: Expr<'a>, gate: usize| peepholes.map_or(sum, |weights| state.mul_add(weights[gate], sum));
        let (to_input, to_forget) = (peep(sums.input, previous_state, 0), peep(sums.forget, previous_state, 1));
        let (input, forget) = (self.gate_activation.of(to_input), self.gate_activation.of(to_forget));
        let candidate = self.candidate_activation.of(sums.candidate);
        let unclipped = forget.mul_add(previous_state, input * candidate);
        let state = self.clip.map_or(unclipped, |[low, high]| unclipped.clamp(low, high));
        let to_output = peep(sums.output, state, 2);
        let (output, squashed) = (self.gate_activation.of(to_output), self.state_activation.of(state));
        CellValues {
            arguments: Gates { input: to_input, forget: to_forget, candidate: sums.candidate, output: to_output },
            gates: Gates { input, forget, candidate, output },
            unclipped,
            state,
            squashed,
            hidden: output * squashed,
        }
    }

    /// The gradients of the sums and of the previous state, given those of the step's output and state.
    ///
    /// The state's activation is differentiated at `kept_state`, the state that went on to the next step.
    pub fn backward<'a>(
        &self,
        inputs: CellInputs<'a>,
        kept_state: Expr<'a>,
        [dhidden, dstate]: [Expr<'a>; 2],
    ) -> (Gates<Expr<'a>>, Expr<'a>) {
        let CellValues { arguments, gates, unclipped, squashed, .. } = self.forward(inputs);
        let peep = |total, dgate: Expr<'a>, gate: usize| {
            inputs.peepholes.map_or(total, |weights| dgate.mul_add(weights[gate], total))
        };
        let output = dhidden * squashed * self.gate_activation.slope(arguments.output, gates.output);
        let state_slope = self.state_activation.slope(kept_state, self.state_activation.of(kept_state));
        let dstate = peep((dhidden * gates.output).mul_add(state_slope, dstate), output, 2);
        let dstate =
            self.clip.map_or(dstate, |[low, high]| unclipped.gt(low).and(unclipped.lt(high)).select(dstate, 0.0));
        let input = dstate * gates.candidate * self.gate_activation.slope(arguments.input, gates.input);
        let forget = dstate * inputs.previous_state * self.gate_activation.slope(arguments.forget, gates.forget);
        let candidate = dstate * gates.input * self.candidate_activation.slope(arguments.candidate, gates.candidate);
        (Gates { input, forget, candidate, output }, peep(peep(dstate * gates.forget, input, 0), forget, 1))
    }
}
