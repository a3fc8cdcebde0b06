//! `unfold` and `fold` for any device. Once an image is padded its windows are a strided view of it, so both are plain
//! passes.

use crate::expr::{Compute, Recorder};
use crate::{DType, Device, Dims, Layout, Result, View, WindowAxis, ensure};

/// What [`Device::unfold`] copies into `columns`.
pub fn windows(
    device: &'static dyn Device,
    input: &View,
    window: &[WindowAxis],
    fill: f64,
    columns: &View,
) -> Result<View> {
    let positions = positions(input, window, columns)?;
    if columns.is_empty() {
        return Ok(columns.clone());
    }
    let padded = pad(device, input, window, positions, fill)?;
    padded.with_layout(padded.windows(window, positions)?)
}

/// See [`Device::fold`].
pub fn fold(device: &'static dyn Device, columns: &View, window: &[WindowAxis], output: &View) -> Result {
    let positions = positions(output, window, columns)?;
    if columns.is_empty() {
        return fill(device, output, 0.0);
    }
    let dtype = if output.dtype().is_float() { output.dtype().widened() } else { output.dtype() };
    let in_place = dtype == output.dtype() && !output.needs_padding(window, positions)?;
    let sums = if in_place { output.clone() } else { padded_like(device, output, dtype, window, positions)? };
    fill(device, &sums, 0.0)?;
    add_windows(device, columns, &sums.with_layout(sums.windows(window, positions)?)?, window)?;
    if in_place { Ok(()) } else { device.copy(&sums.with_layout(sums.interior(window, output.shape())?)?, output) }
}

/// Adds `columns` to `windows`, in as few passes as keep the elements of each pass distinct.
fn add_windows(device: &'static dyn Device, columns: &View, windows: &View, window: &[WindowAxis]) -> Result {
    let shape = columns.shape();
    let overlapping = window.iter().enumerate().filter(|(_, axis)| axis.extent() > axis.stride);
    let stepped: Dims = overlapping
        .map(|(axis, _)| (2 + axis, 2 + window.len() + axis))
        .map(|(taps, positions)| if shape[taps] <= shape[positions] { taps } else { positions })
        .collect();
    let recorder = Recorder::new(Compute::covering([windows.dtype()]));
    let add = recorder.finish(&[recorder.input(0) + recorder.input(1)]);
    for pass in 0..stepped.iter().map(|&axis| shape[axis]).product() {
        let (mut from, mut to, mut rest) = (columns.layout().clone(), windows.layout().clone(), pass);
        for &axis in &stepped {
            let index = rest % shape[axis];
            (from, to, rest) = (from.slice(axis, index, 1, 1)?, to.slice(axis, index, 1, 1)?, rest / shape[axis]);
        }
        let to = windows.with_layout(to)?;
        device.map(&add, &[&to, &columns.with_layout(from)?], &[&to])?;
    }
    Ok(())
}

/// The positions of `columns`, once it is known to fit the image and the window.
fn positions<'a>(image: &View, window: &[WindowAxis], columns: &'a View) -> Result<&'a [usize]> {
    let fits = image.rank() == 2 + window.len()
        && columns.rank() == 2 + 2 * window.len()
        && columns.shape()[..2] == image.shape()[..2]
        && window.iter().zip(&columns.shape()[2..]).all(|(axis, &taps)| axis.size == taps);
    ensure!(fits, "columns of shape {:?} do not fit shape {:?} and {window:?}", columns.shape(), image.shape());
    ensure!(image.dtype() == columns.dtype(), "the image is {}, but its columns {}", image.dtype(), columns.dtype());
    Ok(&columns.shape()[2 + window.len()..])
}

/// The image with all the padding that the windows reach: itself if they reach none.
fn pad(
    device: &'static dyn Device,
    image: &View,
    window: &[WindowAxis],
    positions: &[usize],
    value: f64,
) -> Result<View> {
    if !image.needs_padding(window, positions)? {
        return Ok(image.clone());
    }
    let padded = padded_like(device, image, image.dtype(), window, positions)?;
    fill(device, &padded, value)?;
    device.copy(image, &padded.with_layout(padded.interior(window, image.shape())?)?)?;
    Ok(padded)
}

fn padded_like(
    device: &'static dyn Device,
    image: &Layout,
    dtype: DType,
    window: &[WindowAxis],
    positions: &[usize],
) -> Result<View> {
    View::allocate(device, dtype, image.padded(window, positions)?)
}

fn fill(device: &'static dyn Device, view: &View, value: f64) -> Result {
    let recorder = Recorder::new(Compute::covering([view.dtype()]));
    device.map(&recorder.finish(&[recorder.constant(value)]), &[], &[view])
}
