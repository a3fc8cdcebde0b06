//! The steps of an LSTM, with the recurrent weights packed once.
//!
//! Examples do not depend on each other, so each thread takes some of them through all the steps without waiting. A
//! batch that is too small for that shares out each step's product instead.

use std::ops::Range;
use std::slice::{from_raw_parts, from_raw_parts_mut};

use nd4j_core::fast::{Gates, LstmSteps};
use nd4j_core::{Result, View};

use super::{apart, is_packed};
use crate::gemm::kernel::Addend;
use crate::gemm::{Matrix, Packed, TASK_CYCLES};
use crate::math::{Real, sigmoid, tanh};
use crate::pool::{self, Shared};
use crate::simd::vectorised;
use crate::vector::Lanes;

/// With fewer rows than this in all steps together, packing the weights costs more than it saves.
const LEAST_ROWS: usize = 8;

/// With fewer examples than this, a thread's products wait for the weights to arrive from memory.
const LEAST_EXAMPLES: usize = 4;

/// Multiply-adds in a cycle, roughly.
const THROUGHPUT: usize = 16;

/// Checked operands.
struct Steps<T> {
    order: Gates<usize>,
    steps: usize,
    batch: usize,
    units: usize,
    weights: Matrix<T>,
    sums: Shared<T>,
    hidden: Shared<T>,
    states: Shared<T>,
}

impl<T: Real + Lanes> Steps<T> {
    /// The operands, if they are dense and agree, and if they, `outputs` and `inputs` do not overlap.
    fn of(views: &LstmSteps, outputs: &[&View], inputs: &[&View]) -> Result<Option<Steps<T>>> {
        let &LstmSteps { order, recurrent_weights: weights, sums, hidden, states } = views;
        let (&[steps, batch, columns], &[units, _]) = (sums.shape(), weights.shape()) else { return Ok(None) };
        let mut quarters = [order.input, order.forget, order.candidate, order.output];
        quarters.sort_unstable();
        let fits = quarters == [0, 1, 2, 3]
            && (columns, weights.shape()[1], weights.dtype()) == (4 * units, 4 * units, sums.dtype())
            && is_packed(sums, sums.dtype(), sums.len())
            && [hidden, states].iter().all(|part| is_packed(part, sums.dtype(), (steps + 1) * batch * units))
            && apart(&[&[sums, hidden, states], outputs].concat(), inputs);
        if !fits || units == 0 || steps * batch < LEAST_ROWS {
            return Ok(None);
        }
        let strides = [weights.strides()[0], weights.strides()[1]];
        let weights = Matrix::new(weights.address()? as *const T, [units, columns], strides);
        let (sums, hidden, states) =
            (Shared::at(sums.address()?), Shared::at(hidden.address()?), Shared::at(states.address()?));
        Ok(Some(Steps { order, steps, batch, units, weights, sums, hidden, states }))
    }

    /// Runs `task` on parts of the batch, and tells it whether it has the threads to itself.
    fn for_each_part(&self, task: impl Fn(Range<usize>, bool) + Sync) {
        let worth = self.steps * self.batch * 4 * self.units * self.units / THROUGHPUT / TASK_CYCLES;
        let size = self.batch.div_ceil((self.batch / LEAST_EXAMPLES).min(worth).clamp(1, pool::threads()));
        pool::for_each_task(self.batch.div_ceil(size), |part| {
            task(part * size..self.batch.min((part + 1) * size), size == self.batch);
        });
    }

    /// The rows of some examples at one step of an array that has `columns` for each.
    fn rows(&self, array: Shared<T>, step: usize, examples: &Range<usize>, columns: usize) -> Matrix<T> {
        let first = array.offset(((step * self.batch + examples.start) * columns) as isize);
        Matrix::row_major(first, examples.len(), columns)
    }

    /// One example's part at one step of an array that has a value for each unit.
    #[inline(always)]
    fn row(&self, array: Shared<T>, step: usize, example: usize) -> *mut T {
        array.offset(((step * self.batch + example) * self.units) as isize)
    }

