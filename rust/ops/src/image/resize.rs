//! Resizing a batch of images, or one image of rank 3.
//!
//! The new `[height, width]` is input 1, or else the first two integer arguments. `keep_aspect` takes the width from
//! the height.

use super::resample::resample;
use super::taps::{Grid, Kernel, Method, Rounding};
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("resize_bilinear", "image, size?; i: height?, width?; b: align_corners?, half_pixel? -> resized", bilinear),
    op(
        "resize_nearest_neighbor",
        "image, size?; i: height?, width?; b: align_corners?, half_pixel? -> resized",
        nearest,
    ),
    op("resize_bicubic", "image, size; b: align_corners?, half_pixel? -> resized", bicubic),
    op("resize_area", "image, size?; i: height?, width?; b: align_corners? -> resized", area),
    op(
        "resize_images",
        "image, size?, method?; i: height?, width?, method?; b: align_corners?, keep_aspect? -> resized",
        resize_images,
    ),
    op(
        "image_resize",
        "image, size; i: method?, grid?, rounding?; t: coefficient?; b: keep_aspect?, antialias?, exclude_outside? \
         -> resized",
        image_resize,
    ),
];

/// The cubic of TensorFlow 1, and Keys's own.
const OLD_COEFFICIENT: f64 = -0.75;
const KEYS_COEFFICIENT: f64 = -0.5;

/// Floating-point images keep their type, and others become FLOAT.
fn bilinear(call: &Call) -> Result<Planned> {
    let dtype = call.input(0, "image")?.dtype();
    let method = Method::Linear(flagged_grid(call, is_half_pixel(call))?);
    plan_resize(call, method, dtype.floating(), false)
}

fn nearest(call: &Call) -> Result<Planned> {
    let method = nearest_on(flagged_grid(call, is_half_pixel(call))?);
    plan_resize(call, method, call.input(0, "image")?.dtype(), false)
}

fn bicubic(call: &Call) -> Result<Planned> {
    plan_resize(call, cubic_on(flagged_grid(call, is_half_pixel(call))?), DType::F32, false)
}

fn area(call: &Call) -> Result<Planned> {
    plan_resize(call, Method::Area(flagged_grid(call, false)?), DType::F32, false)
}

/// `method` is 0 for bilinear, 1 for nearest, 2 for bicubic or 3 for area, as the ops of those names do them.
fn resize_images(call: &Call) -> Result<Planned> {
    let grid = flagged_grid(call, false)?;
    let code = match call.inputs {
        [_, _, method, ..] => method.item("method")?,
        [_, _] => call.int_or(0, 0),
        _ => call.int_or(2, 0),
    };
    let method = choose("method", code, [Method::Linear(grid), nearest_on(grid), cubic_on(grid), Method::Area(grid)])?;
    let keep_aspect = call.bool_or(1, false);
    plan_resize(call, method, DType::F32, keep_aspect)
}

/// `method`, `grid` and `rounding` are the codes of ND4J's `ImageResizeMethod`, `CoordinateTransformationMode` and
/// `NearestMode`. Only nearest, and bicubic without `antialias`, may leave the half-pixel grid or take in what is
/// outside. Nearest keeps the image's type, and the others give FLOAT.
fn image_resize(call: &Call) -> Result<Planned> {
    const NEAREST: i64 = 1;
    let image = call.input(0, "image")?;
    call.input(1, "size")?;
    let (code, antialias, exclude_outside) = (call.int_or(0, 0), call.bool_or(1, false), call.bool_or(2, true));
    let grids = [Grid::Asymmetric, Grid::HalfPixel, Grid::HalfPixelFromEdge];
    let grid = choose("grid", call.int_or(1, if code == NEAREST { 2 } else { 1 }), grids)?;
    let rounding =
        choose("rounding", call.int_or(2, 0), [Rounding::Down, Rounding::HalfDown, Rounding::HalfUp, Rounding::Up])?;
    let coefficient = call.real_or(0, KEYS_COEFFICIENT);
    let filter = |kernel| Method::Filter { kernel, antialias };
    let methods = [
        filter(Kernel::Triangle),
        Method::Nearest(grid, rounding),
        if antialias {
            filter(Kernel::Cubic(coefficient))
        } else {
            Method::Cubic { grid, coefficient, exclude_outside }
        },
        Method::Area(Grid::Asymmetric),
        filter(Kernel::Gaussian),
        filter(Kernel::Lanczos(3.0)),
        filter(Kernel::Lanczos(5.0)),
        filter(Kernel::Mitchell),
    ];
    let method = choose("method", code, methods)?;
    ensure!(
        matches!(method, Method::Nearest(..) | Method::Cubic { .. }) || (grid == Grid::HalfPixel && exclude_outside),
        "method {code} needs the half-pixel grid and exclude_outside"
    );
    let keep_aspect = call.bool_or(0, false);
    plan_resize(call, method, if code == NEAREST { image.dtype() } else { DType::F32 }, keep_aspect)
}

