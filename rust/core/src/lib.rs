//! What every other crate shares: data types, layouts and views, the loop planner, scalar expressions, errors,
//! and the [`Device`] trait that the CPU and CUDA implement.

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
