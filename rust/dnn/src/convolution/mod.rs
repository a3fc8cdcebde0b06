//! Convolution and its gradients. Every algorithm that a caller can name runs the device's best one.

pub(crate) mod descriptor;
pub(crate) mod queries;

use std::borrow::Cow;

use nd4j_core::WindowAxis;
use nd4j_core::fast::Convolution;
use nd4j_tensor::{convolve, convolve_backward_input, convolve_backward_weights};

use self::descriptor::{ConvolutionDescriptor, Mode, Window};
use crate::activation::ActivationDescriptor;
use crate::prelude::*;

const FORWARD_ALGORITHMS: i64 = 8;
const DATA_ALGORITHMS: i64 = 6;
const FILTER_ALGORITHMS: i64 = 7;

impl ConvolutionDescriptor {
    pub(crate) fn forward(&self, x: &Tensor, w: &Tensor, bias: Option<&Tensor>, y: Blend) -> Result {
        let (window, w) = (self.check(x, w, y.output)?, self.oriented(w)?);
        y.write(|y| convolve(self.sliding(&window), x, &w, bias, y))
    }

    pub(crate) fn backward_data(&self, w: &Tensor, dy: &Tensor, dx: Blend) -> Result {
        let (window, w) = (self.check(dx.output, w, dy)?, self.oriented(w)?);
        dx.write(|dx| convolve_backward_input(self.sliding(&window), &w, dy, dx))
    }

    pub(crate) fn backward_filter(&self, x: &Tensor, dy: &Tensor, dw: Blend) -> Result {
        let window = self.check(x, dw.output, dy)?;
        dw.write(|dw| convolve_backward_weights(self.sliding(&window), x, dy, &*self.oriented(dw)?))
    }

    fn check(&self, x: &Tensor, w: &Tensor, y: &Tensor) -> Result<Window> {
        for operand in [("the input", x), ("the filter", w), ("the output", y)] {
            check_floats(&[operand])?;
        }
        self.checked_window(x.shape(), w.shape(), y.shape())
    }

    fn sliding<'a>(&self, window: &'a [WindowAxis]) -> Convolution<'a> {
        Convolution { window, groups: self.groups }
    }

    /// A filter or columns, whose taps start at axis 2, as a cross-correlation has them.
    fn oriented<'a>(&self, w: &'a Tensor) -> Result<Cow<'a, Tensor>> {
        if self.mode == Mode::CrossCorrelation {
            return Ok(Cow::Borrowed(w));
        }
        (2..2 + self.strides.len()).try_fold(w.clone(), |w, axis| w.flip(axis)).map(Cow::Owned)
    }
}

/// Fails unless `vector` has an element for each channel of `image`, and its rank.
fn check_per_channel((name, vector): (&str, &Tensor), image: &Tensor) -> Result {
    vector.expect_shape(name, &image.shape_along(1)?).map(drop)
}

