//! Fused softmax, norms and recurrent cells.

/// Fused softmax, norms and recurrent cells, which a device may decline.
pub trait NetworkPaths {}
