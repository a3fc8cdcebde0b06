//! Where each matrix and bias lies in an RNN's weights.
//!
//! As in cuDNN, all pseudo-layers' matrices come first and then all their biases. A pseudo-layer has the input's
//! matrix for each gate, then the recurrent one for each, then any projection. Each is row-major, `[outputs, inputs]`.
//! An LSTM's gates are input, forget, candidate and output; a GRU's are reset, update and candidate.

use super::descriptor::{Biases, InputMode, Rnn};
use crate::prelude::*;

/// A row-major matrix in a run of weights. A bias is one column.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub(crate) start: usize,
    pub(crate) rows: usize,
    pub(crate) columns: usize,
}

impl Part {
    /// The part that starts at `end`, which moves past it; or `None` if it would be empty.
    pub(crate) fn next(end: &mut usize, rows: usize, columns: usize) -> Option<Part> {
        let start = std::mem::replace(end, *end + rows * columns);
        (*end > start).then_some(Part { start, rows, columns })
    }

    /// The matrix in a vector of all the weights.
    pub(crate) fn of(self, weights: &Tensor) -> Result<Tensor> {
        weights.narrow(0, self.start, self.rows * self.columns)?.reshape(&[self.rows, self.columns])
    }

    /// The bias, as a vector, in a vector of all the weights.
    pub(crate) fn vector_of(self, weights: &Tensor) -> Result<Tensor> {
        weights.narrow(0, self.start, self.rows * self.columns)
    }
}

/// One pseudo-layer's weights, with the gates' stacked in each.
pub(super) struct Parts {
    pub(super) input: Option<Part>,
    pub(super) recurrent: Option<Part>,
    pub(super) projection: Option<Part>,
    pub(super) input_bias: Option<Part>,
    pub(super) recurrent_bias: Option<Part>,
}

impl Rnn {
    /// The columns of a layer's input weights.
    fn weighted_inputs(&self, layer: usize) -> usize {
        match (layer, self.input_mode) {
            (0, InputMode::Linear) => self.input_size,
            (0, InputMode::Skip) => 0,
            _ => self.directions() * self.output_size,
        }
    }

    /// The number of elements in the matrices of the first `count` pseudo-layers.
    fn matrix_elements(&self, count: usize) -> usize {
        let (rows, first) = (self.gates() * self.hidden_size, count.min(self.directions()));
        let inputs = first * self.weighted_inputs(0) + (count - first) * self.weighted_inputs(1);
        let projections = if self.projects() { count * self.hidden_size * self.output_size } else { 0 };
        rows * (inputs + count * self.output_size) + projections
    }

    /// How many input biases and recurrent biases a gate's unit has.
    fn bias_counts(&self) -> [usize; 2] {
        [Biases::Input, Biases::Recurrent].map(|kind| usize::from(self.biases == kind || self.biases == Biases::Both))
    }

    /// Where the biases of a pseudo-layer start.
    fn biases_start(&self, pseudo_layer: usize) -> usize {
        let each = self.bias_counts().iter().sum::<usize>() * self.gates() * self.hidden_size;
        self.matrix_elements(self.pseudo_layers()) + pseudo_layer * each
    }

    pub(super) fn weight_count(&self) -> usize {
        self.biases_start(self.pseudo_layers())
    }

    pub(super) fn weight_bytes(&self) -> usize {
        self.weight_count() * self.dtype.size()
    }

    pub(super) fn parts(&self, pseudo_layer: usize) -> Parts {
        let (rows, [input_biases, recurrent_biases]) = (self.gates() * self.hidden_size, self.bias_counts());
        let (matrices, biases) = (&mut self.matrix_elements(pseudo_layer), &mut self.biases_start(pseudo_layer));
        Parts {
            input: Part::next(matrices, rows, self.weighted_inputs(pseudo_layer / self.directions())),
            recurrent: Part::next(matrices, rows, self.output_size),
            projection: Part::next(matrices, self.output_size, if self.projects() { self.hidden_size } else { 0 }),
            input_bias: Part::next(biases, rows, input_biases),
            recurrent_bias: Part::next(biases, rows, recurrent_biases),
        }
    }

    /// The matrix and the bias with cuDNN's number `linear_layer`: the gates' for the input, their recurrent ones, and
    /// then the projection.
    pub(super) fn linear_layer(&self, pseudo_layer: usize, linear_layer: usize) -> Result<[Option<Part>; 2]> {
        let count = self.pseudo_layers();
        ensure!(pseudo_layer < count, "pseudo_layer is {pseudo_layer}, but there are {count}");
        let (parts, gate) = (self.parts(pseudo_layer), linear_layer % self.gates());
        let stacked = match linear_layer / self.gates() {
            0 => [parts.input, parts.input_bias],
            1 => [parts.recurrent, parts.recurrent_bias],
            2 if gate == 0 && self.gates() == 4 => return Ok([parts.projection, None]),
            _ => bail!("linear_layer is {linear_layer}, which a {:?} does not have", self.cell),
        };
        let rows = self.hidden_size;
        Ok(stacked.map(|part| part.map(|part| Part { start: part.start + gate * rows * part.columns, rows, ..part })))
    }

    /// All the weights as a vector, from the start of a filter.
    pub(super) fn weights_in(&self, (name, filter): (&str, &Tensor)) -> Result<Tensor> {
        let needed = self.weight_count();
        ensure!(filter.dtype() == self.dtype, "{name} holds {}, but the input holds {}", filter.dtype(), self.dtype);
        ensure!(filter.len() >= needed, "{name} needs {needed} elements, but has {}", filter.len());
        let layout = filter.layout().reshape(&[filter.len()])?;
        filter.with_layout(layout.ok_or_else(|| invalid!("{name} must be dense in C order"))?)?.narrow(0, 0, needed)
    }
}
