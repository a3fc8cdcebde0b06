//! A batch of images, taken a few at a time, and the tables through which the matrix kernel reads their windows.

use std::ops::Range;

use nd4j_core::{DType, Device, Dims, Layout, Result, View, WindowAxis};

use crate::gemm::kernel::{MOST_DEPTH, ROW_GROUP};
use crate::gemm::{Matrix, TASK_CYCLES, even_size};
use crate::vector::Lanes;
use crate::{Cpu, memory, pool, simd};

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
        Chunks::new(window, images, output, copied.then(|| is_channels_last(images)))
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
        let padded = channels_last.map(|last| dense(chunk.padded(window, spatial)?.shape(), last)).transpose()?;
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
        narrow(batch, 0, first..self.batch.min(first + self.images))
    }

    /// The offset of each window of a chunk, image by image.
    pub(super) fn starts(&self) -> Vec<isize> {
        offsets(&self.windows, std::iter::once(0).chain(2 + self.window.len()..self.windows.rank()))
    }

    /// Cleared memory for a padded copy, unless the chunks are read in place.
    pub(super) fn buffer(&self, dtype: DType) -> Result<Option<View>> {
        (!self.in_place).then(|| self.zeros(dtype)).transpose()
    }

    /// Cleared memory for a padded copy.
    pub(super) fn zeros(&self, dtype: DType) -> Result<View> {
        zeros(dtype, self.layout.clone())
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

/// The length of the parts in which a sum of `depth` terms is taken, so that a panel's part stays in cache.
pub(super) fn depth_block<T>(depth: usize) -> usize {
    even_size(depth, MOST_DEPTH * size_of::<f32>() / size_of::<T>(), 1)
}

/// The offsets of all indices along `axes`, with the last of them varying fastest.
pub(super) fn offsets(layout: &Layout, axes: impl IntoIterator<Item = usize>) -> Vec<isize> {
    axes.into_iter().fold(vec![0], |outer, axis| {
        let (length, stride) = (layout.shape()[axis], layout.strides()[axis]);
        let mut inner = Vec::with_capacity(outer.len() * length);
        for start in outer {
            inner.extend((0..length as isize).map(|index| start + index * stride));
        }
        inner
    })
}

/// Axis 1 and the `spatial_axes` after it, from the one that varies slowest in `layout` to the fastest.
pub(super) fn channels_and_taps(layout: &Layout, spatial_axes: usize) -> Dims {
    let mut axes: Dims = (2..2 + spatial_axes).collect();
    axes.insert(if is_channels_last(layout) { spatial_axes } else { 0 }, 1);
    axes
}

/// Whether neighbouring channels lie closer together than any other neighbours within an image.
pub(super) fn is_channels_last(layout: &Layout) -> bool {
    let step = |axis: usize| if layout.shape()[axis] > 1 { layout.strides()[axis].unsigned_abs() } else { usize::MAX };
    (2..layout.rank()).all(|axis| step(1) < step(axis))
}

/// The dense layout of images of `shape`.
pub(super) fn dense(shape: &[usize], channels_last: bool) -> Result<Layout> {
    let mut order: Dims = (0..shape.len()).collect();
    if channels_last {
        order[1..].rotate_left(1);
    }
    ordered(shape, &order)
}

/// The dense layout of `shape` whose axes lie in memory in this order, the slowest first.
pub(super) fn ordered(shape: &[usize], order: &[usize]) -> Result<Layout> {
    let stored: Dims = order.iter().map(|&axis| shape[axis]).collect();
    let mut places: Dims = (0..order.len()).collect();
    places.sort_by_key(|&place| order[place]);
    Layout::row_major(&stored)?.permute(&places)
}

pub(super) fn narrow(view: &View, axis: usize, range: Range<usize>) -> Result<View> {
    view.with_layout(view.slice(axis, range.start, range.len(), 1)?)
}

pub(super) fn allocate(dtype: DType, layout: Layout) -> Result<View> {
    View::allocate(crate::device(), dtype, layout)
}

pub(super) fn zeros(dtype: DType, layout: Layout) -> Result<View> {
    let view = allocate(dtype, layout)?;
    // SAFETY: the memory is new, dense, and this long.
    unsafe { memory::zero(view.address()?, view.len() * dtype.size()) };
    Ok(view)
}

/// Adds `terms` to `totals`.
///
/// # Safety
/// Both have `length` elements and lie apart, and nothing else uses `totals`.
pub(super) unsafe fn add<T: Lanes>(totals: *mut T, terms: *const T, length: usize) {
    // SAFETY: the caller makes the same promise.
    let (totals, terms) =
        unsafe { (std::slice::from_raw_parts_mut(totals, length), std::slice::from_raw_parts(terms, length)) };
    simd::vectorised(
        #[inline(always)]
        || totals.iter_mut().zip(terms).for_each(|(total, &term)| *total = *total + term),
    );
}

/// A copy of `view` in `layout`, which has its shape.
pub(super) fn copied(view: &View, layout: Layout) -> Result<View> {
    let copy = allocate(view.dtype(), layout)?;
    Cpu.copy(view, &copy)?;
    Ok(copy)
}

/// The elements in row-major order under another shape: a view if possible, else a copy.
pub(super) fn reshaped(view: &View, shape: &[usize]) -> Result<View> {
    match view.reshape(shape)? {
        Some(layout) => view.with_layout(layout),
        None => copied(view, Layout::row_major(view.shape())?)?.with_layout(Layout::row_major(shape)?),
    }
}

/// Images as `[batch, channels, positions]`.
pub(super) fn flattened(images: &Layout) -> [usize; 3] {
    [images.shape()[0], images.shape()[1], images.shape()[2..].iter().product()]
}

/// The matrix of two axes of `view`, at index zero of the others.
pub(super) fn matrix<T: Lanes>(view: &View, rows: usize, columns: usize) -> Result<Matrix<T>> {
    let (shape, strides) = (view.shape(), view.strides());
    Ok(Matrix::new(view.address()? as *const T, [shape[rows], shape[columns]], [strides[rows], strides[columns]]))
}
