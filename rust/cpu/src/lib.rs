//! The CPU [`Device`]: loops on SIMD chosen at run time, split across rayon's threads.
//!
//! - The primitives, a module each: `copy`, `map`, `reduce`, `index`, `gemm`, `unfold`, `scan` and `sort`.
//! - The fused paths: `spatial` (convolution, pooling, resizing) and `network` (softmax, norms, LSTM, Adam).
//! - What they stand on: `tile` moves and casts strided operands, `pool` shares work out, `memory` and `arrays` allocate,
//!   `simd` and `vector` choose instructions, and `number` and `math` compute.

mod arrays;
mod copy;
mod device;
mod gemm;
mod index;
mod map;
mod math;
mod memory;
mod network;
mod number;
mod pool;
mod reduce;
#[cfg(test)]
mod samples;
mod scan;
mod simd;
mod sort;
mod spatial;
mod tile;
mod unfold;
mod vector;

use nd4j_core::Device;

pub use memory::{fresh_bytes, shrink_cache, zero};
pub use pool::{set_threads, threads};

/// The CPU. Its addresses are host pointers.
struct Cpu;

/// The CPU device.
pub fn device() -> &'static dyn Device {
    &Cpu
}
