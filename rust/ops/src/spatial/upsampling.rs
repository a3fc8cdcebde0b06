//! Upsampling by repeating each element. Unlike the other image ops, these default to channels last.

use super::geometry::Format;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("upsampling2d", "input; i: factorH, factorW, channelsFirst? -> output", |call| upsampling(call, 2))
        .also(&["upsampling"]),
    op("upsampling2d_bp", "input, dOutput; i: channelsFirst? -> dInput", |call| upsampling_bp(call, 2))
        .also(&["upsampling_bp"]),
    op("upsampling3d", "input; i: factorD, factorH, factorW, channelsFirst? -> output", |call| upsampling(call, 3)),
    op("upsampling3d_bp", "input, dOutput; i: channelsFirst? -> dInput", |call| upsampling_bp(call, 3)),
];

fn format(call: &Call, spatial_axes: usize, position: usize) -> Format {
    Format { spatial_axes, channels_last: call.int_or(position, 0) == 0 }
}

/// A view of `image` with each spatial axis split in two: the lengths of `small`, and the repeats.
fn split(image: &Tensor, small: &[usize]) -> Result<Tensor> {
    let spatial = small[2..].iter().zip(&image.shape()[2..]).flat_map(|(&length, large)| [length, large / length]);
    image.reshape(&small[..2].iter().copied().chain(spatial).collect::<Dims>())
}

fn upsampling(call: &Call, spatial_axes: usize) -> Result<Planned> {
    let (stored, format) = (call.numeric_input(0, "input")?, format(call, spatial_axes, spatial_axes));
    let input = format.image(stored, "input")?;
    let small = input.shape();
    let length = |axis: usize| Ok(small[2 + axis].saturating_mul(call.positive(axis, "the factor")?));
    let lengths: Dims = (0..spatial_axes).map(length).collect::<Result<_>>()?;
    let spec = Spec::new(stored.dtype(), &format.shape(small[0], small[1], &lengths)).ordered_like(stored);
    call.plan_direct(spec, |output| split(&format.image(output, "output")?, small)?.assign(&split(&input, small)?))
}

/// Sums `dOutput` over the repeats of each element. The factors follow from the shapes.
fn upsampling_bp(call: &Call, spatial_axes: usize) -> Result<Planned> {
    let (stored, format) = (call.numeric_input(0, "input")?, format(call, spatial_axes, 0));
    let (input, gradient) =
        (format.image(stored, "input")?, format.image(call.numeric_input(1, "dOutput")?, "dOutput")?);
    let (small, large) = (input.shape(), gradient.shape());
    ensure!(
        small[..2] == large[..2] && small.iter().zip(large).all(|(&small, large)| large.is_multiple_of(small)),
        "dOutput of shape {:?} is not an upsampling of shape {:?}",
        call.inputs[1].shape(),
        stored.shape()
    );
    call.plan_direct(Spec::like(stored).with_dtype(gradient.dtype().floating()), |result| {
        split(&gradient, small)?.reduce_into(Reduction::Sum, &split(&format.image(result, "dInput")?, small)?)
    })
}
