//! Pooling. As in cuDNN, the output may have more or fewer positions than fit the padded input.

use std::borrow::Cow;

use nd4j_core::WindowAxis;
use nd4j_core::fast::Pooling;
use nd4j_tensor::{pool, pool_backward};

use crate::convolution::descriptor::{GetPair, Pair, Window, positions};
use crate::prelude::*;
use crate::tensor::descriptor::{GetFour, checked_rank};

choices!(
    enum Mode {
        Max = 0,
        AverageWithPadding = 1,
        AverageWithoutPadding = 2,
        DeterministicMax = 3,
    }
);

#[derive(Clone)]
struct PoolingDescriptor {
    mode: Mode,
    nan: NanPropagation,
    window: Window,
}

impl Descriptor for PoolingDescriptor {
    const NAME: &str = "a pooling descriptor";
}

impl PoolingDescriptor {
    fn new(mode: Mode, nan: NanPropagation, [sizes, padding, strides]: [&[usize]; 3]) -> Result<PoolingDescriptor> {
        positive("the window", sizes)?;
        positive("the strides", strides)?;
        let axis =
            |axis: usize| WindowAxis { size: sizes[axis], stride: strides[axis], dilation: 1, padding: padding[axis] };
        Ok(PoolingDescriptor { mode, nan, window: (0..sizes.len()).map(axis).collect() })
    }

    /// The window's sizes, padding and strides.
    fn lists(&self) -> [Dims; 3] {
        let fields: [fn(&WindowAxis) -> usize; 3] = [|axis| axis.size, |axis| axis.padding, |axis| axis.stride];
        fields.map(|field| self.window.iter().map(field).collect())
    }

    fn pooling(&self) -> Pooling {
        match self.mode {
            Mode::Max | Mode::DeterministicMax => Pooling::Max,
            mode => Pooling::Average { counts_padding: mode == Mode::AverageWithPadding },
        }
    }

    /// The input, with any NaN that must not win taken out.
    fn screened<'a>(&self, x: &'a Tensor) -> Result<Cow<'a, Tensor>> {
        if self.pooling() == Pooling::Max && self.nan == NanPropagation::Ignore {
            return map([x], |[x]| self.nan.screen(x, f64::NEG_INFINITY)).map(Cow::Owned);
        }
        Ok(Cow::Borrowed(x))
    }

    fn output_shape(&self, input: &[usize]) -> Result<Dims> {
        let axes = self.window.len();
        ensure!(input.len() == 2 + axes, "an input of shape {input:?} does not fit a window of {axes} axes");
        let spatial = self.window.iter().zip(&input[2..]).map(|(axis, &length)| positions(axis, length, axis.padding));
        input[..2].iter().map(|&length| Ok(length)).chain(spatial).collect()
    }
}

calls!(
    fn cudnnCreatePoolingDescriptor(pooling: New<PoolingDescriptor>) -> Result {
        pooling.create()
    }

    fn cudnnDestroyPoolingDescriptor(pooling: Slot<PoolingDescriptor>) -> Result {
        pooling.destroy()
    }

    fn cudnnSetPooling2dDescriptor(
        pooling: Slot<PoolingDescriptor>,
        mode: Mode,
        nan: NanPropagation,
        window: Pair,
        padding: Pair,
        strides: Pair,
    ) -> Result {
        pooling.set(PoolingDescriptor::new(mode, nan, [&window.values(), &padding.values(), &strides.values()])?)
    }

    fn cudnnGetPooling2dDescriptor(
        pooling: PoolingDescriptor,
        mode: Get,
        nan: Get,
        window: GetPair,
        padding: GetPair,
        strides: GetPair,
    ) -> Result {
        mode.set(pooling.mode)?;
        nan.set(pooling.nan)?;
        [window, padding, strides].iter().zip(pooling.lists()).try_for_each(|(place, list)| place.set(&list))
    }

    fn cudnnSetPoolingNdDescriptor(
        pooling: Slot<PoolingDescriptor>,
        mode: Mode,
        nan: NanPropagation,
        axes: usize,
        window: List,
        padding: List,
        strides: List,
    ) -> Result {
        positive("axes", &[axes])?;
        checked_rank(axes + 2)?;
        let [window, padding, strides] = [window, padding, strides].map(|list| list.counts(axes));
        pooling.set(PoolingDescriptor::new(mode, nan, [&window?, &padding?, &strides?])?)
    }

    fn cudnnGetPoolingNdDescriptor(
        pooling: PoolingDescriptor,
        requested: usize,
        mode: Get,
        nan: Get,
        axes: Get,
        window: Get,
        padding: Get,
        strides: Get,
    ) -> Result {
        mode.set(pooling.mode)?;
        nan.set(pooling.nan)?;
        axes.set(pooling.window.len())?;
        let places = [window, padding, strides];
        places.iter().zip(pooling.lists()).try_for_each(|(place, list)| place.set_first(requested, &list))
    }

    fn cudnnGetPooling2dForwardOutputDim(
        pooling: PoolingDescriptor,
        input: TensorDescriptor,
        shape: GetFour,
    ) -> Result {
        shape.set("input", &pooling.output_shape(input.shape())?)
    }

    fn cudnnGetPoolingNdForwardOutputDim(
        pooling: PoolingDescriptor,
        input: TensorDescriptor,
        rank: usize,
        shape: Out,
    ) -> Result {
        ensure!(rank == input.layout.rank(), "rank is {rank}, but input has shape {:?}", input.shape());
        shape.set_all(&pooling.output_shape(input.shape())?)
    }

    fn cudnnPoolingForward(
        _handle: Handle,
        pooling: PoolingDescriptor,
        alpha: Scale,
        x: Input,
        beta: Scale,
        y: Output,
    ) -> Result {
        check_floats(&[x.named(), y.named()])?;
        Blend::new(alpha, beta, &y)?.write(|y| pool(pooling.pooling(), &pooling.window, &*pooling.screened(&x)?, y))
    }

    /// An average needs neither `y` nor `x`.
    fn cudnnPoolingBackward(
        _handle: Handle,
        pooling: PoolingDescriptor,
        alpha: Scale,
        y: Option<Input>,
        dy: Input,
        x: Option<Input>,
        beta: Scale,
        dx: Output,
    ) -> Result {
        check_floats(&[dy.named(), dx.named()])?;
        y.map_or(Ok(()), |y| check_alike(&[dy.named(), y.named()]))?;
        let x = match &x {
            Some(x) => check_alike(&[dx.named(), x.named()]).and_then(|()| pooling.screened(x))?,
            None if pooling.pooling() == Pooling::Max => bail!("x is null, but the gradient of a maximum needs it"),
            None => Cow::Owned(dx.like(dx.dtype())?),
        };
        Blend::new(alpha, beta, &dx)?.write(|dx| pool_backward(pooling.pooling(), &pooling.window, &x, &dy, dx))
    }
);
