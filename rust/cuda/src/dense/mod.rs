//! Matrix products and convolutions, which are all contractions, and the other fused layers.

mod channels;
mod contraction;
mod convolution;
mod cublas;
mod factor;
mod gemm;
mod lanes;
mod lstm;
mod pooling;
mod schedule;
mod sliding;
mod strided;
mod team;

use nd4j_core::fast::{ChannelAffine, Convolution, LayerNorm, LstmSteps, NetworkPaths, Pooling, Softmax, SpatialPaths};
use nd4j_core::{Result, View, WindowAxis};

pub(crate) use self::gemm::{gemm, half_gemm};
use crate::Cuda;

impl SpatialPaths for Cuda {
    fn convolve(
        &self,
        how: Convolution,
        input: &View,
        weights: &View,
        bias: Option<&View>,
        output: &View,
    ) -> Result<bool> {
        convolution::convolve(self, how, input, weights, bias, output)
    }

    fn convolve_backward_input(
        &self,
        how: Convolution,
        weights: &View,
        gradient: &View,
        result: &View,
    ) -> Result<bool> {
        convolution::backward_input(self, how, weights, gradient, result)
    }

    fn convolve_backward_weights(
        &self,
        how: Convolution,
        input: &View,
        gradient: &View,
        result: &View,
    ) -> Result<bool> {
        convolution::backward_weights(self, how, input, gradient, result)
    }

    fn pool(&self, how: Pooling, window: &[WindowAxis], input: &View, output: &View) -> Result<bool> {
        pooling::forward(self, how, window, input, output)
    }

    fn pool_backward(
        &self,
        how: Pooling,
        window: &[WindowAxis],
        input: &View,
        gradient: &View,
        result: &View,
    ) -> Result<bool> {
        pooling::backward(self, how, window, input, gradient, result)
    }
}

impl NetworkPaths for Cuda {
    fn softmax(&self, form: Softmax, x: &View, axis: usize, y: &View) -> Result<bool> {
        lanes::softmax(self, form, x, axis, y)
    }

    fn softmax_backward(&self, form: Softmax, y: &View, dy: &View, axis: usize, dx: &View) -> Result<bool> {
        lanes::softmax_backward(self, form, y, dy, axis, dx)
    }

    fn layer_norm(&self, norm: &LayerNorm, bias: Option<&View>, y: &View) -> Result<bool> {
        lanes::layer_norm(self, norm, bias, y)
    }

    fn layer_norm_backward(
        &self,
        norm: &LayerNorm,
        dy: &View,
        dx: &View,
        dparameters: [Option<&View>; 2],
    ) -> Result<bool> {
        lanes::layer_norm_backward(self, norm, dy, dx, dparameters)
    }

    fn channel_moments(&self, x: &View, mean: &View, variance: &View) -> Result<bool> {
        channels::moments(self, x, mean, variance)
    }

    fn channel_sums(&self, x: &View, mean: &View, dy: &View, sums: [&View; 3]) -> Result<bool> {
        channels::sums(self, x, mean, dy, sums)
    }

    fn channel_affine(&self, affine: &ChannelAffine, y: &View) -> Result<bool> {
        channels::affine(self, affine, y)
    }

    fn lstm_steps(&self, steps: &LstmSteps, bias: Option<&View>, scale: Option<&View>) -> Result<bool> {
        lstm::forward(self, steps, bias, scale)
    }

    fn lstm_steps_backward(&self, steps: &LstmSteps, dy: &View, dhidden: &View, dstate: &View) -> Result<bool> {
        lstm::backward(self, steps, dy, dhidden, dstate)
    }
}
