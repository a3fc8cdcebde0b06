//! Operations on the bits of integers.

use super::formula::{Binary, binary_formula};
use crate::prelude::*;

pub(crate) fn and<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    x & y
}

pub(crate) fn or<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    x | y
}

pub(crate) fn xor<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    x ^ y
}

pub(crate) fn shift_left<'a>(x: Expr<'a>, count: Expr<'a>) -> Expr<'a> {
    x << count
}

pub(crate) fn shift_right<'a>(x: Expr<'a>, count: Expr<'a>) -> Expr<'a> {
    x >> count
}

/// Rotates within the width of the call's input 0.
pub(crate) fn rotate_left(call: &Call) -> Result<impl Binary + use<>> {
    let width = 8 * call.integer_input(0, "x")?.dtype().size() as i64;
    Ok(binary_formula(move |x, count| {
        let count = count & (width - 1);
        let wrapped = (x >> (x.constant(width) - count)) & ((x.constant(1) << count) - 1);
        (x << count) | wrapped
    }))
}

/// Rotates within the width of the call's input 0.
pub(crate) fn rotate_right(call: &Call) -> Result<impl Binary + use<>> {
    let left = rotate_left(call)?;
    Ok(binary_formula(move |x, count| left(x, -count)))
}
