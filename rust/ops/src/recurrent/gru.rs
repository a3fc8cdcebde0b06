//! Gated recurrent units: `next = update · hidden + (1 − update) · candidate`.
//!
//! The weights' columns are the reset gate, the update gate and the candidate. In `gruCell` the reset gate scales the
//! previous output before its product with the weights, and in `gru` after it.

use nd4j_tensor::activation::times_one_minus;
use nd4j_tensor::network::{GruCell, step_rows};
use nd4j_tensor::{followed_by, gemm};

use super::{part, project, shaped_input};
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("gru", "x, hidden, wx, wh, bias -> outputs", gru),
    op("gru_bp", "x, hidden, wx, wh, bias, doutputs -> dx, dhidden, dwx, dwh, dbias", gru_bp),
    op("gruCell", "x, hidden, w_gates, w_candidate, b_gates, b_candidate -> reset, update, candidate, next", cell),
    op(
        "gruCell_bp",
        "x, hidden, w_gates, w_candidate, b_gates, b_candidate, dreset, dupdate, dcandidate, dnext \
         -> dx, dhidden, dw_gates, dw_candidate, db_gates, db_candidate",
        cell_bp,
    ),
];

fn blend<'a>(update: Expr<'a>, hidden: Expr<'a>, candidate: Expr<'a>) -> Expr<'a> {
    update.mul_add(hidden - candidate, candidate)
}

/// The arguments of `gru`. `x` is `[time, batch, features]`.
struct Sequence<'a> {
    x: &'a Tensor,
    hidden: &'a Tensor,
    wx: &'a Tensor,
    wh: &'a Tensor,
    bias: &'a Tensor,
    output_shape: [usize; 3],
}

/// A finished run. The sums are `[time, batch, 3 · units]`.
struct Tape {
    /// The inputs' share, with the bias.
    direct: Tensor,
    /// The previous outputs' share.
    recurrent: Tensor,
    /// The initial output, then each step's.
    hidden: Tensor,
}

impl Tape {
    /// A step's direct and recurrent sums, gate by gate.
    fn sums(&self, step: usize) -> Result<[Tensor; 6]> {
        let (direct, recurrent) = (self.direct.select(0, step)?, self.recurrent.select(0, step)?);
        let (direct, recurrent) = (|gate| part(&direct, gate, 3), |gate| part(&recurrent, gate, 3));
        Ok([direct(0)?, direct(1)?, direct(2)?, recurrent(0)?, recurrent(1)?, recurrent(2)?])
    }
}

