//! Numbered functions of two arrays. The pairwise, scalar and broadcast forms differ in how `y` lines up with `x`.

use std::f64::consts::TAU;

use nd4j_tensor::activation::{elu, elu_derivative, leaky_relu, leaky_relu_derivative, relu, relu6, step};
use nd4j_tensor::kept_shape;

use super::Rows;
use crate::elementwise::arithmetic::*;
use crate::elementwise::bitwise;
use crate::elementwise::comparison::{distance, equal, greater, greater_or_equal, less, less_or_equal, not_equal};
use crate::elementwise::condition::Condition;
use crate::elementwise::formula::{Binary, aligned, aligned_along, binary_formula, combine};
use crate::elementwise::special::{lower_gamma, upper_gamma};
use crate::prelude::*;

const SIGNATURE: &str = "x, y; i: dimensions...; t: extras... -> z";

/// The difference within which `Epsilon` calls two values equal.
const NEGLIGIBLE: f64 = 1e-12;

pub(super) const PAIRWISE: Rows = rows!(SIGNATURE, |call| pairwise {
    0 Add => add,
    1 CopyPws => |_, y| y,
    2 Divide => divide,
    3 Multiply => multiply,
    4 Pow => power(call)?,
    5 ReverseSubtract => reverse_subtract,
    6 Subtract => subtract,
    7 MaxPairwise => maximum,
    8 MinPairwise => minimum,
    9 Copy2 => |_, y| y,
    10 Axpy => axpy(call)?,
    11 ReverseDivide => reverse_divide,
    12 CompareAndSet => replace_if_y_matches(call)?,
    13 CompareAndReplace => replace_if_x_matches(call)?,
    14 Remainder => nearest_remainder,
    15 FMod => truncate_modulo,
    16 Atan2 => |x, y| y.atan2(x),
    17 TruncateDiv => truncate_divide,
    18 FloorDiv => floor_divide,
    19 FloorMod => modulo,
    20 SquaredSubtract => squared_subtract,
    21 ReverseMod => reverse_modulo,
    22 SafeDivide => safe_divide,
    23 Mod => modulo,
    24 RelativeError => relative_error,
    25 BinaryRelativeError => exceeds_relative_error(call)?,
    26 BinaryMinimumAbsoluteRelativeError => exceeds_both_errors(call)?,
    27 LogicalOr => bitwise::or,
    28 LogicalXor => bitwise::xor,
    29 LogicalNot => not_both,
    30 LogicalAnd => bitwise::and,
    31 PowDerivative => power_derivative(call)?,
    32 LogPoissonLoss => log_poisson_loss,
    33 LogPoissonLossFull => full_log_poisson_loss,
    34 AMaxPairwise => absolute_maximum,
    35 AMinPairwise => absolute_minimum,
    36 TruncateMod => truncate_modulo,
    37 ReplaceNans => replace_nan,
    38 DivideNoNan => safe_divide,
    39 IGamma => lower_gamma,
    40 IGammac => upper_gamma,
});

