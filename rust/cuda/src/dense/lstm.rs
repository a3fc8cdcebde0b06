//! The steps of an LSTM, on `kernels/lstm.cu`. A small one takes one launch, and a large one a product and a
//! launch for each step.

use nd4j_core::fast::{Gates, LstmSteps};
use nd4j_core::{Result, View};

use super::gemm;
use super::strided::{Strided, Twins, are_usable};
use crate::Cuda;
use crate::copy::copy;
use crate::launch::{Grid, Kernel, Module, module};
use crate::loops::Divisor;

const THREADS: usize = 256;

/// The limits of the kernels for whole sequences. A block takes as many examples as fit in `EXAMPLES_BYTES`.
const SEQUENCE_THREADS: usize = 512;
const MOST_UNITS: usize = 256;
const EXAMPLES_BYTES: usize = 16;
const MOST_PARTS: usize = 16;

/// Each block reads all the weights in each step. Beyond this that takes longer than a step's launches.
const MOST_WEIGHT_BYTES: usize = 1 << 20;

/// The cache serves about one in so many multiprocessors at full speed.
const CACHE_SHARE: usize = 3;

static MODULE: Module = module!("lstm");
static FORWARD: Twins<Step> = Twins([Kernel::new(&MODULE, c"lstm_step_f32"), Kernel::new(&MODULE, c"lstm_step_f64")]);
static BACKWARD: Twins<Step> =
    Twins([Kernel::new(&MODULE, c"lstm_step_backward_f32"), Kernel::new(&MODULE, c"lstm_step_backward_f64")]);
static SEQUENCE: Twins<Sequence> =
    Twins([Kernel::new(&MODULE, c"lstm_sequence_f32"), Kernel::new(&MODULE, c"lstm_sequence_f64")]);
static SEQUENCE_BACKWARD: Twins<Sequence> =
    Twins([Kernel::new(&MODULE, c"lstm_sequence_backward_f32"), Kernel::new(&MODULE, c"lstm_sequence_backward_f64")]);

#[repr(C)]
struct Sequence {
    cells: Step,
    weights: usize,
    quads: Divisor,
    parts: u32,
    batch: u32,
    steps: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Step {
    tape: [Strided<3>; 3],
    bias: Strided<3>,
    scale: Strided<3>,
    /// Those of the step's output, of the output that goes on to the next step, and of the state.
    gradients: [Strided<3>; 3],
    units: Divisor,
    first_columns: [u32; 4],
    count: u32,
    step: u32,
}

impl Step {
    /// The first step, with only the tape, and the numbers of steps, examples and units. `None` if they do not fit.
    fn first(steps: &LstmSteps) -> Option<(Step, [usize; 3])> {
        let LstmSteps { order: Gates { input, forget, candidate, output }, recurrent_weights, sums, hidden, states } =
            *steps;
        let (&[time, batch, columns], order) = (sums.shape().try_into().ok()?, [input, forget, candidate, output]);
        let units = columns / 4;
        let fits = are_usable(sums.dtype(), [recurrent_weights, sums, hidden, states])
            && columns == 4 * units
            && recurrent_weights.shape() == [units, columns]
            && order.iter().all(|&quarter| quarter < 4);
        let history = |view| operand(view, sums, &[time + 1, batch, units]);
        let step = Step {
            tape: [operand(sums, sums, sums.shape())?, history(hidden)?, history(states)?],
            bias: Strided::ABSENT,
            scale: Strided::ABSENT,
            gradients: [Strided::ABSENT; 3],
            units: Divisor::new(units),
            first_columns: order.map(|quarter| (quarter % 4 * units) as u32),
            count: (batch * units) as u32,
            step: 0,
        };
        fits.then_some((step, [time, batch, units]))
    }

    fn grid(&self) -> Grid {
        Grid::covering(self.count as usize, THREADS)
    }

