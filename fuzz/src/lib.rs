//! Property tests of every op, and what the fuzz targets do with their bytes. docs/reliability.md says how to run them.

mod allocator;
mod choices;
pub mod decoders;
pub mod ops;

// The JNI crate is only a cdylib, since a second crate type would cost it link-time optimisation.
#[path = "../../rust/jni/src/constants.rs"]
mod constants;
#[path = "../../rust/jni/src/frame.rs"]
pub mod frame;

pub use choices::Choices;
