//! cuDNN 8's calls on any [`Device`](nd4j_core::Device), and the few of the CUDA runtime and cuBLAS that go with them.
//!
//! Each call is an ordinary function under cuDNN's name for it, inside a `calls!` block. Its parameters' types check
//! and decode its arguments, and the block makes its row of the [`table`]. Both Java faces come from that table.
//!
//! A family of calls has a file or a folder. They share `handles` (descriptors), `memory` (pointers), `space` (reserve
//! spaces), `operand` (tensors), `blend` (alpha and beta) and `status`.
#![forbid(unsafe_code)]

#[macro_use]
pub mod table;

mod activation;
mod algorithm;
mod attention;
mod blend;
mod context;
mod convolution;
mod ctc;
mod dropout;
mod fused;
mod graph;
mod handles;
mod memory;
mod norm;
mod operand;
mod pooling;
mod rnn;
mod runtime;
mod softmax;
mod space;
mod spatial_transformer;
mod status;
mod tensor;

use table::Call;

/// Every call, by family.
const FAMILIES: &[(&str, &[&[Call]])] = &[
    ("Handles and versions", &[context::CALLS]),
    ("Tensors and filters", &[tensor::descriptor::CALLS, tensor::filter::CALLS, tensor::transform::CALLS]),
    ("Arithmetic and reduction", &[tensor::arithmetic::CALLS, tensor::reduce::CALLS]),
    ("Convolution", &[convolution::descriptor::CALLS, convolution::CALLS, convolution::queries::CALLS]),
    ("Pooling", &[pooling::CALLS]),
    ("Activation", &[activation::CALLS]),
    ("Softmax", &[softmax::CALLS]),
    ("Batch norm", &[norm::batch::CALLS]),
    ("Normalisation", &[norm::general::CALLS]),
    ("LRN and divisive norm", &[norm::local::CALLS]),
    ("Dropout", &[dropout::CALLS]),
    ("Spatial transformer", &[spatial_transformer::CALLS]),
    ("RNN", &[rnn::descriptor::CALLS, rnn::sequences::CALLS, rnn::v8::CALLS, rnn::legacy::CALLS]),
    ("Attention", &[attention::descriptor::CALLS, attention::sequences::CALLS, attention::CALLS]),
    ("CTC loss", &[ctc::CALLS]),
    ("Fused ops", &[fused::CALLS]),
    ("Algorithm objects", &[algorithm::CALLS]),
    ("Graph API", &[graph::CALLS]),
    ("CUDA runtime", &[runtime::device::CALLS, runtime::memory::CALLS, runtime::stream::CALLS]),
    ("cuBLAS", &[runtime::blas::CALLS]),
];

/// What the families' files all use.
mod prelude {
    pub(crate) use nd4j_core::expr::Expr;
    pub(crate) use nd4j_core::{DType, Device, Dims, Error, Layout, Reduction, Result, bail, ensure, invalid};
    pub(crate) use nd4j_tensor::{Tensor, gemm, map, map_as, map_into, reduce_into};

    pub(crate) use crate::blend::{Blend, Scale};
    pub(crate) use crate::context::{Handle, MathType, NanPropagation};
    pub(crate) use crate::handles::{Descriptor, New, Slot};
    pub(crate) use crate::memory::{Destination, Memory, Source};
    pub(crate) use crate::operand::{FilterInput, FilterOutput, Input, Output, check_alike, check_floats};
    pub(crate) use crate::space::{Space, SpaceSizeFirst};
    pub(crate) use crate::status::unsupported;
    pub(crate) use crate::table::argument::{Bytes, Choice, Get, List, Out, positive};
    pub(crate) use crate::tensor::descriptor::TensorDescriptor;
    pub(crate) use crate::tensor::filter::FilterDescriptor;
}
