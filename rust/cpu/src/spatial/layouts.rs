//! How images, `[batch, channels, spatial..]`, lie in memory.

use nd4j_core::{Dims, Layout, Result};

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

/// Images as `[batch, channels, positions]`.
pub(super) fn flattened(images: &Layout) -> [usize; 3] {
    [images.shape()[0], images.shape()[1], images.shape()[2..].iter().product()]
}
