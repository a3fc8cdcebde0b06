//! Drawing on images.

use std::ops::RangeInclusive;

use crate::prelude::*;

pub(super) const OPS: &[Op] = &[op("draw_bounding_boxes", "images, boxes, colours? -> drawn", draw_bounding_boxes)];

/// TensorFlow's colours, as RGBA.
const PALETTE: [[f32; 4]; 10] = [
    [1.0, 1.0, 0.0, 1.0],
    [0.0, 0.0, 1.0, 1.0],
    [1.0, 0.0, 0.0, 1.0],
    [0.0, 1.0, 0.0, 1.0],
    [0.5, 0.0, 0.5, 1.0],
    [0.5, 0.5, 0.0, 1.0],
    [0.5, 0.0, 0.0, 1.0],
    [0.0, 0.0, 0.5, 1.0],
    [0.0, 1.0, 1.0, 1.0],
    [1.0, 0.0, 1.0, 1.0],
];

/// Outlines each image's boxes, `[top, left, bottom, right]` as fractions of the image, taking the rows of `colours`
/// in turn. What falls outside the image is not drawn, nor is a box that is inside out.
fn draw_bounding_boxes(call: &Call) -> Result<Planned> {
    let (images, boxes) = (call.numeric_input(0, "images")?, call.float_input(1, "boxes")?);
    let [batch, height, width, channels] = images.dims("images")?;
    let [_, count, _] = boxes.dims("boxes")?;
    boxes.expect_shape("boxes", &[batch, count, 4])?;
    let colours = colours(call, channels)?;
    call.plan(Spec::like(images), |drawn| {
        drawn.assign(images)?;
        for (index, &[top, left, bottom, right]) in boxes.to_vec::<f32>()?.as_chunks().0.iter().enumerate() {
            let pixel = |fraction: f32, length: usize| (fraction * (length - 1) as f32) as i64;
            let (rows, columns) =
                (pixel(top, height)..=pixel(bottom, height), pixel(left, width)..=pixel(right, width));
            let image = drawn.select(0, index / count)?;
            let colour = colours.select(0, index % count % colours.shape()[0])?;
            draw_ends(&image, &rows, &columns, &colour)?;
            draw_ends(&image.swap_axes(0, 1)?, &columns, &rows, &colour)?;
        }
        Ok(())
    })
}

/// Draws the first and the last row of a box.
fn draw_ends(image: &Tensor, rows: &RangeInclusive<i64>, columns: &RangeInclusive<i64>, colour: &Tensor) -> Result {
    let [height, width, _] = image.dims("an image")?;
    let (first, last) = (0.max(*columns.start()), (width as i64 - 1).min(*columns.end()));
    if rows.is_empty() || first > last {
        return Ok(());
    }
    for row in [*rows.start(), *rows.end()].into_iter().filter(|row| (0..height as i64).contains(row)) {
        image.select(0, row as usize)?.narrow(0, first as usize, (last - first + 1) as usize)?.assign(colour)?;
    }
    Ok(())
}

fn colours(call: &Call, channels: usize) -> Result<Tensor> {
    let colours = match call.optional_input(2) {
        Some(given) => given.clone(),
        None if channels == 1 => Tensor::from_slice(call.device, &[1, 1], &[1f32])?,
        None => Tensor::from_slice(call.device, &[PALETTE.len(), 4], PALETTE.as_flattened())?,
    };
    let [_, components] = colours.dims("colours")?;
    ensure!(components >= channels, "colours have {components} components, but images have {channels} channels");
    colours.narrow(1, 0, channels)
}
