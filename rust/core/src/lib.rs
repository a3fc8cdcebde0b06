//! What every other crate shares.
//!
//! - Arrays: [`DType`], [`Layout`], [`View`], and the windows that slide over them.
//! - Devices: the [`Device`] trait that the CPU and CUDA implement, its optional [`fast`] paths, and the scalar formulas
//!   ([`expr`]) that it runs.
//! - What all devices do alike: [`operands`] checks, [`Loops`] plans, [`unfolding`], and ND4J's [`RandomState`].
//! - The process: [`Error`], memory that may run short ([`host`], [`reclaim`]), and the profiler's hook ([`watch`]).

mod device;
mod dtype;
mod error;
pub mod expr;
pub mod fast;
pub mod host;
mod layout;
mod loops;
pub mod operands;
mod random;
pub mod reclaim;
mod scalar;
pub mod unfolding;
mod view;
pub mod watch;
mod window;

pub use device::{Combine, Device, Reduction, ScanOrder, Scanned};
pub use dtype::{DType, Element};
pub use error::{Error, Result};
pub use layout::{Dims, Layout, Strides, broadcast_shapes, element_count};
pub use loops::{Loops, Offsets};
pub use random::RandomState;
pub use scalar::Scalar;
pub use view::{Generator, View};
pub use window::WindowAxis;
