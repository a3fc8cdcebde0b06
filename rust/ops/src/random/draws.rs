//! Which draw of the generator each element of an output gets.

use nd4j_core::{Device, Generator, Layout, RandomState, Strides};

use crate::elementwise::formula::{Binary, aligned, combine};
use crate::prelude::*;

/// The draws for one output.
#[derive(Clone, Copy)]
pub(crate) struct Draws<'a> {
    device: &'static dyn Device,
    state: RandomState,
    shape: &'a [usize],
    column_major: bool,
}

impl<'a> Draws<'a> {
    /// Draws in row-major order, whatever the output's layout.
    pub(crate) fn new(state: RandomState, output: &'a Tensor) -> Draws<'a> {
        Draws { device: output.device(), state, shape: output.shape(), column_major: false }
    }

    /// Draws in the output's memory order if it is dense, as nd4j-native's numbered ops do.
    pub(crate) fn in_memory_order(state: RandomState, output: &'a Tensor) -> Draws<'a> {
        Draws { column_major: output.is_column_major(), ..Draws::new(state, output) }
    }

    /// The draws for a pass that also reads `inputs`. Memory order counts only if they all share it.
    pub(crate) fn beside(&self, inputs: &[&Tensor]) -> Draws<'a> {
        Draws { column_major: self.column_major && inputs.iter().all(|input| input.is_column_major()), ..*self }
    }

    /// Each element's place in the order of drawing.
    pub(crate) fn positions(&self) -> Result<Tensor> {
        Ok(Tensor::generated(self.device, Generator::Counter, self.layout()?))
    }

    /// Each element's draw in [0, 1).
    pub(crate) fn uniform(&self) -> Result<Tensor> {
        Ok(Tensor::generated(self.device, Generator::Uniform(self.state), self.layout()?))
    }

    /// For the element at each position `p`, the draw at `first + p · step`.
    pub(crate) fn spaced(&self, first: usize, step: usize) -> Result<Tensor> {
        let strides: Strides = self.layout()?.strides().iter().map(|stride| stride * step as isize).collect();
        let layout = Layout::new(self.shape, &strides, first as isize)?;
        Ok(Tensor::generated(self.device, Generator::Uniform(self.state), layout))
    }

    /// The first `count` draws, as a vector.
    pub(crate) fn sequence(&self, count: usize) -> Result<Tensor> {
        Tensor::uniform(self.device, self.state, &[count])
    }

    /// A tensor of the output's shape, with its axes so arranged that row-major order is the order of drawing.
    pub(crate) fn in_order(&self, tensor: &Tensor) -> Result<Tensor> {
        if self.column_major { tensor.reverse_axes() } else { Ok(tensor.clone()) }
    }

    /// Overwrites `output` with a formula of `x` and a draw.
    pub(crate) fn combine(&self, x: &Tensor, output: &Tensor, formula: &dyn Binary) -> Result {
        let x = aligned(x, output)?;
        combine(output, &x, &self.beside(&[&x]).uniform()?, formula)
    }

    fn layout(&self) -> Result<Layout> {
        if self.column_major { Layout::column_major(self.shape) } else { Layout::row_major(self.shape) }
    }
}