    /// Queues all the steps as one launch if that is faster, and else returns `false`.
    ///
    /// # Safety
    /// The operands have the shapes that `kernels` index over so many steps, and `weights` are what they multiply by.
    unsafe fn run_sequence(self, cuda: &Cuda, kernels: &Twins<Sequence>, weights: &View, steps: usize) -> Result<bool> {
        let (dtype, units) = (weights.dtype(), self.units.value);
        let batch = self.count as usize / units;
        let blocks = batch.div_ceil(EXAMPLES_BYTES / dtype.size());
        let crowding = (CACHE_SHARE * blocks).div_ceil(cuda.multiprocessors);
        if units > MOST_UNITS || crowding * weights.len() * dtype.size() > MOST_WEIGHT_BYTES {
            return Ok(false);
        }
        let (inputs, outputs) = (weights.shape()[0], weights.shape()[1]);
        let quads = outputs.div_ceil(4);
        let dense = cuda.scratch(dtype, &[inputs, 4 * quads])?;
        copy(cuda, weights, &dense.with_layout(dense.slice(1, 0, outputs, 1)?)?)?;
        let parameters = Sequence {
            cells: self,
            weights: dense.address()?,
            quads: Divisor::new(quads),
            parts: (SEQUENCE_THREADS / quads).min(MOST_PARTS) as u32,
            batch: batch as u32,
            steps: steps as u32,
        };
        // SAFETY: the caller vouches for the operands, and the units are within the kernels' shared memory.
        unsafe { cuda.launch(kernels.of(dtype), Grid::new(blocks, SEQUENCE_THREADS), &parameters) }.map(|()| true)
    }
}

/// A view of exactly `shape`, which has the last of the kernels' axes, if it is as usable as `sums`.
fn operand(view: &View, sums: &View, shape: &[usize]) -> Option<Strided<3>> {
    let fits = view.shape() == shape && are_usable(sums.dtype(), [view]) && !view.is_broadcast();
    fits.then(|| Strided::new(view, |axis| view.broadcast_stride(&[1; 3], axis)))
}

fn at_step(sequence: &View, step: usize) -> Result<View> {
    sequence.with_layout(sequence.select(0, step)?)
}

pub(super) fn forward(cuda: &Cuda, steps: &LstmSteps, bias: Option<&View>, scale: Option<&View>) -> Result<bool> {
    let scale = scale.map(|scale| scale.with_layout(scale.insert_axis(scale.rank())?)).transpose()?;
    let prepared = Step::first(steps).and_then(|(mut parameters, [time, batch, units])| {
        if let Some(bias) = bias {
            parameters.bias = operand(bias, steps.sums, &[4 * units])?;
        }
        if let Some(scale) = &scale {
            parameters.scale = operand(scale, steps.sums, &[time, batch, 1])?;
        }
        Some((parameters, time))
    });
    let Some((mut parameters, time)) = prepared else { return Ok(false) };
    // SAFETY: every operand has been found to have the shape that the kernel indexes.
    if unsafe { parameters.run_sequence(cuda, &SEQUENCE, steps.recurrent_weights, time)? } {
        return Ok(true);
    }
    for step in 0..time {
        gemm(cuda, 1.0, &at_step(steps.hidden, step)?, steps.recurrent_weights, 1.0, &at_step(steps.sums, step)?)?;
        parameters.step = step as u32;
        // SAFETY: every operand has been found to have the shape that the kernel indexes.
        unsafe { cuda.launch(FORWARD.of(steps.sums.dtype()), parameters.grid(), &parameters)? };
    }
    Ok(true)
}

pub(super) fn backward(cuda: &Cuda, steps: &LstmSteps, dy: &View, dhidden: &View, dstate: &View) -> Result<bool> {
    let prepared = Step::first(steps).and_then(|(mut parameters, shape)| {
        let carried = |view| operand(view, steps.sums, &shape[1..]);
        parameters.gradients = [operand(dy, steps.sums, &shape)?, carried(dhidden)?, carried(dstate)?];
        Some((parameters, shape[0]))
    });
    let Some((mut parameters, time)) = prepared else { return Ok(false) };
    let transposed = steps.recurrent_weights.with_layout(steps.recurrent_weights.permute(&[1, 0])?)?;
    // SAFETY: every operand has been found to have the shape that the kernel indexes.
    if unsafe { parameters.run_sequence(cuda, &SEQUENCE_BACKWARD, &transposed, time)? } {
        return Ok(true);
    }
    for step in (0..time).rev() {
        parameters.step = step as u32;
        // SAFETY: every operand has been found to have the shape that the kernel indexes.
        unsafe { cuda.launch(BACKWARD.of(steps.sums.dtype()), parameters.grid(), &parameters)? };
        gemm(cuda, 1.0, &at_step(steps.sums, step)?, &transposed, 0.0, dhidden)?;
    }
    Ok(true)
}
