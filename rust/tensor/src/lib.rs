//! A checked array API over any [`Device`](nd4j_core::Device).
//!
//! A [`Tensor`] is a cheap handle: views share memory, and methods named `*_into`, `assign`, `compute` and `fill`
//! write through a shared reference. Those methods give the result that a copy would when an input overlaps the output.
//!
//! Most modules wrap one primitive or one kind of view. Convolution, pooling and the layers in [`network`] are composed
//! from those, and [`activation`] has the formulas that ops and layers share.
#![forbid(unsafe_code)]

pub mod activation;
mod convolution;
mod creation;
mod division;
mod index;
mod map;
pub mod network;
mod order;
mod pooling;
mod product;
mod reduce;
mod tensor;
mod transfer;
mod views;
mod windows;

pub use convolution::{convolve, convolve_backward_input, convolve_backward_weights};
pub use map::{followed_by, map, map_as, map_into, map_slices};
pub use pooling::{dilate, max_pool_labels, pool, pool_backward};
pub use product::{gemm, product_shape};
pub use reduce::{kept_shape, other_axes, reduce, reduce_into, reduced_shape, total};
pub use tensor::Tensor;
