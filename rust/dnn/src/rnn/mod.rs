//! Recurrent networks. The old calls, their `Ex` forms and those of version 8 are parameter lists for the three passes
//! in [`network`].

pub(crate) mod descriptor;
mod layer;
pub(crate) mod legacy;
mod network;
pub(crate) mod sequences;
pub(crate) mod v8;
mod weights;

pub(crate) use v8::GradientMode;
pub(crate) use weights::Part;
