//! Turns the op calls of one run of a graph into a [`Plan`] that repeats them on other inputs of the same layouts.
//!
//! A [`Recording`] tries each op on a device that only takes notes (`probe`). What depends only on shapes and small
//! constants is computed once. An op that merely copies becomes a view. One that needs no temporary is taken apart
//! into its primitives, of which the unneeded are dropped and the element-wise joined (`fusion`). Any other op is
//! called as it stands. The arrays between the steps share one block of memory (`arena`). So no op is written a second
//! time for graphs.

mod arena;
mod fusion;
mod invocation;
mod plan;
mod probe;
mod recording;
mod step;
#[cfg(test)]
mod tests;

pub use plan::Plan;
pub use recording::{Generator, Origin, Recording};
