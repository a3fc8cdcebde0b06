//! Cutting boxes out of images.

use nd4j_core::host;

use crate::prelude::*;

pub(super) const OPS: &[Op] =
    &[op("crop_and_resize", "images, boxes, image_indices, size; i: nearest?; t: outside? -> crops", crop_and_resize)];

/// Samples each box, `[y1, x1, y2, x2]` as fractions of its image, on a grid of `size` that takes in its corners.
/// The sampling is bilinear unless `nearest`. A point beyond the image gives `outside`.
fn crop_and_resize(call: &Call) -> Result<Planned> {
    let (images, boxes) = (call.numeric_input(0, "images")?, call.numeric_input(1, "boxes")?);
    let [batch, height, width, channels] = images.dims("images")?;
    let [count, _] = boxes.dims("boxes")?;
    boxes.expect_shape("boxes", &[count, 4])?;
    let indices = call.integer_input(2, "image_indices")?;
    ensure!(indices.len() == count, "there are {count} boxes, but image_indices has shape {:?}", indices.shape());
    let [crop_height, crop_width] = super::resize::size(&call.integer_input(3, "size")?.to_vec()?)?;
    let (nearest, outside) = (call.int_or(0, 0) != 0, call.real_or(0, 0.0));

    let spec = Spec::new(images.dtype(), &[count, crop_height, crop_width, channels]).ordered_like(images);
    call.plan(spec, |crops| {
        if let Some(index) = indices.to_vec::<i64>()?.into_iter().find(|index| !(0..batch as i64).contains(index)) {
            bail!("image index {index} is out of range for {batch} images");
        }
        let corners: Vec<f64> = boxes.to_vec()?;
        let rows = Samples::new(call, &corners, 0, &[count, crop_height, 1, 1], height, nearest)?;
        let columns = Samples::new(call, &corners, 1, &[count, 1, crop_width, 1], width, nearest)?;
        let (pixels, indices) =
            (images.reshape(&[batch * height * width, channels])?, indices.reshape(&[count, 1, 1, 1])?);
        let sample = |row: &Tensor, column: &Tensor| {
            let positions = map_as(DType::I64, [&indices, row, column], |[image, row, column]| {
                (image * height as i64 + row) * width as i64 + column
            })?;
            pixels.take(&positions.select(3, 0)?, 0)
        };
        let top_left = sample(&rows.before, &columns.before)?;
        if nearest {
            return crops.compute([&top_left, &rows.inside, &columns.inside], |[pixel, row_inside, column_inside]| {
                row_inside.and(column_inside).select(pixel, outside)
            });
        }
        let (top_right, bottom_left) = (sample(&rows.before, &columns.after)?, sample(&rows.after, &columns.before)?);
        let bottom_right = sample(&rows.after, &columns.after)?;
        crops.compute(
            [
                &top_left,
                &top_right,
                &bottom_left,
                &bottom_right,
                &rows.fraction,
                &columns.fraction,
                &rows.inside,
                &columns.inside,
            ],
            |[top_left, top_right, bottom_left, bottom_right, down, across, row_inside, column_inside]| {
                let top = (top_right - top_left).mul_add(across, top_left);
                let bottom = (bottom_right - bottom_left).mul_add(across, bottom_left);
                row_inside.and(column_inside).select((bottom - top).mul_add(down, top), outside)
            },
        )
    })
}

/// Where each box's grid falls along one axis of the image.
struct Samples {
    before: Tensor,
    after: Tensor,
    /// How far it is from `before` to `after`.
    fraction: Tensor,
    inside: Tensor,
}

impl Samples {
    /// `axis` is 0 for rows and 1 for columns, and the image has `length` pixels along it.
    fn new(
        call: &Call,
        corners: &[f64],
        axis: usize,
        shape: &[usize],
        length: usize,
        nearest: bool,
    ) -> Result<Samples> {
        let (count, last) = (shape[1 + axis], length as f64 - 1.0);
        let grid = |corners: &[f64]| {
            let (start, end) = (corners[axis], corners[axis + 2]);
            (0..count).map(move |step| {
                let share = if count > 1 { step as f64 / (count - 1) as f64 } else { 0.5 };
                ((start * (1.0 - share) + end * share) * last) as f32
            })
        };
        let places = Tensor::from_slice(call.device, shape, &host::collected(corners.chunks(4).flat_map(grid))?)?;
        let samples = Samples {
            before: places.like(DType::I64)?,
            after: places.like(DType::I64)?,
            fraction: places.like(DType::F32)?,
            inside: places.like(DType::Bool)?,
        };
        map_into([&samples.before, &samples.after, &samples.fraction, &samples.inside], [&places], |[place]| {
            let inside = place.ge(0.0).and(place.le(last));
            let place = inside.select(if nearest { place.round() } else { place }, 0.0);
            [place.floor(), place.ceil(), place - place.floor(), inside]
        })?;
        Ok(samples)
    }
}
