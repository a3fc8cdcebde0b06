//! The spatial transformer: an affine grid, and bilinear sampling at its points.
//!
//! A grid is `[batch, height, width, 2]`, with x before y. The centres of the corner pixels lie at −1 and 1, and
//! outside the image all is zero.

use nd4j_core::Combine;

use crate::prelude::*;

#[derive(Clone)]
struct SpatialTransformer {
    dtype: DType,
    /// The shape of the sampled images.
    shape: [usize; 4],
}

impl Descriptor for SpatialTransformer {
    const NAME: &str = "a spatial transformer descriptor";
}

impl SpatialTransformer {
    fn grid_shape(&self) -> [usize; 4] {
        [self.shape[0], self.shape[2], self.shape[3], 2]
    }

    fn theta_shape(&self) -> [usize; 3] {
        [self.shape[0], 2, 3]
    }

    /// `[batch, points, 2]`.
    fn points_shape(&self) -> [usize; 3] {
        [self.shape[0], self.shape[2] * self.shape[3], 2]
    }

    /// `[points, 3]`: each point of the untransformed grid as `(x, y, 1)`.
    fn identity(&self, device: &'static dyn Device) -> Result<Tensor> {
        let [_, _, height, width] = self.shape;
        let points = Tensor::full(device, self.dtype.widened(), &[height, width, 3], 1.0)?;
        for (component, axis, length) in [(0, 1, width), (1, 0, height)] {
            let (values, middle) = (points.select(2, component)?, (length - 1) as f64 / 2.0);
            values.compute([&values.coordinate(axis)?], |[index]| (index - middle) / middle.max(0.5))?;
        }
        points.reshape(&[height * width, 3])
    }

    fn sampler(&self, x: &Tensor, grid: Source, y: &Tensor) -> Result<Sampler> {
        y.expect_shape("the sampled images", &self.shape)?;
        let [batch, channels, height, width] = x.dims("x")?;
        ensure!(
            [batch, channels] == self.shape[..2],
            "x has shape {:?}, but the descriptor {:?}",
            x.shape(),
            self.shape
        );
        ensure!(x.dtype() == self.dtype, "x holds {}, but the descriptor is for {}", x.dtype(), self.dtype);
        let grid = grid.dense(self.dtype, &self.grid_shape())?.reshape(&self.points_shape())?.insert_axis(1)?;
        let pixels = x.row_major_as(self.dtype.widened())?.reshape(&[batch, channels, height * width])?;
        Ok(Sampler { pixels, points: grid.unstack(3)?, lengths: [width, height] })
    }
}

struct Sampler {
    /// `[batch, channels, pixels]`.
    pixels: Tensor,
    /// The x and the y of each point, as `[batch, 1, points]`.
    points: [Tensor; 2],
    /// The width and the height.
    lengths: [usize; 2],
}

/// One of the four pixels round each point. All are `[batch, 1, points]`.
struct Corner {
    index: Tensor,
    weight: Tensor,
    /// The weight's derivatives for the point's x and y.
    slopes: [Tensor; 2],
    /// The pixel, in each channel.
    values: Tensor,
}

impl Sampler {
    fn for_each_corner(&self, mut visit: impl FnMut(Corner) -> Result) -> Result {
        let ([x, y], dtype) = (&self.points, self.pixels.dtype());
        for sides in [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]] {
            let (index, weight, slopes) = (x.like(DType::I64)?, x.like(dtype)?, [x.like(dtype)?, x.like(dtype)?]);
            map_into([&index, &weight, &slopes[0], &slopes[1]], [x, y], |point| {
                let [(column, across, x_slope), (row, down, y_slope)] = [0, 1].map(|axis| {
                    let (last, side) = ((self.lengths[axis] - 1) as f64, sides[axis]);
                    let position = (point[axis] + 1.0) * (last / 2.0);
                    let (pixel, sign) = (position.floor() + side, 2.0 * side - 1.0);
                    let inside = pixel.ge(0.0).and(pixel.le(last));
                    let share = inside.select((position - pixel).mul_add(sign, 1.0), 0.0);
                    (inside.select(pixel, 0.0), share, inside.select(sign * last / 2.0, 0.0))
                });
                [row.mul_add(self.lengths[0] as f64, column), across * down, x_slope * down, across * y_slope]
            })?;
            let values = self.pixels.scratch(&[x.shape()[0], self.pixels.shape()[1], x.shape()[2]])?;
            self.pixels.gather_into(&index, 2, &values)?;
            visit(Corner { index, weight, slopes, values })?;
        }
        Ok(())
    }

    /// `[batch, channels, points]`.
    fn samples_shape(&self) -> [usize; 3] {
        [self.pixels.shape()[0], self.pixels.shape()[1], self.points[0].shape()[2]]
    }
}

