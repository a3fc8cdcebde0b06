//! Matrix products and convolutions, which are all contractions, and pooling.

mod contraction;
mod convolution;
mod cublas;
mod gemm;
mod schedule;

use nd4j_core::fast::{Convolution, SpatialPaths};
use nd4j_core::{Result, View};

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
}
