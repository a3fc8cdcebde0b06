//! What all convolutions share: weight formats, biases, and one convolution with its gradients.

use nd4j_core::fast::Convolution;
use nd4j_tensor::{convolve, convolve_backward_input, convolve_backward_weights};

use super::geometry::{Format, Geometry, Sliding};
use crate::prelude::*;

/// How a convolution's arrays are stored.
#[derive(Clone, Copy)]
pub(super) struct Formats {
    pub(super) images: Format,
    weights: i64,
}

impl Formats {
    /// Reads the two optional arguments that follow the padding mode.
    pub(super) fn after_window(call: &Call, spatial_axes: usize) -> Result<Formats> {
        Formats::read(call, spatial_axes, 4 * spatial_axes + 1)
    }

    /// Reads the flag for channels last, at `position`, and then the weight format.
    pub(super) fn read(call: &Call, spatial_axes: usize, position: usize) -> Result<Formats> {
        let weights = call.int_or(position + 1, 0);
        ensure!((0..=2).contains(&weights), "weightFormat must be 0, 1 or 2, but is {weights}");
        Ok(Formats { images: Format::read(call, spatial_axes, position), weights })
    }

    /// Stored weights as `[outputs, inputs, taps..]`. Format 0 stores `[taps.., inputs, outputs]`, format 1 stores
    /// `[outputs, inputs, taps..]`, and format 2 `[outputs, taps.., inputs]`.
    pub(super) fn weights(self, stored: &Tensor, name: &str) -> Result<Tensor> {
        let weights = Format { channels_last: self.weights == 2, ..self.images }.image(stored, name)?;
        let last = weights.rank() - 1;
        if self.weights == 0 { weights.move_axis(last, 0)?.move_axis(last, 1) } else { Ok(weights) }
    }

    /// The window of the arguments, which must have the size of `weights`.
    pub(super) fn sliding(self, call: &Call, weights: &Tensor) -> Result<Sliding> {
        let taps = &weights.shape()[2..];
        let sliding = Sliding::read(call, self.images.spatial_axes, Some(taps))?;
        let sizes: Dims = sliding.window.iter().map(|axis| axis.size).collect();
        ensure!(&sizes[..] == taps, "the kernel size is {sizes:?}, but the weights have {taps:?} taps");
        Ok(sliding)
    }
}

/// One convolution. Images and weights are as the tensor layer sees them.
pub(super) struct Filter {
    pub(super) geometry: Geometry,
    pub(super) groups: usize,
    pub(super) weights: Tensor,
}

impl Filter {
    /// The convolution of an image of shape `image`.
    pub(super) fn new(sliding: &Sliding, image: &[usize], weights: Tensor, groups: usize) -> Result<Filter> {
        let channels = weights.shape()[1] * groups;
        ensure!(image[1] == channels, "the weights are for {channels} channels, but the image has {}", image[1]);
        Ok(Filter { geometry: sliding.over(&image[2..])?, groups, weights })
    }

    pub(super) fn output_channels(&self) -> usize {
        self.weights.shape()[0]
    }

    /// The stored shape of the output.
    pub(super) fn output_shape(&self, format: Format, batch: usize) -> Dims {
        format.shape(batch, self.output_channels(), &self.geometry.positions)
    }

    /// The stored gradient for the output as the tensor layer sees it, once it is known to have the output's shape.
    pub(super) fn output_gradient(&self, format: Format, batch: usize, stored: &Tensor) -> Result<Tensor> {
        format.expect(stored, "dOutput", [batch, self.output_channels()], &self.geometry.positions)
    }

    fn how(&self) -> Convolution<'_> {
        Convolution { window: &self.geometry.window, groups: self.groups }
    }

    pub(super) fn forward(&self, input: &Tensor, bias: Option<&Tensor>, output: &Tensor) -> Result {
        convolve(self.how(), &self.geometry.covered(input)?, &self.weights, bias, output)
    }

    pub(super) fn backward_input(&self, gradient: &Tensor, result: &Tensor) -> Result {
        convolve_backward_input(self.how(), &self.weights, gradient, &self.geometry.covered_result(result)?)
    }

    pub(super) fn backward_weights(&self, input: &Tensor, gradient: &Tensor, result: &Tensor) -> Result {
        convolve_backward_weights(self.how(), &self.geometry.covered(input)?, gradient, result)
    }
}

/// Fails unless `bias`, if there is one, has an element for each of `channels`.
pub(super) fn check_bias(bias: Option<&Tensor>, channels: usize) -> Result {
    match bias.filter(|bias| bias.rank() > 2 || bias.len() != channels) {
        Some(bias) => bail!("bias must be a vector of {channels} elements, but has shape {:?}", bias.shape()),
        None => Ok(()),
    }
}

/// The inputs of a gradient op: `input, weights, bias?, dOutput`.
pub(super) struct Backward<'a> {
    pub(super) input: &'a Tensor,
    pub(super) weights: &'a Tensor,
    pub(super) bias: Option<&'a Tensor>,
    pub(super) gradient: &'a Tensor,
}

impl<'a> Backward<'a> {
    pub(super) fn read(call: &Call<'a>) -> Result<Backward<'a>> {
        let bias = call.inputs.get(2).filter(|_| call.inputs.len() > 3);
        let gradient = call.numeric_input(2 + usize::from(bias.is_some()), "dOutput")?;
        Ok(Backward {
            input: call.numeric_input(0, "input")?,
            weights: call.numeric_input(1, "weights")?,
            bias,
            gradient,
        })
    }

    /// Plans the gradients. `work` writes those for the input and the weights, which it gets as they are stored.
    pub(super) fn plan(
        &self,
        call: &Call,
        format: Format,
        work: impl FnOnce(&Tensor, &Tensor) -> Result,
    ) -> Result<Planned> {
        let gradient = format.image(self.gradient, "dOutput")?;
        check_bias(self.bias, gradient.shape()[1])?;
        let specs = gradient_specs([Some(self.input), Some(self.weights), self.bias], self.gradient);
        call.plan_many(&specs, |results| {
            work(&results[0], &results[1])?;
            results.get(2).map_or(Ok(()), |bias_gradient| gradient.sum_across(1, bias_gradient))
        })
    }
}

/// An output like each of the inputs that are present, in the type of the incoming gradient.
pub(super) fn gradient_specs<const N: usize>(inputs: [Option<&Tensor>; N], gradient: &Tensor) -> Vec<Spec> {
    inputs.into_iter().flatten().map(|input| Spec::like(input).with_dtype(gradient.dtype().floating())).collect()
}