    /// One example's sums at one step.
    ///
    /// # Safety
    /// They exist, and nothing else refers to them.
    #[inline(always)]
    unsafe fn sums<'a>(&self, step: usize, example: usize) -> &'a mut [T] {
        // SAFETY: the caller makes the same promise.
        unsafe { from_raw_parts_mut(self.row(self.sums, 4 * step, 4 * example), 4 * self.units) }
    }

    #[inline(always)]
    fn gates<'a>(&self, sums: &'a mut [T]) -> Gates<&'a mut [T]> {
        let Gates { input, forget, candidate, output } = self.order;
        let quarter = |position: usize| position * self.units..(position + 1) * self.units;
        let quarters = sums.get_disjoint_mut([quarter(input), quarter(forget), quarter(candidate), quarter(output)]);
        let [input, forget, candidate, output] = quarters.expect("the order was checked");
        Gates { input, forget, candidate, output }
    }
}

/// Stores `left × weights` in `output`, or adds it if `accumulate`, on all threads if `shared`.
///
/// # Safety
/// As for [`Packed::product`].
unsafe fn multiply<T: Lanes>(
    left: &Matrix<T>,
    weights: &Packed<T>,
    accumulate: bool,
    output: &Matrix<T>,
    shared: bool,
) {
    let (width, panels) = (weights.width(), output.columns.div_ceil(weights.width()));
    let grain = if shared { TASK_CYCLES * THROUGHPUT / (left.rows.max(2) * left.columns * width) } else { panels };
    pool::for_each_range(panels, grain, |panels| {
        let addend = if accumulate { Addend::Output(T::ONE) } else { Addend::Nothing };
        // SAFETY: the caller vouches for the matrices, and each task writes its own columns.
        unsafe { weights.product(left, panels.start * width..output.columns.min(panels.end * width), addend, output) };
    });
}

pub(super) fn forward<T: Real + Lanes>(views: &LstmSteps, bias: Option<&View>, scale: Option<&View>) -> Result<bool> {
    let given: Vec<&View> = bias.into_iter().chain(scale).collect();
    let Some(run) = Steps::<T>::of(views, &[], &given)? else { return Ok(false) };
    let (dtype, units) = (views.sums.dtype(), run.units);
    let fits = |view: Option<&View>, length| view.is_none_or(|view| is_packed(view, dtype, length));
    if !fits(bias, 4 * units) || !fits(scale, run.steps * run.batch) {
        return Ok(false);
    }
    let address = |view: Option<&View>| view.map(|view| view.address().map(Shared::<T>::at)).transpose();
    let (bias, scale) = (address(bias)?, address(scale)?);
    // SAFETY: the weights are a view's elements.
    let weights = unsafe { Packed::new(&run.weights)? };
    run.for_each_part(|examples, alone| {
        for step in 0..run.steps {
            let (previous, sums) =
                (run.rows(run.hidden, step, &examples, units), run.rows(run.sums, step, &examples, 4 * units));
            // SAFETY: the arrays have these rows and lie apart, and only this task touches these examples' rows.
            unsafe {
                multiply(&previous, &weights, true, &sums, alone);
                vectorised(
                    #[inline(always)]
                    || {
                        for example in examples.clone() {
                            let sums = run.sums(step, example);
                            if let Some(bias) = bias {
                                add(sums, from_raw_parts(bias.offset(0), 4 * units));
                            }
                            advance(
                                run.gates(sums),
                                from_raw_parts(run.row(run.states, step, example), units),
                                scale.map_or(T::ONE, |scale| *scale.offset((step * run.batch + example) as isize)),
                                from_raw_parts_mut(run.row(run.hidden, step + 1, example), units),
                                from_raw_parts_mut(run.row(run.states, step + 1, example), units),
                            );
                        }
                    },
                );
            }
        }
    });
    Ok(true)
}

