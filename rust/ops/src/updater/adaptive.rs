//! Updaters that scale each parameter's step by the past sizes of its gradient.

use nd4j_core::fast;

use super::step::{decayed, plan_fused_step, plan_step, settings};
use crate::prelude::*;

/// The signature of an updater of Adam's kind, with these states.
macro_rules! adam_signature {
    ($states:literal) => {
        concat!(
            "gradient, ",
            $states,
            ", rate?, beta1?, beta2?, epsilon?; i: iteration?; t: rate?, beta1?, beta2?, epsilon? -> update, ",
            $states
        )
    };
}

pub(super) const OPS: &[Op] = &[
    op("ada_grad_updater", "gradient, squares, rate?, epsilon?; t: rate?, epsilon? -> update, squares", ada_grad),
    op(
        "rms_prop_updater",
        "gradient, squares, rate?, decay?, epsilon?; t: rate?, decay?, epsilon? -> update, squares",
        rms_prop,
    ),
    op(
        "ada_delta_updater",
        "gradient, squares, update_squares, rho?, epsilon?; t: rho?, epsilon? -> update, squares, update_squares",
        ada_delta,
    ),
    op("adam_updater", adam_signature!("squares, mean"), adam),
    op("nadam_updater", adam_signature!("squares, mean"), nadam),
    op("ada_max_updater", adam_signature!("magnitude, mean"), ada_max),
    op("adabelief_updater", adam_signature!("variance, mean"), ada_belief),
    op("ams_grad_updater", adam_signature!("squares, mean, greatest_squares"), ams_grad),
];

/// `rate · direction / (√squares + epsilon)`.
fn normalised<'a>(direction: Expr<'a>, squares: Expr<'a>, rate: f64, epsilon: f64) -> Expr<'a> {
    direction * rate / (squares.sqrt() + epsilon)
}

fn ada_grad(call: &Call) -> Result<Planned> {
    let [rate, epsilon] = settings(call, 2, ["rate", "epsilon"])?;
    plan_step(call, |[gradient, squares]| {
        let squares = gradient.mul_add(gradient, squares);
        [normalised(gradient, squares, rate, epsilon), squares]
    })
}

fn rms_prop(call: &Call) -> Result<Planned> {
    let [rate, decay, epsilon] = settings(call, 2, ["rate", "decay", "epsilon"])?;
    plan_step(call, |[gradient, squares]| {
        let squares = decayed(squares, decay, gradient.square());
        [normalised(gradient, squares, rate, epsilon), squares]
    })
}

fn ada_delta(call: &Call) -> Result<Planned> {
    let [rho, epsilon] = settings(call, 3, ["rho", "epsilon"])?;
    plan_step(call, |[gradient, squares, update_squares]| {
        let squares = decayed(squares, rho, gradient.square());
        let update = gradient * ((update_squares + epsilon) / (squares + epsilon)).sqrt();
        [update, squares, decayed(update_squares, rho, update.square())]
    })
}

/// The settings of Adam and its variants.
struct Adam {
    rate: f64,
    beta1: f64,
    beta2: f64,
    epsilon: f64,
    /// The number of steps, this one included.
    steps: f64,
}

impl Adam {
    fn read(call: &Call, arrays: usize) -> Result<Adam> {
        let [rate, beta1, beta2, epsilon] = settings(call, arrays, ["rate", "beta1", "beta2", "epsilon"])?;
        Ok(Adam { rate, beta1, beta2, epsilon, steps: call.int_or(0, 0) as f64 + 1.0 })
    }

    /// The rate, corrected for the mean's start at 0.
    fn mean_corrected_rate(&self) -> f64 {
        self.rate / (1.0 - self.beta1.powf(self.steps))
    }

    /// The rate, corrected for both averages' start at 0.
    fn corrected_rate(&self) -> f64 {
        self.usable(self.mean_corrected_rate() * (1.0 - self.beta2.powf(self.steps)).sqrt())
    }

    /// ND4J puts epsilon in place of a rate that is 0 or not finite.
    fn usable(&self, rate: f64) -> f64 {
        if rate.is_finite() && rate != 0.0 { rate } else { self.epsilon }
    }

    fn update<'a>(&self, mean: Expr<'a>, squares: Expr<'a>) -> Expr<'a> {
        normalised(mean, squares, self.corrected_rate(), self.epsilon)
    }
}

fn adam(call: &Call) -> Result<Planned> {
    let adam = Adam::read(call, 3)?;
    let step = fast::Adam { rate: adam.corrected_rate(), beta1: adam.beta1, beta2: adam.beta2, epsilon: adam.epsilon };
    plan_fused_step(
        call,
        |inputs, outputs| call.device.adam(step, inputs, outputs),
        |[gradient, squares, mean]| {
            let (mean, squares) =
                (decayed(mean, step.beta1, gradient), decayed(squares, step.beta2, gradient.square()));
            [normalised(mean, squares, step.rate, step.epsilon), squares, mean]
        },
    )
}

/// Adam with Nesterov's look ahead. As in ND4J, only the mean is corrected.
fn nadam(call: &Call) -> Result<Planned> {
    let adam = Adam::read(call, 3)?;
    plan_step(call, |[gradient, squares, mean]| {
        let (mean, squares) = (decayed(mean, adam.beta1, gradient), decayed(squares, adam.beta2, gradient.square()));
        let ahead = decayed(mean, adam.beta1, gradient);
        [normalised(ahead, squares, adam.mean_corrected_rate(), adam.epsilon), squares, mean]
    })
}

/// Adam with a decaying greatest magnitude in place of the squares.
fn ada_max(call: &Call) -> Result<Planned> {
    const LEAST_MAGNITUDE: f64 = 1e-32;
    let adam = Adam::read(call, 3)?;
    plan_step(call, |[gradient, magnitude, mean]| {
        let mean = decayed(mean, adam.beta1, gradient);
        let magnitude = (magnitude * adam.beta2).max(gradient.abs()) + LEAST_MAGNITUDE;
        [mean * adam.usable(adam.mean_corrected_rate()) / magnitude, magnitude, mean]
    })
}

/// Adam with the gradient's variance about its mean in place of the squares.
fn ada_belief(call: &Call) -> Result<Planned> {
    let adam = Adam::read(call, 3)?;
    plan_step(call, |[gradient, variance, mean]| {
        let mean = decayed(mean, adam.beta1, gradient);
        let variance = decayed(variance, adam.beta2, (gradient - mean).square()) + adam.epsilon;
        [adam.update(mean, variance), variance, mean]
    })
}

/// Adam with the greatest average of squares so far.
fn ams_grad(call: &Call) -> Result<Planned> {
    let adam = Adam::read(call, 4)?;
    plan_step(call, |[gradient, squares, mean, greatest]| {
        let (mean, squares) = (decayed(mean, adam.beta1, gradient), decayed(squares, adam.beta2, gradient.square()));
        let greatest = greatest.max(squares);
        [adam.update(mean, greatest), squares, mean, greatest]
    })
}
