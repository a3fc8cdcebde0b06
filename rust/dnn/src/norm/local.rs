//! Norms by an element's neighbours: `y = x / (k + alpha · the window's mean of (x − means)²)^beta`.
//!
//! LRN's window runs across the channels and has no means; divisive norm's is a square or a cube in space. A window of
//! even width reaches one further ahead than behind, and what it finds outside the tensor is zero.

use nd4j_core::WindowAxis;
use nd4j_core::fast::Pooling;
use nd4j_tensor::network::LocalResponse;
use nd4j_tensor::{pool, pool_backward};

use crate::prelude::*;

const MEAN: Pooling = Pooling::Average { counts_padding: true };

#[derive(Clone)]
struct LrnDescriptor {
    width: usize,
    alpha: f64,
    beta: f64,
    k: f64,
}

impl Descriptor for LrnDescriptor {
    const NAME: &str = "an LRN descriptor";
}

impl LrnDescriptor {
    /// The same norm as ND4J's op has it, which takes only odd widths.
    fn centred(&self) -> Option<LocalResponse> {
        let alpha = self.alpha / self.width as f64;
        (self.width % 2 == 1).then_some(LocalResponse {
            axis: 1,
            radius: self.width / 2,
            bias: self.k,
            alpha,
            beta: self.beta,
        })
    }

    /// The window along the first `axes` spatial axes of `x`.
    fn window(&self, x: &Tensor, axes: usize) -> Result<Vec<WindowAxis>> {
        ensure!(x.rank() > 2, "x needs a spatial axis, but has shape {:?}", x.shape());
        let sizes = (0..x.rank() - 2).map(|axis| if axis < axes { self.width } else { 1 });
        Ok(sizes.map(|size| WindowAxis { size, stride: 1, dilation: 1, padding: (size - 1) / 2 }).collect())
    }

    /// `x − means`, and what is raised to the power of beta.
    fn deviation_and_base(&self, window: &[WindowAxis], x: &Tensor, means: Option<&Tensor>) -> Result<[Tensor; 2]> {
        let dtype = x.dtype().widened();
        let deviation = means.map_or_else(|| x.cast(dtype), |means| map_as(dtype, [x, means], |[x, mean]| x - mean))?;
        let base = deviation.like(dtype)?;
        pool(MEAN, window, &map([&deviation], |[deviation]| deviation.square())?, &base)?;
        base.compute([&base], |[mean]| mean.mul_add(self.alpha, self.k))?;
        Ok([deviation, base])
    }

    fn forward(&self, axes: usize, x: &Tensor, means: Option<&Tensor>, y: Blend) -> Result {
        let [_, base] = self.deviation_and_base(&self.window(x, axes)?, x, means)?;
        y.compute([x, &base], |[x, base]| x * base.pow(-self.beta))
    }

    /// Blends in the gradient of `x`, and gives that of the means.
    fn backward(&self, axes: usize, x: &Tensor, means: Option<&Tensor>, dy: &Tensor, dx: Blend) -> Result<Tensor> {
        let window = self.window(x, axes)?;
        let [deviation, base] = self.deviation_and_base(&window, x, means)?;
        let (through_base, dmeans) =
            (map([&base, x, dy], |[base, x, dy]| dy * x * base.pow(-self.beta - 1.0))?, base.like(base.dtype())?);
        pool_backward(MEAN, &window, &base, &through_base, &dmeans)?;
        dmeans.compute([&dmeans, &deviation], |[shared, deviation]| {
            shared * deviation * (2.0 * self.alpha * self.beta)
        })?;
        dx.compute([dy, &base, &dmeans], |[dy, base, dmeans]| dy * base.pow(-self.beta) - dmeans)?;
        Ok(dmeans)
    }
}

