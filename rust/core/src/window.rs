//! Sliding windows, as convolution and pooling use them.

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
