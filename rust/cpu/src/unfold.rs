//! `unfold` and `fold`. Once an image is padded its windows are a strided view of it, so both are plain passes.

use nd4j_core::expr::{Compute, Recorder};
use nd4j_core::{DType, Device, Dims, Layout, Loops, Result, View, WindowAxis, ensure};

use crate::Cpu;
use crate::number::with_word;
use crate::pool::{self, Shared};

/// An innermost loop of fewer turns is replaced by a list of offsets, of this length at most.
const SHORT_RUN: usize = 16;
const MOST_LISTED: usize = 1024;

/// Elements that are worth a thread.
const GRAIN: usize = 16 << 10;

/// See [`Device::unfold`].
pub(crate) fn unfold(input: &View, window: &[WindowAxis], fill: f64, columns: &View) -> Result {
    let positions = positions(input, window, columns)?;
    if columns.is_empty() {
        return Ok(());
    }
    let padded = pad(input, window, positions, fill)?;
    let windows = padded.with_layout(padded.windows(window, positions)?)?;
    let loops = Loops::plan(columns.shape(), &[columns, &windows])?;
    if loops.lengths()[0] >= SHORT_RUN {
        return Cpu.copy(&windows, columns);
    }
    with_word!(columns.dtype().size(), Word => copy_listed::<Word>(loops, &windows, columns))
}

/// Copies through a list of the offsets in the innermost `loops`, which are too short to run well. That is so when
/// the taps of a window lie side by side in `columns`, as DL4J has them.
fn copy_listed<Word: Copy>(mut loops: Loops, windows: &View, columns: &View) -> Result {
    let mut listed = vec![(0, 0)];
    while loops.count() > 1 && listed.len() * loops.lengths()[0] <= MOST_LISTED {
        let (length, strides) = loops.remove(0);
        let turn = |turn: isize| {
            let (to_offset, from_offset) = (turn * strides[0], turn * strides[1]);
            listed.iter().map(move |(to, from)| (to + to_offset, from + from_offset))
        };
        listed = (0..length as isize).flat_map(turn).collect();
    }
    let (source, target) = (Shared::<Word>::at(windows.address()?), Shared::<Word>::at(columns.output_address()?));
    pool::for_each_range(loops.count(), GRAIN / listed.len(), |turns| {
        loops.for_each(turns, |offsets| {
            let (target, source) = (target.offset(offsets[0]), source.offset(offsets[1]));
            for &(to, from) in &listed {
                // SAFETY: the loops and the list together give each index of the two views once.
                unsafe { *target.offset(to) = *source.offset(from) };
            }
        });
    });
    Ok(())
}

/// See [`Device::fold`].
pub(crate) fn fold(columns: &View, window: &[WindowAxis], output: &View) -> Result {
    let positions = positions(output, window, columns)?;
    if columns.is_empty() {
        return fill(output, 0.0);
    }
    let dtype = if output.dtype().is_float() { output.dtype().widened() } else { output.dtype() };
    let in_place = dtype == output.dtype() && !output.needs_padding(window, positions)?;
    let sums = if in_place { output.clone() } else { padded_like(output, dtype, window, positions)? };
    fill(&sums, 0.0)?;
    add_windows(columns, &sums.with_layout(sums.windows(window, positions)?)?, window)?;
    if in_place { Ok(()) } else { Cpu.copy(&sums.with_layout(sums.interior(window, output.shape())?)?, output) }
}

/// Adds `columns` to `windows`, in as few passes as keep the elements of each pass distinct.
fn add_windows(columns: &View, windows: &View, window: &[WindowAxis]) -> Result {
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
        Cpu.map(&add, &[&to, &columns.with_layout(from)?], &[&to])?;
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
fn pad(image: &View, window: &[WindowAxis], positions: &[usize], value: f64) -> Result<View> {
    if !image.needs_padding(window, positions)? {
        return Ok(image.clone());
    }
    let padded = padded_like(image, image.dtype(), window, positions)?;
    fill(&padded, value)?;
    Cpu.copy(image, &padded.with_layout(padded.interior(window, image.shape())?)?)?;
    Ok(padded)
}

fn padded_like(image: &Layout, dtype: DType, window: &[WindowAxis], positions: &[usize]) -> Result<View> {
    View::allocate(crate::device(), dtype, image.padded(window, positions)?)
}

fn fill(view: &View, value: f64) -> Result {
    let recorder = Recorder::new(Compute::covering([view.dtype()]));
    Cpu.map(&recorder.finish(&[recorder.constant(value)]), &[], &[view])
}
