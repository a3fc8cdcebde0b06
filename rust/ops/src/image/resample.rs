//! Applying a resize's taps, an axis at a time: as a gather if they only pick, and otherwise as banded matrix products.

use nd4j_core::fast::Tap;
use nd4j_core::{host, reclaim};
use nd4j_tensor::gemm;

use super::taps::Method;
use crate::prelude::*;

/// About how many pixels of the longer side one product covers. More waste work on zeros, and fewer on calls.
const PIXELS_PER_PRODUCT: usize = 32;

/// Resizes `images` into `output`, which is `[batch, new_height, new_width · channels]`.
pub(super) fn resample(method: Method, images: &Tensor, new_width: usize, output: &Tensor) -> Result {
    let ([batch, height, width, channels], new_height) = (images.dims("image")?, output.shape()[1]);
    let (rows, columns) = (Axis::new(method, height, new_height)?, Axis::new(method, width, new_width)?);
    let source = images.reshape(&[batch, height, width * channels])?;
    if matches!(method, Method::Nearest(..)) {
        return pick(&source, &rows.picks(1)?, &columns.picks(channels)?, output);
    }

    let dtype = output.dtype().widened();
    let source = source.cast(dtype)?;
    if output.is_row_major() {
        let pixels = source.reshape(images.shape())?;
        let resized = output.reshape(&[batch, new_height, new_width, channels])?;
        if output.device().resample(&pixels, &rows.pixels, &columns.pixels, &resized)? {
            return Ok(());
        }
    }
    // A product over several pixels multiplies by zeros, which would spread an infinity or a NaN.
    let finite = source.reduce(Reduction::Sum, &[0, 1, 2])?.item::<f64>("the sum")?.is_finite();
    // Along the width, the products work on the images turned on their side, in which a column of pixels is a long row.
    let along_width = |sideways: &Tensor, height: usize| {
        let result = source.scratch(&[batch, new_width, channels * height])?;
        columns.multiply(&sideways.reshape(&[batch, width, channels * height])?, finite, &result)?;
        result.reshape(&[batch, new_width * channels, height])?.transpose()
    };
    // Turning them takes a copy, which goes on the smaller side.
    if source.len() <= output.len() {
        let widened = along_width(&source.transpose()?.row_major()?, height)?;
        return output.write_as(dtype, |output| rows.multiply(&widened, finite, output));
    }
    let sideways = source.scratch(&[batch, width * channels, new_height])?;
    rows.multiply(&source, finite, &sideways.transpose()?)?;
    output.assign(&along_width(&sideways, new_height)?)
}

fn pick(source: &Tensor, rows: &[i64], columns: &[i64], output: &Tensor) -> Result {
    let rows = Tensor::vector(source.device(), rows)?;
    let columns = Tensor::vector(source.device(), columns)?;
    // Picking within rows costs more than picking rows, so it is done where there are fewer.
    if rows.len() <= source.shape()[1] {
        source.take(&rows, 1)?.take_into(&columns, 2, output)
    } else {
        source.take(&columns, 2)?.take_into(&rows, 1, output)
    }
}

/// The taps of each output pixel along an axis.
struct Axis {
    pixels: Vec<Vec<Tap>>,
    source_length: usize,
}

impl Axis {
    fn new(method: Method, from: usize, to: usize) -> Result<Axis> {
        // Each pixel has a small vector of its own.
        reclaim::admit(to.saturating_mul(size_of::<[Tap; 8]>()))?;
        let used = |index| method.taps(index, from, to).into_iter().filter(|&(_, weight)| weight != 0.0).collect();
        Ok(Axis { pixels: host::collected((0..to).map(used))?, source_length: from })
    }

    /// The source of each output element, where a pixel has one tap and `channels` elements.
    fn picks(&self, channels: usize) -> Result<Vec<i64>> {
        let elements = |&(pixel, _): &Tap| pixel * channels..(pixel + 1) * channels;
        let mut picks = host::with_capacity(self.pixels.len().saturating_mul(channels))?;
        picks.extend(self.pixels.iter().flatten().flat_map(elements).map(|element| element as i64));
        Ok(picks)
    }

    /// Resizes axis 1 of three, with a product for each output pixel or, if `grouped`, for several.
    fn multiply(&self, source: &Tensor, grouped: bool, output: &Tensor) -> Result {
        let fitting = PIXELS_PER_PRODUCT * self.pixels.len() / self.source_length;
        let size = if grouped { fitting.clamp(1, PIXELS_PER_PRODUCT) } else { 1 };
        for (index, group) in self.pixels.chunks(size).enumerate() {
            let read = || group.iter().flatten().map(|&(pixel, _)| pixel);
            let first = read().min().unwrap_or(0);
            let span = read().max().unwrap_or(0) + 1 - first;
            let mut weights = host::zeroed::<f64>(group.len() * span)?;
            for (row, taps) in weights.chunks_mut(span).zip(group) {
                taps.iter().for_each(|&(pixel, weight)| row[pixel - first] += weight);
            }
            let matrix = source.scratch(&[group.len(), span])?;
            matrix.write(&weights)?;
            gemm(1.0, &matrix, &source.narrow(1, first, span)?, 0.0, &output.narrow(1, index * size, group.len())?)?;
        }
        Ok(())
    }
}
