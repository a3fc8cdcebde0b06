//! The property of every op: a call gives a right result, or a clean error.
//!
//! A [`Case`] starts as a valid call from the [`Corpus`], and is changed in ways that may or may not keep it valid.
//! [`judge`] runs it on dense arrays, on scattered ones and in a wider type, and compares.

mod array;
mod case;
mod corpus;
mod judge;
mod memory;
mod mutate;
mod run;

pub use case::Case;
pub use corpus::{Corpus, Subject};
pub use judge::{Verdict, judge};
