//! Runs a kernel on sixteen channels at a time, copied side by side into padded planes.
//!
//! Whatever the format, strides and rank, a kernel then sees each pixel as whole vectors, and a window as a table.

use std::ops::Range;

use nd4j_core::{Dims, Layout, Loops, Result, View, WindowAxis, host, reclaim};

use super::{batch, layouts};
use crate::gemm::Matrix;
use crate::memory::Scratch;
use crate::vector::Lanes;

pub(super) const CHANNELS: usize = 16;

/// One element of each of a block's channels. Lanes past the last channel hold any values.
pub(super) type Pixel<T> = [T; CHANNELS];

/// Larger padded planes would take too much memory for each thread.
const MOST_PIXELS: usize = 1 << 19;

/// Whether images of this size can be taken in planes.
pub(super) fn suit(window: &[WindowAxis], input: &Layout, output: &Layout) -> Result<bool> {
    let pixels = layouts::flattened(&input.padded(window, &output.shape()[2..])?)[2];
    if pixels > MOST_PIXELS || window.iter().any(|axis| axis.size > MOST_PIXELS) {
        return Ok(false);
    }
    // With a wide dilation a plane is mostly padding that no tap reads.
    let reads = window.iter().fold(layouts::flattened(output)[2], |reads, axis| reads.saturating_mul(axis.size));
    Ok(pixels / 4 <= layouts::flattened(input)[2].saturating_add(reads))
}

/// The pixel whose lanes `lane` gives.
#[inline(always)]
pub(super) fn pixel<T: Lanes>(mut lane: impl FnMut(usize) -> T) -> Pixel<T> {
    let mut pixel = [T::ZERO; CHANNELS];
    for (index, value) in pixel.iter_mut().enumerate() {
        *value = lane(index);
    }
    pixel
}

/// Folds the pixels of each window into `initial`, and gives `finish` the position and the result.
///
/// `step` gets the value so far, the tap's number and its pixel. Four windows go at once, to hide its latency.
#[inline(always)]
pub(super) fn fold_windows<T: Lanes>(
    plane: &[Pixel<T>],
    Windows { starts, taps }: Windows,
    initial: Pixel<T>,
    step: impl Fn(Pixel<T>, usize, Pixel<T>) -> Pixel<T>,
    mut finish: impl FnMut(usize, Pixel<T>),
) {
    let extent = taps.iter().max().map_or(0, |last| last + 1);
    for (group, starts) in starts.chunks(4).enumerate() {
        let window = |index: usize| &plane[starts[index.min(starts.len() - 1)]..][..extent];
        let (windows, mut values) = ([window(0), window(1), window(2), window(3)], [initial; 4]);
        for (number, &tap) in taps.iter().enumerate() {
            for (value, window) in values.iter_mut().zip(windows) {
                *value = step(*value, number, window[tap]);
            }
        }
        for (index, &value) in values.iter().enumerate().take(starts.len()) {
            finish(4 * group + index, value);
        }
    }
}

/// Where the windows lie in a padded plane.
#[derive(Clone, Copy)]
pub(super) struct Windows<'a> {
    /// The first pixel of the window at each position.
    pub(super) starts: &'a [usize],
    /// How far each tap lies from there.
    pub(super) taps: &'a [usize],
}

/// The arrays of a pass. At least one has the shape of the input, and one that of the output.
#[derive(Clone, Copy, Default)]
pub(super) struct Operands<'a> {
    pub(super) input: Option<&'a View>,
    pub(super) output: Option<&'a View>,
    pub(super) output_gradient: Option<&'a View>,
    pub(super) input_gradient: Option<&'a View>,
}

/// What a kernel works on. The planes of operands that are left out are empty.
pub(super) struct Block<'a, T> {
    pub(super) image: usize,
    pub(super) channels: Range<usize>,
    pub(super) windows: Windows<'a>,
    /// Padded.
    pub(super) input: &'a [Pixel<T>],
    /// A pixel for each position: the output, to be written, or its gradient.
    pub(super) positions: &'a mut [Pixel<T>],
    /// Padded, and cleared.
    pub(super) input_gradient: &'a mut [Pixel<T>],
}

/// [`for_each_block`] for a kernel that treats all channels alike: where it can, it takes the batch as more channels.
pub(super) fn for_any_channels<T: Lanes>(
    window: &[WindowAxis],
    operands: Operands,
    padding: T,
    kernel: &(dyn Fn(Block<T>) + Sync),
) -> Result {
    let all = [operands.input, operands.output, operands.output_gradient, operands.input_gradient];
    let mut merged = [const { None }; 4];
    for (view, merged) in all.into_iter().zip(&mut merged) {
        let Some(view) = view else { continue };
        let mut shape = Dims::from_slice(view.shape());
        (shape[0], shape[1]) = (1, shape[0] * shape[1]);
        let Some(layout) = view.reshape(&shape)? else { return for_each_block(window, operands, padding, kernel) };
        *merged = Some(view.with_layout(layout)?);
    }
    let [input, output, output_gradient, input_gradient] = merged.each_ref().map(Option::as_ref);
    for_each_block(window, Operands { input, output, output_gradient, input_gradient }, padding, kernel)
}

