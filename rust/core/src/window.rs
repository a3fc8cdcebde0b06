//! Sliding windows, as convolution and pooling use them.

use crate::{Dims, Layout, Result, Strides, ensure, invalid};

/// How a window slides along one spatial axis.
///
/// Tap `k` of the window at position `p` reads input element `p * stride + k * dilation - padding`. Elements outside
/// the input are padding, so the padding after the input follows from the number of positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WindowAxis {
    /// Taps in the window.
    pub size: usize,
    pub stride: usize,
    pub dilation: usize,
    /// Padding before the first input element.
    pub padding: usize,
}

impl WindowAxis {
    /// The elements from the first tap to the last.
    pub fn extent(&self) -> usize {
        self.size.saturating_sub(1).saturating_mul(self.dilation).saturating_add(1)
    }

    /// How many taps of the window at `position` fall inside an axis of `length` elements.
    pub(crate) fn taps_inside(&self, position: usize, length: usize) -> usize {
        let start = position.saturating_mul(self.stride);
        let taps_before = |edge: usize| edge.saturating_sub(start).div_ceil(self.dilation.max(1)).min(self.size);
        taps_before(self.padding.saturating_add(length)) - taps_before(self.padding)
    }

    /// The length of an axis of `length` elements, with the padding before it and all that `positions` windows reach.
    fn padded_length(&self, length: usize, positions: usize) -> usize {
        let reach = positions.saturating_sub(1).saturating_mul(self.stride).saturating_add(self.extent());
        reach.max(length.saturating_add(self.padding))
    }
}

/// Layouts of images, `[batch, channels, spatial..]`, under a window that stops at `positions` places along each axis.
impl Layout {
    fn padded_shape(&self, window: &[WindowAxis], positions: &[usize]) -> Result<Dims> {
        let fits = self.rank() == 2 + window.len() && positions.len() == window.len();
        ensure!(fits, "shape {:?} does not fit a window of {} axes", self.shape(), window.len());
        let mut shape = Dims::from_slice(self.shape());
        for ((length, axis), &positions) in shape[2..].iter_mut().zip(window).zip(positions) {
            ensure!(axis.size > 0 && axis.stride > 0 && axis.dilation > 0, "{axis:?} must be positive");
            *length = axis.padded_length(*length, positions);
        }
        Ok(shape)
    }

    /// Whether some window starts before the image or ends after it.
    pub fn needs_padding(&self, window: &[WindowAxis], positions: &[usize]) -> Result<bool> {
        Ok(&self.padded_shape(window, positions)?[..] != self.shape())
    }

    /// The dense layout of the image with its padding, in the same memory order.
    pub fn padded(&self, window: &[WindowAxis], positions: &[usize]) -> Result<Layout> {
        Layout::new(&self.padded_shape(window, positions)?, self.strides(), 0)?.compacted()
    }

    /// The part of a padded image that holds the image itself, which has `shape`.
    pub fn interior(&self, window: &[WindowAxis], shape: &[usize]) -> Result<Layout> {
        let mut axes = (2..).zip(window).zip(shape.iter().skip(2));
        axes.try_fold(self.clone(), |layout, ((index, axis), &length)| layout.slice(index, axis.padding, length, 1))
    }

    /// The windows of a padded image, as `[batch, channels, taps.., positions..]`.
    pub fn windows(&self, window: &[WindowAxis], positions: &[usize]) -> Result<Layout> {
        let (outer, spatial) = self.strides().split_at_checked(2).ok_or_else(|| invalid!("an image needs two axes"))?;
        let sizes = window.iter().map(|axis| axis.size);
        let shape: Dims = self.shape()[..2].iter().copied().chain(sizes).chain(positions.iter().copied()).collect();
        let steps = |step: fn(&WindowAxis) -> usize| {
            window.iter().zip(spatial).map(move |(axis, stride)| stride.wrapping_mul(step(axis) as isize))
        };
        let strides: Strides =
            outer.iter().copied().chain(steps(|axis| axis.dilation)).chain(steps(|axis| axis.stride)).collect();
        Layout::new(&shape, &strides, self.offset())
    }
}
