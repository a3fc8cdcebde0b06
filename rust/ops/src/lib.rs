//! ND4J's named and numbered ops, written once over [`nd4j_tensor`], a folder per family.
//!
//! An op is a plain function that reads and checks the arguments of a [`Call`], then gives the call its plan: the
//! outputs' types and shapes, and a closure that fills them. A shape query takes the first part, and execution both.
//! A row in its family's `OPS` table registers it.
//!
//! Beside the families, `call` and `arguments` read a call, `plan` drives it, `registry` and `signature` find and
//! describe ops, `refusal` words their errors, and `watched` shows them to a profiler.
#![forbid(unsafe_code)]

mod arguments;
mod call;
mod plan;
mod refusal;
mod registry;
mod signature;
mod watched;

mod codec;
mod elementwise;
mod image;
mod indexing;
mod inspection;
mod internal;
mod linalg;
mod loss;
mod nlp;
mod normalisation;
mod numbered;
mod product;
mod random;
mod recurrent;
mod reduction;
mod shape;
mod spatial;
mod text;
mod updater;

pub use call::{Call, Context};
pub use numbered::{Family, numbered};
pub use plan::{Order, Spec};
pub use registry::{Op, named, named_ops};
pub use signature::Arity;

/// What nearly every op's source needs.
mod prelude {
    pub(crate) use nd4j_core::expr::Expr;
    pub(crate) use nd4j_core::{DType, Dims, Reduction, Result, bail, ensure, invalid};
    pub(crate) use nd4j_tensor::{Tensor, map, map_as, map_into, reduce, reduce_into};

    pub(crate) use crate::arguments::{axes, axis, length, lengths, output_gradient};
    pub(crate) use crate::call::Call;
    pub(crate) use crate::plan::{Planned, Spec};
    pub(crate) use crate::registry::{Op, op};
}