pub(super) const SCALAR: Rows = rows!(SIGNATURE, |call| scalar {
    0 Add => add,
    1 Subtract => subtract,
    2 Multiply => multiply,
    3 Divide => divide,
    4 ReverseDivide => reverse_divide,
    5 ReverseSubtract => reverse_subtract,
    6 MaxPairwise => maximum,
    7 ELU => |x, alpha| elu(x, alpha),
    8 ELUDerivative => |x, alpha| elu_derivative(x, alpha),
    13 MinPairwise => minimum,
    14 CopyPws => |_, y| y,
    15 Mod => modulo,
    16 ReverseMod => reverse_modulo,
    17 Remainder => nearest_remainder,
    18 FMod => truncate_modulo,
    19 TruncateDiv => truncate_divide,
    20 FloorDiv => floor_divide,
    21 FloorMod => modulo,
    22 SquaredSubtract => squared_subtract,
    23 SafeDivide => safe_divide,
    24 AMaxPairwise => absolute_maximum,
    25 AMinPairwise => absolute_minimum,
    26 Atan2 => |x, y| y.atan2(x),
    27 LogicalOr => bitwise::or,
    28 LogicalXor => bitwise::xor,
    29 LogicalNot => not_both,
    30 LogicalAnd => bitwise::and,
    31 Pow => power(call)?,
    32 PowDerivative => power_derivative(call)?,
    33 CompareAndSet => replace_if_y_matches(call)?,
    34 SXELogitsSmoother => |label, smoothing| smoothing.mul_add(0.5 - label, label),
    35 LeakyRELU => |x, alpha| leaky_relu(x, alpha),
    36 LeakyRELUDerivative => |x, alpha| leaky_relu_derivative(x, alpha),
    37 ReplaceNans => replace_nan,
    38 LogX => |x, base| x.log() / base.log(),
    39 RELU => |x, cutoff| relu(x, cutoff),
    40 RELU6 => |x, cutoff| relu6(x, cutoff),
    41 Step => |x, cutoff| step(x, cutoff),
    42 LstmClip => |x, limit| x.clamp(-limit, limit),
    43 TruncateMod => truncate_modulo,
    44 SquaredReverseSubtract => squared_subtract,
    45 ReversePow => |x, y| y.pow(x),
    46 DivideNoNan => safe_divide,
    47 IGamma => lower_gamma,
    48 IGammac => upper_gamma,
    49 RELUDerivative => |x, cutoff| step(x, cutoff),
});

pub(super) const BROADCAST: Rows = rows!(SIGNATURE, |call| broadcast {
    0 Add => add,
    1 Subtract => subtract,
    2 Multiply => multiply,
    3 Divide => divide,
    4 ReverseDivide => reverse_divide,
    5 ReverseSubtract => reverse_subtract,
    6 CopyPws => |_, y| y,
    7 Pow => power(call)?,
    13 MinPairwise => minimum,
    14 MaxPairwise => maximum,
    15 AMinPairwise => absolute_minimum,
    16 AMaxPairwise => absolute_maximum,
    17 SquaredSubtract => squared_subtract,
    18 FloorMod => modulo,
    19 FloorDiv => floor_divide,
    20 ReverseMod => reverse_modulo,
    21 SafeDivide => safe_divide,
    22 Mod => modulo,
    23 TruncateDiv => truncate_divide,
    26 Atan2 => |x, y| y.atan2(x),
    27 LogicalOr => bitwise::or,
    28 LogicalXor => bitwise::xor,
    29 LogicalNot => not_both,
    30 LogicalAnd => bitwise::and,
    31 DivideNoNan => safe_divide,
    32 IGamma => lower_gamma,
    33 IGammac => upper_gamma,
    34 PowDerivative => power_derivative(call)?,
});

/// The ops with a BOOL result, which all three forms number alike.
macro_rules! boolean_rows {
    ($driver:path) => {
        rows!(SIGNATURE, |call| $driver {
            0 EqualTo => equal,
            1 GreaterThan => greater,
            2 LessThan => less,
            3 Epsilon => |x, y| distance(x, y).le(NEGLIGIBLE),
            4 GreaterThanOrEqual => greater_or_equal,
            5 MatchCondition => matches_against(call)?,
            6 NotEqualTo => not_equal,
            7 And => logical(call, multiply),
            8 Or => logical(call, maximum),
            9 Xor => logical(call, not_equal),
            10 Not => not_equal,
            11 LessThanOrEqual => less_or_equal,
        })
    };
}

/// The ops on bits, which all three forms number alike.
macro_rules! integer_rows {
    ($driver:path) => {
        rows!(SIGNATURE, |call| $driver {
            0 ShiftLeft => bitwise::shift_left,
            1 ShiftRight => bitwise::shift_right,
            2 CyclicShiftLeft => bitwise::rotate_left(call)?,
            3 CyclicShiftRight => bitwise::rotate_right(call)?,
            4 IntAnd => bitwise::and,
            5 IntOr => bitwise::or,
            6 IntXor => bitwise::xor,
        })
    };
}

