//! What each fuzz target does with its bytes. Any bytes must give a clean error, or a result that keeps the decoder's
//! promises. A fault is a panic.

mod codecs;
mod files;
mod frames;
mod shapes;

pub use codecs::codecs;
pub use files::{npy, npz};
pub use frames::frames;
pub use shapes::shape_information;
