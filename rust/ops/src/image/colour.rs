//! Colour spaces and adjustments. The three channels lie along `axis`, by default the last. Hue runs from 0 to 1.

use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("rgb_to_hsv", "image; i: axis? -> converted", |call| plan_pixels(call, call.float_input(0, "image")?, to_hsv)),
    op("hsv_to_rgb", "image; i: axis? -> converted", |call| plan_pixels(call, call.float_input(0, "image")?, to_rgb)),
    op("rgb_to_yiq", "image; i: axis? -> converted", |call| plan_linear(call, RGB_TO_YIQ)),
    op("yiq_to_rgb", "image; i: axis? -> converted", |call| plan_linear(call, YIQ_TO_RGB)),
    op("rgb_to_yuv", "image; i: axis? -> converted", |call| plan_linear(call, RGB_TO_YUV)),
    op("yuv_to_rgb", "image; i: axis? -> converted", |call| plan_linear(call, YUV_TO_RGB)),
    op("rgb_to_grs", "image; i: axis? -> grey", to_grey),
    op("adjust_hue", "image, delta?; i: axis?; t: delta? -> adjusted", adjust_hue),
    op("adjust_saturation", "image, factor?; i: axis?; t: factor? -> adjusted", adjust_saturation),
    op("adjust_contrast", "image, factor?; t: factor? -> adjusted", adjust_contrast),
    op("adjust_contrast_v2", "image, factor?; t: factor? -> adjusted", adjust_contrast),
];

type Pixel<'a> = [Expr<'a>; 3];

/// The weights of the input's channels in each of the output's.
type Mixture = [[f64; 3]; 3];

const LUMA: [f64; 3] = [0.299, 0.587, 0.114];
const RGB_TO_YIQ: Mixture = [LUMA, [0.59590059, -0.27455667, -0.32134392], [0.2115, -0.52273617, 0.31119955]];
const YIQ_TO_RGB: Mixture =
    [[1.0, 0.95598634, 0.6208248], [1.0, -0.27201283, -0.64720424], [1.0, -1.10674021, 1.70423049]];
const RGB_TO_YUV: Mixture = [LUMA, [-0.14714119, -0.2888691, 0.43601035], [0.61497538, -0.51496512, -0.10001026]];
const YUV_TO_RGB: Mixture = [[1.0, 0.0, 1.13988303], [1.0, -0.394642334, -0.58062185], [1.0, 2.03206185, 0.0]];
const GREY: [f64; 3] = [0.2989, 0.587, 0.114];

fn plan_linear(call: &Call, mixture: Mixture) -> Result<Planned> {
    plan_pixels(call, call.float_input(0, "image")?, |pixel| mixture.map(|weights| mix(pixel, weights)))
}

/// One channel of brightness, which integer types truncate.
fn to_grey(call: &Call) -> Result<Planned> {
    let image = call.numeric_input(0, "image")?;
    let axis = channel_axis(call, image)?;
    let shape = nd4j_tensor::kept_shape(image.shape(), &[axis]);
    call.plan_direct(Spec::new(image.dtype(), &shape).ordered_like(image), |grey| {
        grey.select(axis, 0)?.compute(real(image)?.unstack(axis)?.each_ref(), |pixel| mix(pixel, GREY))
    })
}

/// Turns the hue of an RGB image by `delta`, between -1 and 1.
fn adjust_hue(call: &Call) -> Result<Planned> {
    let delta = call.input_or_real(1, 0, "delta")?;
    ensure!((-1.0..=1.0).contains(&delta), "delta must be between -1 and 1, but is {delta}");
    plan_pixels(call, call.numeric_input(0, "image")?, |pixel| {
        let [hue, saturation, value] = to_hsv(pixel);
        to_rgb([hue + delta, saturation, value])
    })
}

/// Multiplies the saturation of an RGB image by `factor`, keeping it between 0 and 1.
fn adjust_saturation(call: &Call) -> Result<Planned> {
    let factor = call.input_or_real(1, 0, "factor")?;
    plan_pixels(call, call.numeric_input(0, "image")?, |pixel| {
        let [hue, saturation, value] = to_hsv(pixel);
        to_rgb([hue, (saturation * factor).clamp(0.0, 1.0), value])
    })
}

/// Multiplies by `factor` each element's distance from the mean of its channel in its image.
fn adjust_contrast(call: &Call) -> Result<Planned> {
    let (image, factor) = (call.numeric_input(0, "image")?, call.input_or_real(1, 0, "factor")?);
    let rank = image.rank();
    ensure!(rank >= 3 || image.is_empty(), "image must have at least rank 3, but has shape {:?}", image.shape());
    call.plan_direct(Spec::like(image), |adjusted| {
        let mean = real(image)?.reduce(Reduction::Mean, &[rank - 3, rank - 2])?;
        adjusted.compute([image, &mean], |[x, mean]| (x - mean).mul_add(factor, mean))
    })
}

fn to_hsv<'a>([red, green, blue]: Pixel<'a>) -> Pixel<'a> {
    let value = red.max(green).max(blue);
    let chroma = value - red.min(green).min(blue);
    let near_red = (green - blue) / chroma + green.lt(blue) * 6.0;
    let elsewhere = value.eq(green).select((blue - red) / chroma + 2.0, (red - green) / chroma + 4.0);
    let hue = value.eq(red).select(near_red, elsewhere) / 6.0;
    [chroma.select(hue, 0.0), value.select(chroma / value, 0.0), value]
}

fn to_rgb<'a>([hue, saturation, value]: Pixel<'a>) -> Pixel<'a> {
    let chroma = value * saturation;
    // A channel is full within a sixth of a turn of its own hue, and least beyond a third.
    [0.0, 1.0 / 3.0, 2.0 / 3.0].map(|own_hue| {
        let turns = hue - own_hue;
        let sixths = (turns - turns.rint()).abs() * 6.0;
        value - chroma * (sixths - 1.0).clamp(0.0, 1.0)
    })
}

fn mix<'a>([first, second, third]: Pixel<'a>, weights: [f64; 3]) -> Expr<'a> {
    third.mul_add(weights[2], second.mul_add(weights[1], first * weights[0]))
}

fn plan_pixels(call: &Call, image: &Tensor, formula: impl for<'a> FnOnce(Pixel<'a>) -> Pixel<'a>) -> Result<Planned> {
    if image.is_empty() {
        return call.plan(Spec::like(image), |_| Ok(()));
    }
    let axis = channel_axis(call, image)?;
    call.plan(Spec::like(image), |output| {
        map_into(output.unstack(axis)?.each_ref(), real(image)?.unstack(axis)?.each_ref(), formula)
    })
}

fn channel_axis(call: &Call, image: &Tensor) -> Result<usize> {
    let axis = axis(call.int_or(0, -1), image.rank())?;
    ensure!(image.shape()[axis] == 3, "axis {axis} must hold 3 channels, but image has shape {:?}", image.shape());
    Ok(axis)
}

/// The image in a type whose formulas compute with fractions.
fn real(image: &Tensor) -> Result<Tensor> {
    image.cast(image.dtype().floating())
}
