//! Optional fused kernels.
//!
//! Each method returns `Ok(false)`, having written nothing, if the device declines the call, and that is the default.
//! The caller then runs the form composed from primitives, which is also the fused kernel's test oracle.

mod network;
mod spatial;

pub use network::*;
pub use spatial::*;
