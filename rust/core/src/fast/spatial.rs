//! Fused convolution and pooling.

/// Fused convolution and pooling, which a device may decline.
pub trait SpatialPaths {}
