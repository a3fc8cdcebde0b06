//! Plain recurrent networks: `output = tanh(x · wx + previous · wh + both halves of bias)`.
//!
//! Beyond an example's length its outputs are zero, and its last output is the last one within it. A backward run
//! starts at the end of that length. The static ops are time first, and the dynamic ones only if `time_first`.

use nd4j_tensor::gemm;

use super::{active_steps, part, project, shaped_input};
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("static_rnn", "x, wx, wh, bias, hidden?, lengths? -> outputs, last", |call| one_way(call, true)),
    op("dynamic_rnn", "x, wx, wh, bias, hidden?, lengths?; i: time_first? -> outputs, last", |call| {
        one_way(call, is_time_first(call))
    }),
    op(
        "static_bidirectional_rnn",
        "x, wx, wh, bias, back_wx, back_wh, back_bias, hidden?, back_hidden?, lengths? -> outputs, last, back_last",
        static_two_way,
    ),
    op(
        "dynamic_bidirectional_rnn",
        "x, wx, wh, bias, back_wx, back_wh, back_bias, hidden?, back_hidden?, lengths?; i: time_first? \
         -> outputs, back_outputs, last, back_last",
        dynamic_two_way,
    ),
];

/// The input sequence.
struct Sequence<'a> {
    x: &'a Tensor,
    time_first: bool,
    lengths: Option<&'a Tensor>,
}

/// One direction's weights and initial output.
struct Direction<'a> {
    wx: &'a Tensor,
    wh: &'a Tensor,
    bias: &'a Tensor,
    hidden: Option<&'a Tensor>,
    units: usize,
    backwards: bool,
}