pub(super) fn backward<T: Real + Lanes>(views: &LstmSteps, dy: &View, dhidden: &View, dstate: &View) -> Result<bool> {
    let Some(run) = Steps::<T>::of(views, &[dhidden, dstate], &[dy])? else { return Ok(false) };
    let (dtype, units) = (views.sums.dtype(), run.units);
    let fits = |view: &View, steps: usize| is_packed(view, dtype, steps * run.batch * units);
    if !(fits(dy, run.steps) && fits(dhidden, 1) && fits(dstate, 1)) {
        return Ok(false);
    }
    let (dy, dhidden, dstate) =
        (Shared::at(dy.address()?), Shared::at(dhidden.address()?), Shared::at(dstate.address()?));
    // SAFETY: the weights are a view's elements.
    let weights = unsafe { Packed::new(&run.weights.transposed())? };
    run.for_each_part(|examples, alone| {
        for step in (0..run.steps).rev() {
            let (dsums, dprevious) =
                (run.rows(run.sums, step, &examples, 4 * units), run.rows(dhidden, 0, &examples, units));
            // SAFETY: the arrays have these rows and lie apart, and only this task touches these examples' rows.
            unsafe {
                vectorised(
                    #[inline(always)]
                    || {
                        for example in examples.clone() {
                            let dhidden = from_raw_parts_mut(run.row(dhidden, 0, example), units);
                            add(dhidden, from_raw_parts(run.row(dy, step, example), units));
                            let Gates { input, forget, candidate, output } = run.gates(run.sums(step, example));
                            let previous = from_raw_parts(run.row(run.states, step, example), units);
                            let kept = from_raw_parts(run.row(run.states, step + 1, example), units);
                            let dstate = from_raw_parts_mut(run.row(dstate, 0, example), units);
                            retreat(input, forget, candidate, output, [previous, kept, dhidden], dstate);
                        }
                    },
                );
                multiply(&dsums, &weights, false, &dprevious, alone);
            }
        }
    });
    Ok(true)
}

#[inline(always)]
fn add<T: Real>(sums: &mut [T], terms: &[T]) {
    for (sum, &term) in sums.iter_mut().zip(terms) {
        *sum = *sum + term;
    }
}

/// One example's step.
#[inline(always)]
fn advance<T: Real>(sums: Gates<&mut [T]>, previous: &[T], scale: T, hidden: &mut [T], states: &mut [T]) {
    let units = previous.len();
    let (input, forget, candidate) = (&sums.input[..units], &sums.forget[..units], &sums.candidate[..units]);
    for (unit, state) in states[..units].iter_mut().enumerate() {
        *state = sigmoid(forget[unit]).mul_add(previous[unit], sigmoid(input[unit]) * tanh(candidate[unit]));
    }
    for ((hidden, state), &mut output) in hidden.iter_mut().zip(states).zip(sums.output) {
        (*hidden, *state) = (sigmoid(output) * tanh(*state) * scale, *state * scale);
    }
}

/// Replaces one example's sums by their gradients, and takes the gradient of its state one step back.
///
/// The gates are separate arguments so that the compiler knows that they lie apart.
#[inline(always)]
fn retreat<T: Real>(
    inputs: &mut [T],
    forgets: &mut [T],
    candidates: &mut [T],
    outputs: &mut [T],
    [previous, kept, dhidden]: [&[T]; 3],
    dstates: &mut [T],
) {
    let (units, one) = (dstates.len(), T::of(1.0));
    assert!(inputs.len() == units && forgets.len() == units && candidates.len() == units && outputs.len() == units);
    assert!(previous.len() == units && kept.len() == units && dhidden.len() == units);
    for unit in 0..units {
        let (input, forget, output) = (sigmoid(inputs[unit]), sigmoid(forgets[unit]), sigmoid(outputs[unit]));
        let candidate = tanh(candidates[unit]);
        let (squashed, kept) = (tanh(forget.mul_add(previous[unit], input * candidate)), tanh(kept[unit]));
        let dstate = (dhidden[unit] * output).mul_add(one - kept * kept, dstates[unit]);
        outputs[unit] = dhidden[unit] * squashed * (output * (one - output));
        inputs[unit] = dstate * candidate * (input * (one - input));
        forgets[unit] = dstate * previous[unit] * (forget * (one - forget));
        candidates[unit] = dstate * input * (one - candidate * candidate);
        dstates[unit] = dstate * forget;
    }
}
