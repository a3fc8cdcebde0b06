//! Shrinking images, a row at a time: its source rows are blended in the cache, and then its pixels from those.

use nd4j_core::fast::Tap;
use nd4j_core::{Result, View, bail, ensure};

use crate::pool::{self, Shared};
use crate::simd::vectorised;
use crate::vector::Lanes;

/// Multiplications that are worth a thread.
const GRAIN: usize = 8 << 10;

/// If the taps reach at most one source column in this many, only those columns are blended.
const SPARSE: usize = 8;

/// The taps of every output pixel along an axis, in one list.
struct Taps<T> {
    taps: Vec<(usize, T)>,
    /// Where each pixel's taps start, and where the last pixel's end.
    bounds: Vec<usize>,
}

impl<T: Lanes> Taps<T> {
    fn new(pixels: &[Vec<Tap>], source_length: usize) -> Result<Taps<T>> {
        let (mut taps, mut bounds) = (Vec::new(), vec![0]);
        for pixel in pixels {
            taps.extend(pixel.iter().map(|&(source, weight)| (source, T::from_f64(weight))));
            bounds.push(taps.len());
        }
        ensure!(
            taps.iter().all(|tap| tap.0 < source_length),
            "a tap lies beyond the {source_length} pixels of its axis"
        );
        Ok(Taps { taps, bounds })
    }

    #[inline(always)]
    fn of(&self, pixel: usize) -> &[(usize, T)] {
        &self.taps[self.bounds[pixel]..self.bounds[pixel + 1]]
    }
}

/// See [`SpatialPaths::resample`](nd4j_core::fast::SpatialPaths::resample). Both views are row-major and not empty,
/// and lie apart.
pub(super) fn resample<T: Lanes>(images: &View, rows: &[Vec<Tap>], columns: &[Vec<Tap>], output: &View) -> Result {
    let &[batch, height, width, channels] = images.shape() else { bail!("images must have rank 4") };
    let shape = [batch, rows.len(), columns.len(), channels];
    ensure!(output.shape() == shape, "the output must have shape {shape:?}, not {:?}", output.shape());
    let (down, across) = (Taps::<T>::new(rows, height)?, Taps::<T>::new(columns, width)?);
    let (source, target) = (Shared::<T>::at(images.address()?), Shared::<T>::at(output.output_address()?));
    let (image_length, row_length) = (height * width * channels, columns.len() * channels);
    pool::for_each_range(batch * rows.len(), GRAIN / (across.taps.len().max(1) * channels), |numbers| {
        let mut blended = vec![T::ZERO; width * channels];
        for number in numbers {
            let (image, taps) = (number / rows.len(), down.of(number % rows.len()));
            // SAFETY: both views are dense and lie apart, and each task has its own rows of the output.
            let (image, row) = unsafe {
                (
                    std::slice::from_raw_parts(source.offset((image * image_length) as isize), image_length),
                    std::slice::from_raw_parts_mut(target.offset((number * row_length) as isize), row_length),
                )
            };
            vectorised(
                #[inline(always)]
                || match channels {
                    1 => make_row::<T, 1>(image, taps, &across, &mut blended, row, 1),
                    3 => make_row::<T, 3>(image, taps, &across, &mut blended, row, 3),
                    4 => make_row::<T, 4>(image, taps, &across, &mut blended, row, 4),
                    _ => make_row::<T, 1>(image, taps, &across, &mut blended, row, channels),
                },
            );
        }
    });
    Ok(())
}

/// Works on `N` channels at a time, which divides `channels`.
#[inline(always)]
fn make_row<T: Lanes, const N: usize>(
    image: &[T],
    down: &[(usize, T)],
    across: &Taps<T>,
    blended: &mut [T],
    row: &mut [T],
    channels: usize,
) {
    let (length, groups) = (blended.len(), channels / N);
    if across.taps.len() * SPARSE * channels <= length {
        let (image, blended) = (image.as_chunks::<N>().0, blended.as_chunks_mut::<N>().0);
        for &(pixel, _) in &across.taps {
            for group in pixel * groups..(pixel + 1) * groups {
                blended[group] = blend(&image[group..], down, length / N);
            }
        }
    } else {
        blended.fill(T::ZERO);
        for &(source, weight) in down {
            for (sum, &value) in blended.iter_mut().zip(&image[source * length..][..length]) {
                *sum = *sum + value * weight;
            }
        }
    }
    let blended = blended.as_chunks::<N>().0;
    for (pixel, values) in row.as_chunks_mut::<N>().0.chunks_exact_mut(groups).enumerate() {
        for (group, value) in values.iter_mut().enumerate() {
            *value = blend(&blended[group..], across.of(pixel), groups);
        }
    }
}

/// The weighted sum of the values that the taps pick, which lie `stride` apart.
#[inline(always)]
fn blend<T: Lanes, const N: usize>(values: &[[T; N]], taps: &[(usize, T)], stride: usize) -> [T; N] {
    let mut sums = [T::ZERO; N];
    for &(source, weight) in taps {
        for (sum, &value) in sums.iter_mut().zip(&values[source * stride]) {
            *sum = *sum + value * weight;
        }
    }
    sums
}