calls!(
    fn cudnnCreateLRNDescriptor(norm: New<LrnDescriptor>) -> Result {
        norm.create_with(LrnDescriptor { width: 5, alpha: 1e-4, beta: 0.75, k: 2.0 })
    }

    fn cudnnDestroyLRNDescriptor(norm: Slot<LrnDescriptor>) -> Result {
        norm.destroy()
    }

    fn cudnnSetLRNDescriptor(norm: Slot<LrnDescriptor>, width: usize, alpha: f64, beta: f64, k: f64) -> Result {
        ensure!((1..=16).contains(&width), "width must be from 1 to 16, but is {width}");
        ensure!(beta >= 0.01, "beta must be at least 0.01, but is {beta}");
        ensure!(k >= 1e-5, "k must be at least 1e-5, but is {k}");
        norm.set(LrnDescriptor { width, alpha, beta, k })
    }

    fn cudnnGetLRNDescriptor(norm: LrnDescriptor, width: Get, alpha: Get, beta: Get, k: Get) -> Result {
        width.set(norm.width)?;
        alpha.set(norm.alpha)?;
        beta.set(norm.beta)?;
        k.set(norm.k)
    }

    fn cudnnLRNCrossChannelForward(
        _handle: Handle,
        norm: LrnDescriptor,
        _mode: Choice<1>,
        alpha: Scale,
        x: Input,
        beta: Scale,
        y: Output,
    ) -> Result {
        check_alike(&[x.named(), y.named()])?;
        let blend = Blend::new(alpha, beta, &y)?;
        match norm.centred() {
            Some(centred) => blend.write(|y| centred.forward(&x, y)),
            None => norm.forward(1, &x.insert_axis(1)?, None, Blend { output: &y.insert_axis(1)?, ..blend }),
        }
    }

    fn cudnnLRNCrossChannelBackward(
        _handle: Handle,
        norm: LrnDescriptor,
        _mode: Choice<1>,
        alpha: Scale,
        y: Input,
        dy: Input,
        x: Input,
        beta: Scale,
        dx: Output,
    ) -> Result {
        check_alike(&[x.named(), y.named(), dy.named(), dx.named()])?;
        let blend = Blend::new(alpha, beta, &dx)?;
        if let Some(centred) = norm.centred() {
            return blend.write(|dx| centred.backward(&x, &dy, dx));
        }
        let blend = Blend { output: &dx.insert_axis(1)?, ..blend };
        norm.backward(1, &x.insert_axis(1)?, None, &dy.insert_axis(1)?, blend).map(drop)
    }

    fn cudnnDivisiveNormalizationForward(
        _handle: Handle,
        norm: LrnDescriptor,
        _mode: Choice<1>,
        alpha: Scale,
        descriptor: TensorDescriptor,
        x: Source,
        means: Option<Source>,
        _temporary: Option<Destination>,
        _second_temporary: Option<Destination>,
        beta: Scale,
        y: Output,
    ) -> Result {
        let (x, means) = (x.described(&descriptor)?, means.map(|means| means.described(&descriptor)).transpose()?);
        check_alike(&[("x", &x), y.named()])?;
        norm.forward(x.rank(), &x, means.as_ref(), Blend::new(alpha, beta, &y)?)
    }

    fn cudnnDivisiveNormalizationBackward(
        _handle: Handle,
        norm: LrnDescriptor,
        _mode: Choice<1>,
        alpha: Scale,
        descriptor: TensorDescriptor,
        x: Source,
        means: Option<Source>,
        dy: Source,
        _temporary: Option<Destination>,
        _second_temporary: Option<Destination>,
        beta: Scale,
        gradients: TensorDescriptor,
        dx: Destination,
        dmeans: Option<Destination>,
    ) -> Result {
        let (x, means) = (x.described(&descriptor)?, means.map(|means| means.described(&descriptor)).transpose()?);
        let (dx, dmeans) = (dx.described(&gradients)?, dmeans.map(|dmeans| dmeans.described(&gradients)).transpose()?);
        check_alike(&[("x", &x), ("dx", &dx)])?;
        let blend = Blend::new(alpha, beta, &dx)?;
        let result = norm.backward(x.rank(), &x, means.as_ref(), &dy.described(&descriptor)?, blend)?;
        dmeans.map_or(Ok(()), |dmeans| Blend { output: &dmeans, ..blend }.assign(&result))
    }
);
