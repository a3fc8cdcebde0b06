//! Fused convolution and pooling for FLOAT and DOUBLE.
//!
//! A convolution is the matrix kernel, reading windows through tables of offsets ([`batch`]). Pooling and depthwise
//! convolution treat each channel alone, so they run on a vector of channels at a time ([`planes`]).

mod backward_input;
mod backward_weights;
mod batch;
mod columns;
mod depthwise;
mod forward;
mod layouts;
mod planes;
mod pooling;
mod resample;
#[cfg(test)]
mod tests;
mod winograd;

use nd4j_core::fast::{Convolution, Pooling, SpatialPaths, Tap};
use nd4j_core::{DType, Result, View, WindowAxis, ensure};

use crate::Cpu;

/// Runs a kernel on the type that all the operands share, or declines if there is no kernel for them.
macro_rules! typed {
    ($operands:expr, $module:ident::$kernel:ident $arguments:tt) => {
        match common_type(&$operands) {
            Some(DType::F32) => $module::$kernel::<f32> $arguments.map(|()| true),
            Some(DType::F64) => $module::$kernel::<f64> $arguments.map(|()| true),
            _ => Ok(false),
        }
    };
}

impl SpatialPaths for Cpu {
    fn convolve(
        &self,
        how: Convolution,
        input: &View,
        weights: &View,
        bias: Option<&View>,
        output: &View,
    ) -> Result<bool> {
        how.check(input, weights, output)?;
        let channels = &output.shape()[1..2];
        ensure!(bias.is_none_or(|bias| bias.shape() == channels), "the bias must have shape {channels:?}");
        let operands = [input, weights, output, bias.unwrap_or(output)];
        match Kind::of(how, input, output)? {
            Kind::Dense => typed!(operands, forward::convolve(how.window, input, weights, bias, output)),
            Kind::Depthwise => typed!(operands, depthwise::convolve(how.window, input, weights, bias, output)),
            Kind::Other => Ok(false),
        }
    }

    fn convolve_backward_input(
        &self,
        how: Convolution,
        weights: &View,
        gradient: &View,
        result: &View,
    ) -> Result<bool> {
        how.check(result, weights, gradient)?;
        let operands = [weights, gradient, result];
        match Kind::of(how, result, gradient)? {
            Kind::Dense => typed!(operands, backward_input::convolve(how.window, weights, gradient, result)),
            Kind::Depthwise => typed!(operands, depthwise::backward_input(how.window, weights, gradient, result)),
            Kind::Other => Ok(false),
        }
    }

    fn convolve_backward_weights(
        &self,
        how: Convolution,
        input: &View,
        gradient: &View,
        result: &View,
    ) -> Result<bool> {
        how.check(input, result, gradient)?;
        let operands = [input, gradient, result];
        match Kind::of(how, input, gradient)? {
            Kind::Dense => typed!(operands, backward_weights::convolve(how.window, input, gradient, result)),
            Kind::Depthwise => typed!(operands, depthwise::backward_weights(how.window, input, gradient, result)),
            Kind::Other => Ok(false),
        }
    }

    fn resample(&self, images: &View, rows: &[Vec<Tap>], columns: &[Vec<Tap>], output: &View) -> Result<bool> {
        // An enlargement has most of its work along the rows, which matrix products do faster.
        let shrinks = !output.is_empty() && output.len() < images.len();
        if !shrinks || !images.is_row_major() || !output.is_row_major() || images.overlaps(output) {
            return Ok(false);
        }
        typed!([images, output], resample::resample(images, rows, columns, output))
    }

    fn pool(&self, how: Pooling, window: &[WindowAxis], input: &View, output: &View) -> Result<bool> {
        Pooling::check(window, input, output)?;
        match how {
            _ if !planes::suit(window, input, output)? => Ok(false),
            Pooling::Max => typed!([input, output], pooling::max(window, input, output)),
            Pooling::Average { counts_padding } => {
                typed!([input, output], pooling::average(window, counts_padding, input, output))
            }
            Pooling::Norm(_) => Ok(false),
        }
    }

    fn pool_backward(
        &self,
        how: Pooling,
        window: &[WindowAxis],
        input: &View,
        gradient: &View,
        result: &View,
    ) -> Result<bool> {
        Pooling::check(window, input, gradient)?;
        ensure!(input.shape() == result.shape(), "shapes {:?} and {:?} must be equal", input.shape(), result.shape());
        let operands = [input, gradient, result];
        match how {
            _ if !planes::suit(window, input, gradient)? => Ok(false),
            Pooling::Max => typed!(operands, pooling::max_backward(window, input, gradient, result)),
            Pooling::Average { counts_padding } => {
                typed!(operands, pooling::average_backward(window, counts_padding, gradient, result))
            }
            Pooling::Norm(_) => Ok(false),
        }
    }
}

/// The kinds of convolution that have kernels of their own.
enum Kind {
    Dense,
    Depthwise,
    Other,
}

impl Kind {
    fn of(how: Convolution, input: &View, output: &View) -> Result<Kind> {
        let channels = [input.shape()[1], output.shape()[1]];
        if channels == [how.groups; 2] && how.groups > 1 && planes::suit(how.window, input, output)? {
            return Ok(Kind::Depthwise);
        }
        Ok(if how.groups == 1 && !how.window.is_empty() { Kind::Dense } else { Kind::Other })
    }
}

/// The type of all the operands, if none is empty.
fn common_type(operands: &[&View]) -> Option<DType> {
    let dtype = operands[0].dtype();
    operands.iter().all(|operand| operand.dtype() == dtype && !operand.is_empty()).then_some(dtype)
}
