//! Scalar expressions: the formulas that `map` and `reduce` apply to each element.
//!
//! Op code writes a formula with ordinary operators on [`Expr`], which records it in a [`Program`]. A program computes
//! in one of four types. Truth values are 1 and 0 in that type, and any non-zero value is true.

mod builder;
mod program;

pub use builder::{Expr, Operand, Recorder};
pub use program::{Binary, Compute, Instruction, Program, Register, Ternary, Unary};
