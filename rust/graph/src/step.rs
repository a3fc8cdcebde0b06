//! The steps of a plan, and the memory that they name.

use nd4j_core::expr::Program;
use nd4j_core::{DType, Dims, Layout, Reduction, View};
use nd4j_tensor::Tensor;

use crate::invocation::Invocation;

/// A piece of memory. Only the steps of one op write it.
pub(crate) enum Block {
    /// The run's input with this number.
    Input(usize),
    /// The run's output with this number.
    Output(usize),
    /// Values that were computed while planning.
    Constant(Tensor),
    /// Bytes that live only during a run.
    Scratch(usize),
}

/// An array inside a block.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Operand {
    pub(crate) block: usize,
    pub(crate) dtype: DType,
    pub(crate) layout: Layout,
}

impl Operand {
    /// The array that lies in `block` as `view` does in its own memory.
    pub(crate) fn like(view: &View, block: usize) -> Operand {
        Operand { block, dtype: view.dtype(), layout: view.layout().clone() }
    }

    pub(crate) fn with_layout(&self, layout: Layout) -> Operand {
        Operand { layout, ..*self }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.layout.len() * self.dtype.size()
    }

    /// Whether this is all of a scratch block, in row-major order.
    pub(crate) fn fills(&self, blocks: &[Block]) -> bool {
        matches!(blocks[self.block], Block::Scratch(bytes) if bytes == self.bytes()) && self.layout.is_row_major()
    }
}

/// What a step does with its operands.
pub(crate) enum Work {
    Copy,
    Map(Program),
    Reduce { how: Reduction, program: Program, shape: Dims },
    Gemm { alpha: f64, beta: f64 },
    Op(Invocation),
}

/// One call of a device's primitive, or of an op.
pub(crate) struct Step {
    /// What a profile calls it.
    pub(crate) name: &'static str,
    pub(crate) work: Work,
    pub(crate) inputs: Vec<Operand>,
    pub(crate) outputs: Vec<Operand>,
}

impl Step {
    pub(crate) fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.inputs.iter().chain(&self.outputs)
    }
}

/// Drops the primitives whose results nothing needs. An op stays, since it may draw numbers, print or refuse its input.
pub(crate) fn without_dead(steps: Vec<Step>, blocks: &[Block]) -> Vec<Step> {
    let mut needed: Vec<bool> = blocks.iter().map(|block| matches!(block, Block::Output(_))).collect();
    let mut live = Vec::new();
    for step in steps.into_iter().rev() {
        if matches!(step.work, Work::Op(_)) || step.outputs.iter().any(|output| needed[output.block]) {
            step.inputs.iter().for_each(|input| needed[input.block] = true);
            live.push(step);
        }
    }
    live.reverse();
    live
}
