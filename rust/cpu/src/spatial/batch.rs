//! A batch of images, taken a few at a time, and the tables through which the matrix kernel reads their windows.

use std::ops::Range;

use nd4j_core::{DType, Device, Layout, Result, View, WindowAxis};

use super::layouts;
use crate::gemm::kernel::ROW_GROUP;
use crate::gemm::{TASK_CYCLES, even_size};
use crate::{Cpu, arrays, pool};

/// Positions that are multiplied by one panel of weights before the next.
pub(super) const BLOCK_POSITIONS: usize = 11 * ROW_GROUP;

/// How a batch is cut into chunks of whole images, and where the windows of a chunk lie.
pub(super) struct Chunks<'a> {
    window: &'a [WindowAxis],
    batch: usize,
    /// Images in a chunk. The last may have fewer.
    pub(super) images: usize,
    /// Positions in an image.
    pub(super) positions: usize,
    /// The layout of a chunk's padded copy, or of the chunk itself if it is read in place.
    layout: Layout,
    in_place: bool,
    /// `[images, channels, taps.., positions..]`, in that copy or else in the batch itself.
    pub(super) windows: Layout,
}

impl<'a> Chunks<'a> {
    /// Chunks that are read in place, unless they need padding.
    pub(super) fn for_reading(window: &'a [WindowAxis], images: &Layout, output: &Layout) -> Result<Chunks<'a>> {
        let copied = images.needs_padding(window, &output.shape()[2..])?;
        Chunks::new(window, images, output, copied.then(|| layouts::is_channels_last(images)))
    }

    /// Chunks that always have a padded copy, to sum into.
    pub(super) fn for_summing(
        window: &'a [WindowAxis],
        images: &Layout,
        output: &Layout,
        channels_last: bool,
    ) -> Result<Chunks<'a>> {
        Chunks::new(window, images, output, Some(channels_last))
    }

    fn new(
        window: &'a [WindowAxis],
        images: &Layout,
        output: &Layout,
        channels_last: Option<bool>,
    ) -> Result<Chunks<'a>> {
        let (batch, spatial) = (images.shape()[0], &output.shape()[2..]);
        let positions = spatial.iter().product::<usize>();
        let count = even_size(batch, (BLOCK_POSITIONS / positions).max(1), 1);
        let chunk = images.slice(0, 0, count, 1)?;
        let padded =
            channels_last.map(|last| layouts::dense(chunk.padded(window, spatial)?.shape(), last)).transpose()?;
        let (in_place, layout) = (padded.is_none(), padded.unwrap_or(chunk));
        let windows = layout.windows(window, spatial)?;
        Ok(Chunks { window, batch, images: count, positions, layout, in_place, windows })
    }

    pub(super) fn count(&self) -> usize {
        self.batch.div_ceil(self.images)
    }

    /// Chunk `index` of an array whose first axis is the batch.
    pub(super) fn part(&self, batch: &View, index: usize) -> Result<View> {
        let first = index * self.images;
        arrays::narrow(batch, 0, first..self.batch.min(first + self.images))
    }

    /// The offset of each window of a chunk, image by image.
    pub(super) fn starts(&self) -> Vec<isize> {
        layouts::offsets(&self.windows, std::iter::once(0).chain(2 + self.window.len()..self.windows.rank()))
    }

    /// Cleared memory for a padded copy, unless the chunks are read in place.
    pub(super) fn buffer(&self, dtype: DType) -> Result<Option<View>> {
        (!self.in_place).then(|| self.zeros(dtype)).transpose()
    }

    /// Cleared memory for a padded copy.
    pub(super) fn zeros(&self, dtype: DType) -> Result<View> {
        arrays::zeros(dtype, self.layout.clone())
    }

    /// Where `chunk` lies in its padded copy.
    pub(super) fn interior(&self, buffer: &View, chunk: &Layout) -> Result<View> {
        let images = buffer.slice(0, 0, chunk.shape()[0], 1)?.slice(1, 0, chunk.shape()[1], 1)?;
        buffer.with_layout(images.interior(self.window, chunk.shape())?)
    }

    /// Readies `chunk` for reading, and returns the address from which the offsets of its windows count.
    pub(super) fn load(&self, chunk: &View, buffer: Option<&View>) -> Result<usize> {
        let Some(buffer) = buffer else { return chunk.address() };
        Cpu.copy(chunk, &self.interior(buffer, chunk)?)?;
        buffer.address()
    }
}

/// Runs `work` on ranges of `count` items that take `cycles` each, on several threads if that pays.
pub(super) fn share(count: usize, cycles: usize, work: impl Fn(Range<usize>) -> Result + Sync) -> Result {
    pool::try_for_each_range(count, TASK_CYCLES.div_ceil(cycles.max(1)), work)
}

/// [`share`] from within one of `outer` items. It stays on this thread if those keep the others busy.
pub(super) fn share_within(
    outer: usize,
    count: usize,
    cycles: usize,
    work: impl Fn(Range<usize>) -> Result + Sync,
) -> Result {
    if outer >= 8 * pool::threads() { work(0..count) } else { share(count, cycles, work) }
}