pub(super) const PAIRWISE_BOOL: Rows = boolean_rows!(pairwise);
pub(super) const SCALAR_BOOL: Rows = boolean_rows!(scalar);
pub(super) const BROADCAST_BOOL: Rows = boolean_rows!(broadcast);
pub(super) const PAIRWISE_INT: Rows = integer_rows!(pairwise);
pub(super) const SCALAR_INT: Rows = integer_rows!(scalar);
pub(super) const BROADCAST_INT: Rows = integer_rows!(broadcast);

/// `x` and `y` have as many elements as `z`.
fn pairwise(call: &Call, formula: &dyn Binary) -> Result<Planned> {
    let (x, y) = (call.numeric_input(0, "x")?, call.numeric_input(1, "y")?);
    call.plan_given(|z| combine(z, aligned(x, z)?.as_ref(), aligned(y, z)?.as_ref(), formula))
}

/// `y` has one value, or one for each tensor along the dimensions of `x`.
fn scalar(call: &Call, formula: &dyn Binary) -> Result<Planned> {
    let (x, y) = (call.numeric_input(0, "x")?, call.numeric_input(1, "the scalar")?);
    if y.len() == 1 || x.is_empty() {
        return pairwise(call, formula);
    }
    let y = y.reshape(&kept_shape(x.shape(), &axes(call.ints, x.rank())?))?;
    call.plan_given(|z| z.write_reshaped(x.shape(), |z| combine(z, x, &y, formula)))
}

/// The smaller of `x` and `y` runs along the dimensions of `z`.
fn broadcast(call: &Call, formula: &dyn Binary) -> Result<Planned> {
    let (x, y) = (call.numeric_input(0, "x")?, call.numeric_input(1, "y")?);
    call.plan_given(|z| {
        let (x, y) = (aligned_along(x, z, call.ints)?, aligned_along(y, z, call.ints)?);
        combine(z, &x, &y, formula)
    })
}

fn not_both<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    !x.trunc().and(y.trunc())
}

fn replace_nan<'a>(x: Expr<'a>, replacement: Expr<'a>) -> Expr<'a> {
    x.is_nan().select(replacement, x)
}

fn log_poisson_loss<'a>(count: Expr<'a>, log_rate: Expr<'a>) -> Expr<'a> {
    log_rate.exp() - count * log_rate
}

/// Adds Stirling's approximation of `log(count!)`.
fn full_log_poisson_loss<'a>(count: Expr<'a>, log_rate: Expr<'a>) -> Expr<'a> {
    log_poisson_loss(count, log_rate) + count * (count.log() - 1.0) + (count * TAU).log() * 0.5
}

fn axpy(call: &Call) -> Result<impl Binary + use<>> {
    let alpha = call.real(0, "alpha")?;
    Ok(binary_formula(move |x, y| x.mul_add(alpha, y)))
}

fn exceeds_relative_error(call: &Call) -> Result<impl Binary + use<>> {
    let threshold = call.real(0, "the relative threshold")?;
    Ok(binary_formula(move |x, y| relative_error(x, y).gt(threshold)))
}

fn exceeds_both_errors(call: &Call) -> Result<impl Binary + use<>> {
    let (relative, threshold) = (exceeds_relative_error(call)?, call.real(1, "the absolute threshold")?);
    Ok(binary_formula(move |x, y| relative(x, y) * (x - y).abs().ge(threshold)))
}

fn replace_if_x_matches(call: &Call) -> Result<impl Binary + use<>> {
    let condition = Condition::of_replacement(call)?;
    Ok(binary_formula(move |x, y| condition.holds(x).select(y, x)))
}

fn replace_if_y_matches(call: &Call) -> Result<impl Binary + use<>> {
    let condition = Condition::of_replacement(call)?;
    Ok(binary_formula(move |x, y| condition.holds(y).select(y, x)))
}

fn matches_against(call: &Call) -> Result<impl Binary + use<>> {
    let condition = Condition::of_match(call)?;
    Ok(binary_formula(move |x, y| condition.holds_against(x, y)))
}

/// Joins two truth values. The extra argument is the value that stands for false.
fn logical<F: Binary>(call: &Call, join: F) -> impl Binary + use<F> {
    let falsehood = call.real_or(0, 0.0);
    binary_formula(move |x, y| join(x.ne(falsehood), y.ne(falsehood)))
}