impl<'a> Sequence<'a> {
    fn read(call: &Call<'a>) -> Result<Sequence<'a>> {
        let x = call.numeric_input(0, "x")?;
        let ([steps, batch, features], [_, units]) = (x.dims("x")?, call.float_input(1, "hidden")?.dims("hidden")?);
        Ok(Sequence {
            x,
            hidden: shaped_input(call, 1, "hidden", &[batch, units])?,
            wx: shaped_input(call, 2, "wx", &[features, 3 * units])?,
            wh: shaped_input(call, 3, "wh", &[units, 3 * units])?,
            bias: shaped_input(call, 4, "bias", &[3 * units])?,
            output_shape: [steps, batch, units],
        })
    }

    fn run(&self) -> Result<Tape> {
        let [steps, batch, units] = self.output_shape;
        let direct = project(self.x, self.wx, self.hidden.dtype().widened())?;
        direct.compute([&direct, self.bias], |[sum, bias]| sum + bias)?;
        let (recurrent, hidden) = (direct.scratch(direct.shape())?, direct.scratch(&[steps + 1, batch, units])?);
        let (wh, tape) = (self.wh.cast(direct.dtype())?, Tape { direct, recurrent, hidden });
        tape.hidden.select(0, 0)?.assign(self.hidden)?;
        for step in 0..steps {
            let previous = tape.hidden.select(0, step)?;
            gemm(1.0, &previous, &wh, 0.0, &tape.recurrent.select(0, step)?)?;
            let sums = tape.sums(step)?;
            let inputs = followed_by::<7>(&sums, &[&previous]);
            let next = tape.hidden.select(0, step + 1)?;
            next.compute(inputs, |[sums @ .., previous]| GruCell::new(sums).output(previous))?;
        }
        Ok(tape)
    }
}

fn gru(call: &Call) -> Result<Planned> {
    let layer = Sequence::read(call)?;
    call.plan(Spec::new(layer.hidden.dtype(), &layer.output_shape).ordered_like(layer.hidden), |outputs| {
        outputs.assign(&layer.run()?.hidden.narrow(0, 1, layer.output_shape[0])?)
    })
}

fn gru_bp(call: &Call) -> Result<Planned> {
    let layer = Sequence::read(call)?;
    let dy = call.float_input(5, "doutputs")?.expect_shape("doutputs", &layer.output_shape)?;
    let specs: Vec<Spec> = call.inputs[..5].iter().map(|input| Spec::like(input).with_dtype(dy.dtype())).collect();
    call.plan_many(&specs, |outputs| {
        // Each step's sums are replaced by their gradients.
        let tape = layer.run()?;
        let [steps, batch, units] = layer.output_shape;
        let (carried, wh) = (tape.direct.zeros(&[batch, units])?, layer.wh.cast(tape.direct.dtype())?);
        for step in (0..steps).rev() {
            let sums = tape.sums(step)?;
            let (previous, dy) = (tape.hidden.select(0, step)?, dy.select(0, step)?);
            let inputs = followed_by::<9>(&sums, &[&carried, &previous, &dy]);
            map_into(followed_by(&sums, &[&carried]), inputs, |[sums @ .., carried, previous, dy]| {
                GruCell::new(sums).backward(previous, carried + dy)
            })?;
            gemm(1.0, &tape.recurrent.select(0, step)?, &wh.transpose()?, 1.0, &carried)?;
        }
        let ddirect = step_rows(&tape.direct)?;
        outputs[0].assign(&project(&tape.direct, &layer.wx.transpose()?, ddirect.dtype())?)?;
        outputs[1].assign(&carried)?;
        gemm(1.0, &step_rows(layer.x)?.transpose()?, &ddirect, 0.0, &outputs[2])?;
        let previous = step_rows(&tape.hidden.narrow(0, 0, steps)?)?;
        gemm(1.0, &previous.transpose()?, &step_rows(&tape.recurrent)?, 0.0, &outputs[3])?;
        ddirect.reduce_into(Reduction::Sum, &outputs[4])
    })
}

/// The arguments of `gruCell`. The weights have the rows for `x` above those for `hidden`.
struct Cell<'a> {
    x: &'a Tensor,
    hidden: &'a Tensor,
    weights: [&'a Tensor; 2],
    biases: [&'a Tensor; 2],
}

/// What a cell computes on the way to its output.
struct CellValues {
    /// The reset and the update gate, side by side.
    gates: Tensor,
    reset_hidden: Tensor,
    candidate: Tensor,
}

impl<'a> Cell<'a> {
    fn read(call: &Call<'a>) -> Result<Cell<'a>> {
        let x = call.float_input(0, "x")?;
        let ([batch, features], [_, units]) = (x.dims("x")?, call.float_input(1, "hidden")?.dims("hidden")?);
        Ok(Cell {
            x,
            hidden: shaped_input(call, 1, "hidden", &[batch, units])?,
            weights: [
                shaped_input(call, 2, "w_gates", &[features + units, 2 * units])?,
                shaped_input(call, 3, "w_candidate", &[features + units, units])?,
            ],
            biases: [shaped_input(call, 4, "b_gates", &[2 * units])?, shaped_input(call, 5, "b_candidate", &[units])?],
        })
    }

    /// The rows of `weights` for `x`, and those for `hidden`.
    fn split(&self, weights: &Tensor) -> Result<[Tensor; 2]> {
        let features = self.x.shape()[1];
        Ok([weights.narrow(0, 0, features)?, weights.narrow(0, features, self.hidden.shape()[1])?])
    }

    /// The weighted sums for the gates (0) or for the candidate (1).
    fn sums(&self, which: usize, hidden: &Tensor) -> Result<Tensor> {
        let shape = [self.x.shape()[0], self.biases[which].len()];
        let sums = Tensor::uninitialised(self.x.device(), self.x.dtype().widened(), &shape)?;
        sums.assign(self.biases[which])?;
        for (input, weights) in [self.x, hidden].into_iter().zip(self.split(self.weights[which])?) {
            gemm(1.0, input, &weights, 1.0, &sums)?;
        }
        Ok(sums)
    }

    fn values(&self) -> Result<CellValues> {
        let gates = map([&self.sums(0, self.hidden)?], |[sum]| sum.sigmoid())?;
        let reset_hidden = map([&part(&gates, 0, 2)?, self.hidden], |[reset, hidden]| reset * hidden)?;
        let candidate = map([&self.sums(1, &reset_hidden)?], |[sum]| sum.tanh())?;
        Ok(CellValues { gates, reset_hidden, candidate })
    }
}

fn cell(call: &Call) -> Result<Planned> {
    let cell = Cell::read(call)?;
    call.plan_many(&vec![Spec::like(cell.hidden).with_dtype(cell.x.dtype()); 4], |outputs| {
        let CellValues { gates, candidate, .. } = cell.values()?;
        map_into(
            std::array::from_fn(|output| &outputs[output]),
            [&part(&gates, 0, 2)?, &part(&gates, 1, 2)?, &candidate, cell.hidden],
            |[reset, update, candidate, hidden]| [reset, update, candidate, blend(update, hidden, candidate)],
        )
    })
}

/// `dreset`, `dupdate` and `dcandidate` are total derivatives: they already hold what reaches them through later values.
fn cell_bp(call: &Call) -> Result<Planned> {
    let cell = Cell::read(call)?;
    let gradient = |position, name| shaped_input(call, position, name, cell.hidden.shape());
    let (dreset, dupdate) = (gradient(6, "dreset")?, gradient(7, "dupdate")?);
    let (dcandidate, dnext) = (gradient(8, "dcandidate")?, gradient(9, "dnext")?);
    let specs: Vec<Spec> = call.inputs[..6].iter().map(Spec::like).collect();
    call.plan_many(&specs, |outputs| {
        let CellValues { gates, reset_hidden, candidate } = cell.values()?;
        let (reset, update) = (part(&gates, 0, 2)?, part(&gates, 1, 2)?);
        let dsums = [gates.scratch(gates.shape())?, candidate.scratch(candidate.shape())?];
        map_into(
            [&part(&dsums[0], 0, 2)?, &part(&dsums[0], 1, 2)?, &dsums[1]],
            [&reset, &update, &candidate, dreset, dupdate, dcandidate],
            |[reset, update, candidate, dreset, dupdate, dcandidate]| {
                [
                    dreset * times_one_minus(reset),
                    dupdate * times_one_minus(update),
                    dcandidate * (1.0 - candidate.square()),
                ]
            },
        )?;
        let dx = gates.zeros(cell.x.shape())?;
        let mut dhidden = Vec::new();
        for (which, hidden) in [cell.hidden, &reset_hidden].into_iter().enumerate() {
            let ([wx, wh], [dwx, dwh]) = (cell.split(cell.weights[which])?, cell.split(&outputs[2 + which])?);
            gemm(1.0, &dsums[which], &wx.transpose()?, 1.0, &dx)?;
            dhidden.push(dsums[which].matmul(&wh.transpose()?)?);
            gemm(1.0, &cell.x.transpose()?, &dsums[which], 0.0, &dwx)?;
            gemm(1.0, &hidden.transpose()?, &dsums[which], 0.0, &dwh)?;
            dsums[which].reduce_into(Reduction::Sum, &outputs[4 + which])?;
        }
        outputs[0].assign(&dx)?;
        outputs[1].compute(
            [dnext, &update, &reset, &dhidden[0], &dhidden[1]],
            |[dnext, update, reset, by_gates, by_candidate]| dnext * update + by_gates + by_candidate * reset,
        )
    })
}