/// Runs `kernel` on each block of each image. The operands are checked, [`suit`] planes, and are all of type `T`.
pub(super) fn for_each_block<T: Lanes>(
    window: &[WindowAxis],
    operands: Operands,
    padding: T,
    kernel: &(dyn Fn(Block<T>) + Sync),
) -> Result {
    let Operands { input, output, output_gradient, input_gradient } = operands;
    let (Some(large), Some(small)) = (input.or(input_gradient), output.or(output_gradient)) else { return Ok(()) };
    let mut shape = Dims::from_slice(large.padded(window, &small.shape()[2..])?.shape());
    shape[..2].fill(1);
    let padded = Layout::row_major(&shape)?;
    let windows = padded.windows(window, &small.shape()[2..])?;
    // Neither table has more entries than the padded plane has pixels.
    reclaim::admit(padded.len().saturating_mul(size_of::<usize>()))?;
    let table = |axes: Range<usize>| layouts::offsets(&windows, axes).into_iter().map(isize::unsigned_abs).collect();
    let (taps, starts): (Vec<_>, Vec<_>) = (table(2..large.rank()), table(large.rank()..windows.rank()));

    let (interior, unpadded) = (padded.interior(window, large.shape())?, Layout::row_major(&small.shape()[2..])?);
    let reader = |view: Option<&View>, plane| view.map(|view| Transfer::new(view, view.address()?, plane)).transpose();
    let writer =
        |view: Option<&View>, plane| view.map(|view| Transfer::new(view, view.output_address()?, plane)).transpose();
    let (input, output_gradient) = (reader(input, &interior)?, reader(output_gradient, &unpadded)?);
    let (output, input_gradient) = (writer(output, &unpadded)?, writer(input_gradient, &interior)?);

    let (images, channels) = (large.shape()[0], large.shape()[1]);
    let across = channels.div_ceil(CHANNELS);
    batch::share(images * across, 4 * padded.len() + starts.len() * taps.len(), |blocks| {
        let mut image_plane = plane(if input.is_some() { padded.len() } else { 0 }, padding)?;
        let mut gradient_plane = plane(if input_gradient.is_some() { padded.len() } else { 0 }, T::ZERO)?;
        let mut positions = plane(starts.len(), T::ZERO)?;
        for block in blocks {
            let (image, channel) = (block / across, block % across * CHANNELS);
            let channels = channel..channels.min(channel + CHANNELS);
            for (transfer, plane) in [(&input, &mut image_plane), (&output_gradient, &mut positions)] {
                // SAFETY: the block lies inside the view, and the plane has the layout that the transfer was made for.
                transfer.iter().for_each(|transfer| unsafe { transfer.load(image, &channels, plane) });
            }
            kernel(Block {
                image,
                channels: channels.clone(),
                windows: Windows { starts: &starts, taps: &taps },
                input: image_plane.as_chunks().0,
                positions: positions.as_chunks_mut().0,
                input_gradient: gradient_plane.as_chunks_mut().0,
            });
            for (transfer, plane) in [(&output, &positions), (&input_gradient, &gradient_plane)] {
                // SAFETY: as above, and each task has its own blocks of the view.
                transfer.iter().for_each(|transfer| unsafe { transfer.store(image, &channels, plane) });
            }
            gradient_plane.fill(T::ZERO);
        }
        Ok(())
    })
}

fn plane<T: Lanes>(pixels: usize, value: T) -> Result<Scratch<T>> {
    let mut plane = Scratch::new(pixels * CHANNELS)?;
    plane.fill(value);
    Ok(plane)
}

/// How the blocks of an array map onto a plane.
pub(super) struct Transfer<T> {
    /// A line of pixels of the array's first image, with a column for each channel.
    line: Matrix<T>,
    image_stride: isize,
    plane_stride: isize,
    /// Each line's offset in the array, and its first pixel in the plane.
    lines: Vec<(isize, isize)>,
}

impl<T: Lanes> Transfer<T> {
    /// `plane` gives the pixel of each spatial index of `view`, whose first element lies at `address`.
    pub(super) fn new(view: &View, address: usize, plane: &Layout) -> Result<Transfer<T>> {
        let pixels = view.slice(0, 0, 1, 1)?.slice(1, 0, 1, 1)?;
        let mut loops = Loops::plan(pixels.shape(), &[&pixels, plane])?;
        let (length, strides) = loops.remove(0);
        let mut lines = host::with_capacity(loops.count())?;
        loops.for_each(0..loops.count(), |offsets| lines.push((offsets[0], plane.offset() + offsets[1])));
        let line = Matrix::new(address as *const T, [length, view.shape()[1]], [strides[0], view.strides()[1]]);
        Ok(Transfer { line, image_stride: view.strides()[0], plane_stride: strides[1], lines })
    }

    /// Each line of a block, in the array and in the plane.
    fn pairs(&self, image: usize, channels: &Range<usize>, plane: *const T) -> impl Iterator<Item = [Matrix<T>; 2]> {
        let stored = self.line.shifted(image as isize * self.image_stride).part(0..self.line.rows, channels.clone());
        let copy = Matrix::new(plane, [stored.rows, stored.columns], [self.plane_stride * CHANNELS as isize, 1]);
        self.lines.iter().map(move |&(offset, pixel)| [stored.shifted(offset), copy.shifted(pixel * CHANNELS as isize)])
    }

    /// # Safety
    /// The array is live and has this block, of sixteen channels at most, and `plane` has all the transfer's pixels.
    pub(super) unsafe fn load(&self, image: usize, channels: &Range<usize>, plane: &mut [T]) {
        // SAFETY: the caller makes the same promise.
        self.pairs(image, channels, plane.as_mut_ptr()).for_each(|[stored, copy]| unsafe { stored.copy_to(&copy) });
    }

    /// # Safety
    /// As for [`Transfer::load`], and nothing else uses that block of the array.
    pub(super) unsafe fn store(&self, image: usize, channels: &Range<usize>, plane: &[T]) {
        // SAFETY: the caller makes the same promise.
        self.pairs(image, channels, plane.as_ptr()).for_each(|[stored, copy]| unsafe { copy.copy_to(&stored) });
    }
}
