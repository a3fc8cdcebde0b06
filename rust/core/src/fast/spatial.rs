//! Fused convolution and pooling.
//!
//! Images are `[batch, channels, spatial..]` and weights `[output channels, channels of a group, taps..]`, with any
//! strides: so a format such as NHWC is only a permuted view. The output's shape gives the number of positions.

use crate::{Layout, Result, View, WindowAxis, ensure};

/// How a convolution (strictly, a cross-correlation) slides its weights over an image. Padding reads as zero.
#[derive(Clone, Copy, Debug)]
pub struct Convolution<'a> {
    pub window: &'a [WindowAxis],
    /// Input and output channels are cut into this many runs, and each run of outputs sees only its run of inputs.
    pub groups: usize,
}

impl Convolution<'_> {
    /// Fails unless the operands, or their gradients, fit each other and the window.
    pub fn check(&self, input: &Layout, weights: &Layout, output: &Layout) -> Result {
        let (input, weights, output) = (input.shape(), weights.shape(), output.shape());
        let fits = [input, weights, output].iter().all(|shape| shape.len() == 2 + self.window.len())
            && self.groups > 0
            && output[..2] == [input[0], weights[0]]
            && weights[0].is_multiple_of(self.groups)
            && weights[1].checked_mul(self.groups) == Some(input[1])
            && self.window.iter().zip(&weights[2..]).all(|(axis, &taps)| axis.size == taps);
        ensure!(fits, "input {input:?}, weights {weights:?} and output {output:?} do not fit {self:?}");
        Ok(())
    }
}

/// What pooling makes of each window of each channel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pooling {
    /// The greatest element. NaN wins, and the first of equals takes the gradient.
    Max,
    /// The mean, in which padding is zero if it counts.
    Average { counts_padding: bool },
    /// The p-norm.
    Norm(f64),
}

impl Pooling {
    /// Fails unless the operands, or their gradients, fit each other and the window.
    pub fn check(window: &[WindowAxis], input: &Layout, output: &Layout) -> Result {
        let (input, output) = (input.shape(), output.shape());
        let fits = input.len() == 2 + window.len() && output.len() == input.len() && input[..2] == output[..2];
        ensure!(fits, "input {input:?} and output {output:?} do not fit {window:?}");
        Ok(())
    }

    /// What an average divides by at each position, in row-major order. A window of nothing but padding has 1.
    pub fn divisors(window: &[WindowAxis], counts_padding: bool, input: &Layout, output: &Layout) -> Vec<f64> {
        let axes = window.iter().zip(&input.shape()[2..]).zip(&output.shape()[2..]);
        axes.fold(vec![1.0], |outer, ((axis, &length), &positions)| {
            let taps = |position| if counts_padding { axis.size } else { axis.taps_inside(position, length).max(1) };
            let counts: Vec<f64> = (0..positions).map(|position| taps(position) as f64).collect();
            outer.iter().flat_map(|outer| counts.iter().map(move |count| outer * count)).collect()
        })
    }
}

/// An input pixel and its weight.
pub type Tap = (usize, f64);

/// Fused convolution, pooling and resizing, which a device may decline. Each method overwrites its last operand.
#[allow(unused_variables, reason = "the defaults decline, but the names document the operands")]
pub trait SpatialPaths {
    /// The convolution of `input`, plus a `bias` with one element for each output channel.
    fn convolve(
        &self,
        how: Convolution,
        input: &View,
        weights: &View,
        bias: Option<&View>,
        output: &View,
    ) -> Result<bool> {
        Ok(false)
    }

    /// The gradient of `convolve` for its input, given that for its output.
    fn convolve_backward_input(
        &self,
        how: Convolution,
        weights: &View,
        gradient: &View,
        result: &View,
    ) -> Result<bool> {
        Ok(false)
    }

    /// The gradient of `convolve` for its weights, given that for its output.
    fn convolve_backward_weights(
        &self,
        how: Convolution,
        input: &View,
        gradient: &View,
        result: &View,
    ) -> Result<bool> {
        Ok(false)
    }

    /// Resizes `images`, `[batch, height, width, channels]`, given the taps of each of the output's rows and columns.
    fn resample(&self, images: &View, rows: &[Vec<Tap>], columns: &[Vec<Tap>], output: &View) -> Result<bool> {
        Ok(false)
    }

    /// Pools each window of `input`.
    fn pool(&self, how: Pooling, window: &[WindowAxis], input: &View, output: &View) -> Result<bool> {
        Ok(false)
    }

    /// The gradient of `pool` for its input, given that for its output.
    fn pool_backward(
        &self,
        how: Pooling,
        window: &[WindowAxis],
        input: &View,
        gradient: &View,
        result: &View,
    ) -> Result<bool> {
        Ok(false)
    }
}
