//! Property tests of every op, and what the fuzz targets do with their bytes. docs/reliability.md says how to run them.

mod allocator;
mod choices;
pub mod ops;

pub use choices::Choices;
