//! Operations on the bits of integers.

use nd4j_core::expr::Compute;

use super::formula::{Binary, aligned, apply, binary_formula, plan_binary};
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("bitwise_and", "x, y -> z", |call| bitwise(call, &and)),
    op("bitwise_or", "x, y -> z", |call| bitwise(call, &or)),
    op("bitwise_xor", "x, y -> z", |call| bitwise(call, &xor)),
    op("shift_bits", "x, count -> z", |call| bitwise(call, &shift_left)),
    op("rshift_bits", "x, count -> z", |call| bitwise(call, &shift_right)),
    op("cyclic_shift_bits", "x, count -> z", |call| bitwise(call, &rotate_left(call)?)),
    op("cyclic_rshift_bits", "x, count -> z", |call| bitwise(call, &rotate_right(call)?)),
    op("toggle_bits", "xs... -> ys...", toggle),
    op("bits_hamming_distance", "x, y -> count", hamming_distance),
];

fn bitwise(call: &Call, formula: &dyn Binary) -> Result<Planned> {
    plan_binary(call, call.integer_input(0, "x")?, call.integer_input(1, "y")?, formula)
}

/// Flips every bit of each input.
fn toggle(call: &Call) -> Result<Planned> {
    let specs = (0..call.inputs.len()).map(|position| call.integer_input(position, "x").map(Spec::like));
    call.plan_many(&specs.collect::<Result<Vec<_>>>()?, |ys| {
        call.inputs.iter().zip(ys).try_for_each(|(x, y)| apply(y, x, &|x| x ^ -1))
    })
}

/// The number of bits in which two arrays of one type and length differ.
fn hamming_distance(call: &Call) -> Result<Planned> {
    let (x, y) = (call.integer_input(0, "x")?, call.integer_input(1, "y")?);
    ensure!(x.dtype() == y.dtype() && x.len() == y.len(), "x and y must agree in type and length, not {x:?} and {y:?}");
    // A negative number is widened with copies of its sign bit, which must not count.
    let own_bits = (u64::MAX >> (64 - 8 * x.dtype().size())) as i64;
    call.plan_direct(Spec::new(DType::I64, &[]), |count| {
        let y = aligned(y, x)?;
        reduce_into(Reduction::Sum, [count], [x, &y], |[x, y]| [((x ^ y) & own_bits).count_ones()])
    })
}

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
    let right = rotate_right(call)?;
    Ok(binary_formula(move |x, count| right(x, -count)))
}

/// Rotates within the width of the call's input 0.
pub(crate) fn rotate_right(call: &Call) -> Result<impl Binary + use<>> {
    let width = 8 * call.integer_input(0, "x")?.dtype().size() as i64;
    Ok(binary_formula(move |x, count| {
        if width < 64 && matches!(x.compute(), Compute::I64 | Compute::U64) {
            // Two copies of the bits, side by side, hold every rotation.
            return ((x & ((1i64 << width) - 1)) * ((1i64 << width) + 1)) >> (count & (width - 1));
        }
        let left = -count & (width - 1);
        let wrapped = (x >> (x.constant(width) - left)) & ((x.constant(1) << left) - 1);
        (x << left) | wrapped
    }))
}
