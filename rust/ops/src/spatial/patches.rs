//! Ops that lay an image's windows out side by side, their reverses, and grey-scale dilation.

use nd4j_core::WindowAxis;
use nd4j_tensor::dilate;

use super::geometry::{Format, Padding, Sliding, window_axis};
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("im2col", "image; i: kH, kW, sH, sW, pH, pW, dH, dW, paddingMode; t: paddingValue? -> columns", im2col),
    op("im2col_bp", "image, dColumns; i: kH, kW, sH, sW, pH, pW, dH, dW, paddingMode -> dImage", im2col_bp),
    op("col2im", "columns; i: sH, sW, pH, pW, height, width, dH, dW, unused -> image", col2im),
    op("extract_image_patches", "images; i: kH, kW, sH, sW, dH, dW, same -> patches", extract_image_patches),
    op("dilation2d", "input, weights, rates?, strides?; i: same, ratesAndStrides... -> output", dilation2d),
];

const NHWC: Format = Format { spatial_axes: 2, channels_last: true };

/// The window of `im2col`. Its padding mode decides only the number of positions: the padding is always as given.
fn given_window(call: &Call) -> Result<[WindowAxis; 2]> {
    let read_axis = |axis: usize| {
        let (size, stride) = (call.int(axis, "the kernel size")?, call.int(2 + axis, "the stride")?);
        window_axis(size, stride, call.int(4 + axis, "the padding")?, call.int(6 + axis, "the dilation")?)
    };
    Ok([read_axis(0)?, read_axis(1)?])
}

/// The windows of `[batch, channels, height, width]`, as `[batch, channels, kH, kW, positions down, positions across]`.
fn im2col(call: &Call) -> Result<Planned> {
    let image = call.numeric_input(0, "image")?;
    let [batch, channels, height, width] = image.dims("image")?;
    let positions = Sliding::read(call, 2, None)?.over(&[height, width])?.positions;
    let window = given_window(call)?;
    let spec = Spec::new(image.dtype(), &[batch, channels, window[0].size, window[1].size, positions[0], positions[1]]);
    call.plan_direct(spec, |columns| image.unfold_into(&window, call.real_or(0, 0.0), columns))
}

fn im2col_bp(call: &Call) -> Result<Planned> {
    let (image, gradient) = (call.numeric_input(0, "image")?, call.numeric_input(1, "dColumns")?);
    image.dims::<4>("image")?;
    gradient.dims::<6>("dColumns")?;
    let window = given_window(call)?;
    call.plan_direct(Spec::like(image), |result| gradient.fold_into(&window, result))
}

/// The reverse of `im2col`: each element of the image is the sum of its places in the columns.
fn col2im(call: &Call) -> Result<Planned> {
    let columns = call.numeric_input(0, "columns")?;
    let [batch, channels, sizes @ .., _, _] = columns.dims::<6>("columns")?;
    let read_axis = |axis: usize| {
        let (stride, padding) = (call.int(axis, "the stride")?, call.int(2 + axis, "the padding")?);
        window_axis(sizes[axis] as i64, stride, padding, call.int(6 + axis, "the dilation")?)
    };
    let window = [read_axis(0)?, read_axis(1)?];
    let spec = Spec::new(columns.dtype(), &[batch, channels, call.size(4, "height")?, call.size(5, "width")?]);
    call.plan_direct(spec, |image| columns.fold_into(&window, image))
}

fn tensorflow_padding(same: bool) -> Padding {
    if same { Padding::SameFromStart } else { Padding::Explicit }
}

/// The windows of NHWC images, as `[batch, positions down, positions across, kH · kW · channels]`.
fn extract_image_patches(call: &Call) -> Result<Planned> {
    let stored = call.numeric_input(0, "images")?;
    let [batch, height, width, channels] = stored.dims("images")?;
    let padding = tensorflow_padding(call.int(6, "same")? != 0);
    let read_axis = |axis: usize| {
        let (size, stride) = (call.int(axis, "the kernel size")?, call.int(2 + axis, "the stride")?);
        window_axis(size, stride, 0, call.int(4 + axis, "the dilation")?)
    };
    let geometry = Sliding { window: vec![read_axis(0)?, read_axis(1)?], padding }.over(&[height, width])?;
    let (window, positions) = (&geometry.window, &geometry.positions);
    let split = [batch, positions[0], positions[1], window[0].size, window[1].size, channels];
    let spec = Spec::new(stored.dtype(), &NHWC.shape(batch, nd4j_core::element_count(&split[3..])?, positions));
    call.plan(spec.ordered_like(stored), |patches| {
        let images = NHWC.image(stored, "images")?;
        patches
            .write_reshaped(&split, |patches| images.unfold_into(window, 0.0, &patches.permute(&[0, 5, 3, 4, 1, 2])?))
    })
}

/// The greatest sum of an element and its weight, `[kH, kW, channels]`, in each window of NHWC images.
///
/// The rates (dilations) and the strides have four elements each, of which the middle two count.
fn dilation2d(call: &Call) -> Result<Planned> {
    let (stored, weights) = (call.numeric_input(0, "input")?, call.float_input(1, "weights")?);
    let [batch, height, width, channels] = stored.dims("input")?;
    let [sizes @ .., _] = weights.dims::<3>("weights")?;
    weights.expect_shape("weights", &[sizes[0], sizes[1], channels])?;
    let steps = match call.inputs.get(2) {
        Some(rates) => [rates.to_vec()?, call.numeric_input(3, "strides")?.to_vec()?].concat(),
        None => call.ints_from(1).to_vec(),
    };
    let Some(([_, rates @ .., _], [_, strides @ .., _])) =
        steps.first_chunk::<4>().zip(steps.get(4..).and_then(<[i64]>::first_chunk::<4>))
    else {
        bail!("four rates and four strides are needed, but {steps:?} are given");
    };
    let read_axis = |axis: usize| window_axis(sizes[axis] as i64, strides[axis], 0, rates[axis]);
    let padding = tensorflow_padding(call.int(0, "same")? == 1);
    let geometry = Sliding { window: vec![read_axis(0)?, read_axis(1)?], padding }.over(&[height, width])?;
    call.plan(Spec::new(weights.dtype(), &NHWC.shape(batch, channels, &geometry.positions)), |output| {
        dilate(
            &geometry.window,
            &NHWC.image(stored, "input")?,
            &weights.move_axis(2, 0)?,
            &NHWC.image(output, "output")?,
        )
    })
}
