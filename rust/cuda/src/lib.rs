//! The CUDA [`Device`](nd4j_core::Device). It needs only NVIDIA's driver, which is loaded on first use.
//!
//! The kernels are in `kernels/`, and their PTX is embedded here. Each device has one in-order stream that all threads
//! share. So a primitive returns as soon as its kernels are queued, and memory may be freed while they still need it.
//! Only downloads wait, and the primitives whose data can make them fail.

mod array;
mod context;
mod copy;
mod dense;
mod device;
mod driver;
mod event;
mod fault;
mod index;
mod launch;
mod loops;
mod map;
mod memory;
mod program;
mod reduce;
mod scan;
mod sort;
mod transfer;

pub use context::{Cuda, device, device_count};
pub use event::Event;
pub use memory::Memory;
pub use transfer::Transfers;