impl<'a> Sequence<'a> {
    fn read(call: &Call<'a>, time_first: bool, lengths: Option<usize>) -> Result<Sequence<'a>> {
        let mut sequence = Sequence { x: call.numeric_input(0, "x")?, time_first, lengths: None };
        sequence.x.dims::<3>("x")?;
        sequence.lengths =
            lengths.map(|position| shaped_input(call, position, "lengths", &[sequence.batch()])).transpose()?;
        Ok(sequence)
    }

    fn batch(&self) -> usize {
        self.x.shape()[usize::from(self.time_first)]
    }

    /// Reads the weights from input `first` on, and the initial output from input `hidden`.
    fn direction(&self, call: &Call<'a>, first: usize, hidden: Option<usize>) -> Result<Direction<'a>> {
        let [_, units] = call.input(first, "wx")?.dims("wx")?;
        Ok(Direction {
            wx: shaped_input(call, first, "wx", &[self.x.shape()[2], units])?,
            wh: call.float_input(first + 1, "wh")?.expect_shape("wh", &[units, units])?,
            bias: shaped_input(call, first + 2, "bias", &[2 * units])?,
            hidden: hidden
                .map(|position| shaped_input(call, position, "hidden", &[self.batch(), units]))
                .transpose()?,
            units,
            backwards: false,
        })
    }

    /// The type of the results: that of `x`, unless it holds integers.
    fn spec(&self, direction: &Direction, shape: &[usize]) -> Spec {
        let model = if self.x.dtype().is_float() { self.x } else { direction.wh };
        Spec::new(model.dtype(), shape).ordered_like(self.x)
    }

    fn outputs_spec(&self, direction: &Direction, units: usize) -> Spec {
        self.spec(direction, &[self.x.shape()[0], self.x.shape()[1], units])
    }

    fn last_spec(&self, direction: &Direction) -> Spec {
        self.spec(direction, &[self.batch(), direction.units])
    }

    fn run(&self, direction: &Direction, outputs: &Tensor, last: &Tensor) -> Result {
        let time_first =
            |sequence: &Tensor| if self.time_first { Ok(sequence.clone()) } else { sequence.swap_axes(0, 1) };
        let sums = project(&time_first(self.x)?, direction.wx, outputs.dtype().widened())?;
        let biases = [part(direction.bias, 0, 2)?, part(direction.bias, 1, 2)?];
        sums.compute([&sums, &biases[0], &biases[1]], |[sum, first, second]| sum + first + second)?;
        let (outputs, wh, steps) = (time_first(outputs)?, direction.wh.cast(sums.dtype())?, sums.shape()[0]);
        let active = match self.lengths {
            Some(lengths) => active_steps(lengths, steps)?,
            None => Tensor::full(sums.device(), DType::Bool, &[steps, 1], 1.0)?,
        };
        let hidden = sums.zeros(last.shape())?;
        direction.hidden.map_or(Ok(()), |initial| hidden.assign(initial))?;
        for count in 0..steps {
            let step = if direction.backwards { steps - 1 - count } else { count };
            let (sum, active) = (sums.select(0, step)?, active.select(0, step)?.insert_axis(1)?);
            gemm(1.0, &hidden, &wh, 1.0, &sum)?;
            map_into([&outputs.select(0, step)?, &hidden], [&sum, &hidden, &active], |[sum, previous, active]| {
                let output = sum.tanh();
                [active.select(output, 0.0), active.select(output, previous)]
            })?;
        }
        last.assign(&hidden)
    }
}

fn is_time_first(call: &Call) -> bool {
    call.int_or(0, 0) != 0
}

/// A lone optional input is the initial output if it is a matrix, else the lengths.
fn one_way(call: &Call, time_first: bool) -> Result<Planned> {
    let (hidden, lengths) = match call.inputs.get(4..).unwrap_or_default() {
        [] => (None, None),
        [only] if only.rank() == 2 => (Some(4), None),
        [_] => (None, Some(4)),
        _ => (Some(4), Some(5)),
    };
    let sequence = Sequence::read(call, time_first, lengths)?;
    let direction = sequence.direction(call, 1, hidden)?;
    let specs = [sequence.outputs_spec(&direction, direction.units), sequence.last_spec(&direction)];
    call.plan_many(&specs, |outputs| sequence.run(&direction, &outputs[0], &outputs[1]))
}

/// The initial outputs are given both or not at all.
fn read_two_way<'a>(call: &Call<'a>, time_first: bool) -> Result<(Sequence<'a>, [Direction<'a>; 2])> {
    let count = call.inputs.len();
    let sequence = Sequence::read(call, time_first, matches!(count, 8 | 10).then(|| count - 1))?;
    let hidden = |position| (count > 8).then_some(position);
    let forward = sequence.direction(call, 1, hidden(7))?;
    let backward = Direction { backwards: true, ..sequence.direction(call, 4, hidden(8))? };
    Ok((sequence, [forward, backward]))
}

/// The two directions' outputs lie side by side.
fn static_two_way(call: &Call) -> Result<Planned> {
    let (sequence, [forward, backward]) = read_two_way(call, true)?;
    let joined = sequence.outputs_spec(&forward, forward.units + backward.units);
    call.plan_many(&[joined, sequence.last_spec(&forward), sequence.last_spec(&backward)], |outputs| {
        sequence.run(&forward, &outputs[0].narrow(2, 0, forward.units)?, &outputs[1])?;
        sequence.run(&backward, &outputs[0].narrow(2, forward.units, backward.units)?, &outputs[2])
    })
}

fn dynamic_two_way(call: &Call) -> Result<Planned> {
    let (sequence, [forward, backward]) = read_two_way(call, is_time_first(call))?;
    let specs = [
        sequence.outputs_spec(&forward, forward.units),
        sequence.outputs_spec(&backward, backward.units),
        sequence.last_spec(&forward),
        sequence.last_spec(&backward),
    ];
    call.plan_many(&specs, |outputs| {
        sequence.run(&forward, &outputs[0], &outputs[2])?;
        sequence.run(&backward, &outputs[1], &outputs[3])
    })
}