fn is_half_pixel(call: &Call) -> bool {
    call.bool_or(1, false)
}

fn flagged_grid(call: &Call, half_pixel: bool) -> Result<Grid> {
    let align_corners = call.bool_or(0, false);
    match (align_corners, half_pixel) {
        (false, false) => Ok(Grid::Asymmetric),
        (true, false) => Ok(Grid::AlignedCorners),
        (false, true) => Ok(Grid::HalfPixel),
        (true, true) => bail!("align_corners and half_pixel must not both be true"),
    }
}

fn nearest_on(grid: Grid) -> Method {
    match grid {
        Grid::AlignedCorners => Method::Nearest(grid, Rounding::HalfUp),
        Grid::HalfPixel => Method::Nearest(Grid::HalfPixelFromEdge, Rounding::Down),
        _ => Method::Nearest(grid, Rounding::Down),
    }
}

fn cubic_on(grid: Grid) -> Method {
    let exclude_outside = grid == Grid::HalfPixel;
    Method::Cubic {
        grid,
        coefficient: if exclude_outside { KEYS_COEFFICIENT } else { OLD_COEFFICIENT },
        exclude_outside,
    }
}

fn choose<T: Copy, const N: usize>(name: &str, code: i64, choices: [T; N]) -> Result<T> {
    ensure!((0..N as i64).contains(&code), "{name} must be between 0 and {}, but is {code}", N - 1);
    Ok(choices[code as usize])
}

/// A height and a width.
pub(super) fn size(values: &[i64]) -> Result<[usize; 2]> {
    lengths(values, "size")?[..]
        .try_into()
        .map_err(|_| invalid!("size must be a height and a width, but is {values:?}"))
}

fn plan_resize(call: &Call, method: Method, dtype: DType, keep_aspect: bool) -> Result<Planned> {
    let image = call.numeric_input(0, "image")?;
    let (leading, height, width, channels) = match *image.shape() {
        [ref leading @ .., height, width, channels] if leading.len() <= 1 => (leading, height, width, channels),
        _ => bail!("image must have rank 3 or 4, but has shape {:?}", image.shape()),
    };
    let [new_height, new_width] = match call.inputs.get(1) {
        Some(given) => size(&given.to_vec()?)?,
        None => size(&[call.int(0, "height")?, call.int(1, "width")?])?,
    };
    let new_width =
        if keep_aspect && height > 0 { new_height.saturating_mul(width).div_ceil(height) } else { new_width };
    let spec = Spec::new(dtype, &[leading, &[new_height, new_width, channels]].concat());

    call.plan(spec, |resized| {
        ensure!(!image.is_empty(), "image of shape {:?} has no pixels to resize", image.shape());
        let batch = leading.iter().product();
        let images = image.reshape(&[batch, height, width, channels])?;
        resized.write_reshaped(&[batch, new_height, new_width * channels], |rows| {
            resample(method, &images, new_width, rows)
        })
    })
}