calls!(
    fn cudnnCreateSpatialTransformerDescriptor(transformer: New<SpatialTransformer>) -> Result {
        transformer.create()
    }

    fn cudnnDestroySpatialTransformerDescriptor(transformer: Slot<SpatialTransformer>) -> Result {
        transformer.destroy()
    }

    fn cudnnSetSpatialTransformerNdDescriptor(
        transformer: Slot<SpatialTransformer>,
        _sampler: Choice<1>,
        dtype: DType,
        rank: usize,
        shape: List,
    ) -> Result {
        let Ok(shape) = <[usize; 4]>::try_from(&shape.counts(rank)?[..]) else {
            return unsupported(format_args!("a spatial transformer of {rank} dimensions"));
        };
        positive("shape", &shape)?;
        nd4j_core::element_count(&shape)?;
        ensure!(dtype.is_float(), "dtype must be a float, but is {dtype}");
        transformer.set(SpatialTransformer { dtype, shape })
    }

    fn cudnnSpatialTfGridGeneratorForward(
        handle: Handle,
        transformer: SpatialTransformer,
        theta: Source,
        grid: Destination,
    ) -> Result {
        let theta = theta.dense(transformer.dtype, &transformer.theta_shape())?.transpose()?;
        grid.dense(transformer.dtype, &transformer.grid_shape())?.write_reshaped(&transformer.points_shape(), |grid| {
            gemm(1.0, &transformer.identity(handle.device())?, &theta, 0.0, grid)
        })
    }

    fn cudnnSpatialTfGridGeneratorBackward(
        handle: Handle,
        transformer: SpatialTransformer,
        dgrid: Source,
        dtheta: Destination,
    ) -> Result {
        let dgrid = dgrid.dense(transformer.dtype, &transformer.grid_shape())?.reshape(&transformer.points_shape())?;
        let dtheta = dtheta.dense(transformer.dtype, &transformer.theta_shape())?;
        gemm(1.0, &dgrid.transpose()?, &transformer.identity(handle.device())?, 0.0, &dtheta)
    }

    fn cudnnSpatialTfSamplerForward(
        _handle: Handle,
        transformer: SpatialTransformer,
        alpha: Scale,
        x: Input,
        grid: Source,
        beta: Scale,
        y: Output,
    ) -> Result {
        check_floats(&[x.named(), y.named()])?;
        let (sampler, blend) = (transformer.sampler(&x, grid, &y)?, Blend::new(alpha, beta, &y)?);
        let samples = sampler.pixels.zeros(&sampler.samples_shape())?;
        sampler.for_each_corner(|Corner { weight, values, .. }| {
            samples.compute([&samples, &weight, &values], |[sum, weight, value]| {
                weight.eq(0.0).select(sum, value.mul_add(weight, sum))
            })
        })?;
        blend.assign(&samples.reshape(y.shape())?)
    }

    fn cudnnSpatialTfSamplerBackward(
        _handle: Handle,
        transformer: SpatialTransformer,
        alpha: Scale,
        x: Input,
        beta: Scale,
        dx: Output,
        alpha_grid: Scale,
        dy: Input,
        grid: Source,
        beta_grid: Scale,
        dgrid: Destination,
    ) -> Result {
        check_alike(&[x.named(), dx.named()])?;
        check_floats(&[x.named(), dy.named()])?;
        let (sampler, dgrid) =
            (transformer.sampler(&x, grid, &dy)?, dgrid.dense(x.dtype(), &transformer.grid_shape())?);
        let (into_dx, into_dgrid) = (Blend::new(alpha, beta, &dx)?, Blend::new(alpha_grid, beta_grid, &dgrid)?);
        let dy = dy.reshape(&sampler.samples_shape())?;
        let dpixels = sampler.pixels.zeros(sampler.pixels.shape())?;
        let dpoints = sampler.pixels.zeros(&transformer.points_shape())?;
        let [dacross, ddown] = dpoints.insert_axis(1)?.unstack(3)?;
        sampler.for_each_corner(|Corner { index, weight, slopes, values }| {
            dpixels.scatter(Combine::Add, &map([&dy, &weight], |[dy, weight]| dy * weight)?, &index, 2)?;
            let dweight = nd4j_tensor::reduce(Reduction::Sum, &[1], [&dy, &values], |[dy, value]| dy * value)?;
            map_into(
                [&dacross, &ddown],
                [&dacross, &ddown, &dweight, &slopes[0], &slopes[1]],
                |[across, down, dweight, x_slope, y_slope]| {
                    [dweight.mul_add(x_slope, across), dweight.mul_add(y_slope, down)]
                },
            )
        })?;
        into_dx.assign(&dpixels.reshape(dx.shape())?)?;
        into_dgrid.assign(&dpoints.reshape(dgrid.shape())?)
    }
);