calls!(
    fn cudnnConvolutionForward(
        _handle: Handle,
        alpha: Scale,
        x: Input,
        w: FilterInput,
        convolution: ConvolutionDescriptor,
        _algorithm: Choice<FORWARD_ALGORITHMS>,
        _workspace: Space,
        beta: Scale,
        y: Output,
    ) -> Result {
        check_floats(&[x.named(), w.named(), y.named()])?;
        convolution.forward(&x, &w, None, Blend::new(alpha, beta, &y)?)
    }

    /// `y = activation(alpha1 · convolution + alpha2 · z + bias)`. A zero `alpha2` never reads `z`.
    fn cudnnConvolutionBiasActivationForward(
        _handle: Handle,
        alpha1: Scale,
        x: Input,
        w: FilterInput,
        convolution: ConvolutionDescriptor,
        _algorithm: Choice<FORWARD_ALGORITHMS>,
        _workspace: Space,
        alpha2: Scale,
        z: Input,
        bias: Input,
        activation: ActivationDescriptor,
        y: Output,
    ) -> Result {
        check_floats(&[x.named(), w.named(), y.named()])?;
        check_alike(&[y.named(), z.named()])?;
        check_per_channel(bias.named(), &y)?;
        let (alpha1, alpha2) = (alpha1.for_type(y.dtype())?, alpha2.for_type(y.dtype())?);
        if alpha1 == 1.0 && alpha2 == 0.0 {
            convolution.forward(&x, &w, Some(&bias), Blend::overwriting(&y))?;
            return if activation.is_identity() { Ok(()) } else { y.compute([&y], |[y]| activation.of(y)) };
        }
        let sums = y.like(y.dtype().widened())?;
        convolution.forward(&x, &w, None, Blend::overwriting(&sums))?;
        let added: &Tensor = if alpha2 == 0.0 { &bias } else { &z };
        y.compute([&sums, added, &bias], |[sum, z, bias]| {
            let sum = sum.mul_add(alpha1, bias);
            activation.of(if alpha2 == 0.0 { sum } else { z.mul_add(alpha2, sum) })
        })
    }

    fn cudnnConvolutionBackwardData(
        _handle: Handle,
        alpha: Scale,
        w: FilterInput,
        dy: Input,
        convolution: ConvolutionDescriptor,
        _algorithm: Choice<DATA_ALGORITHMS>,
        _workspace: Space,
        beta: Scale,
        dx: Output,
    ) -> Result {
        check_floats(&[w.named(), dy.named(), dx.named()])?;
        convolution.backward_data(&w, &dy, Blend::new(alpha, beta, &dx)?)
    }

    fn cudnnConvolutionBackwardFilter(
        _handle: Handle,
        alpha: Scale,
        x: Input,
        dy: Input,
        convolution: ConvolutionDescriptor,
        _algorithm: Choice<FILTER_ALGORITHMS>,
        _workspace: Space,
        beta: Scale,
        dw: FilterOutput,
    ) -> Result {
        check_floats(&[x.named(), dy.named(), dw.named()])?;
        convolution.backward_filter(&x, &dy, Blend::new(alpha, beta, &dw)?)
    }

    fn cudnnConvolutionBackwardBias(_handle: Handle, alpha: Scale, dy: Input, beta: Scale, db: Output) -> Result {
        check_floats(&[dy.named(), db.named()])?;
        check_per_channel(db.named(), &dy)?;
        Blend::new(alpha, beta, &db)?.write(|db| dy.reduce_into(Reduction::Sum, db))
    }

    /// The columns are a row-major matrix, `[channels · taps, batch · positions]`.
    fn cudnnIm2Col(
        _handle: Handle,
        x: Input,
        filter: FilterDescriptor,
        convolution: ConvolutionDescriptor,
        columns: Destination,
    ) -> Result {
        let filter = filter.tensor.shape();
        let window = convolution.window(filter)?;
        let output = convolution.output_shape(&window, x.shape(), filter)?;
        let shape = [&x.shape()[1..2], &filter[2..], &output[..1], &output[2..]].concat();
        let columns = columns.dense(x.dtype(), &shape)?.move_axis(1 + window.len(), 0)?;
        x.unfold_into(&window, 0.0, &*convolution.oriented(&columns)?)
    }

    /// No kernel here wants another order, so this copies.
    fn cudnnReorderFilterAndBias(
        _handle: Handle,
        filter: FilterDescriptor,
        _reorder_type: Choice<2>,
        weights: Source,
        reordered_weights: Destination,
        with_bias: i32,
        bias: Option<Source>,
        reordered_bias: Option<Destination>,
    ) -> Result {
        let filter = filter.tensor;
        reordered_weights.described(&filter)?.assign(&weights.described(&filter)?)?;
        if with_bias <= 0 {
            return Ok(());
        }
        let (Some(bias), Some(reordered)) = (bias, reordered_bias) else { bail!("bias or reordered_bias is null") };
        let dtype = filter.dtype.floating();
        let shape = [filter.layout.length_of(0)?];
        reordered.dense(dtype, &shape)?.assign(&bias.dense(dtype, &shape)?)
    }
);
