//! Numbered functions of one array. `x` and `z` may differ in shape if their lengths agree.

use nd4j_tensor::activation::*;

use super::Rows;
use crate::elementwise::comparison::{is_finite, is_infinite, is_not_finite};
use crate::elementwise::condition::Condition;
use crate::elementwise::formula::{Unary, aligned, apply, as_stored, unary_formula};
use crate::prelude::*;

const SIGNATURE: &str = "x; t: extras... -> z";

pub(super) const SAME: Rows = rows!(SIGNATURE, |call| transform {
    0 Abs => |x| x.abs(),
    1 Sign => |x| x.sign(),
    2 Ones => |x| x.constant(1.0),
    3 Neg => |x| -x,
    4 Round => |x| x.round(),
    5 TimesOneMinus => times_one_minus,
    6 Cube => cube,
    7 OneMinus => |x| 1.0 - x,
    11 Reciprocal => |x| 1.0 / x,
    12 Square => |x| x.square(),
    13 CompareAndSetTransform => compare_and_set(call)?,
    15 Identity => |x| x,
    17 Ceiling => |x| x.ceil(),
    18 Floor => |x| x.floor(),
    19 ClipByValue => clip_by_value(call)?,
    21 Copy => |x| x,
});

pub(super) const STRICT: Rows = rows!(SIGNATURE, |call| real_transform {
    2 ScaledTanh => scaled_tanh(call)?,
    3 Affine => affine(call)?,
    4 TanhDerivative => tanh_derivative,
    5 HardTanhDerivative => hard_tanh_derivative,
    6 SigmoidDerivative => sigmoid_derivative,
    7 SoftSignDerivative => softsign_derivative,
    8 TanDerivative => |x| 1.0 / x.cos().square(),
    9 SELUDerivative => selu_derivative,
    10 HardSigmoidDerivative => hard_sigmoid_derivative,
    11 RationalTanhDerivative => rational_tanh_derivative,
    12 RectifiedTanhDerivative => rectified_tanh_derivative,
    13 SwishDerivative => swish_derivative,
    14 ACoshDerivative => |x| 1.0 / ((x - 1.0).sqrt() * (x + 1.0).sqrt()),
    15 ASinhDerivative => |x| 1.0 / x.mul_add(x, 1.0).sqrt(),
    16 SinhDerivative => |x| x.cosh(),
    17 LogSigmoidDerivative => log_sigmoid_derivative,
    18 SpecialDerivative => times_one_minus,
    19 Stabilize => stabilize(call)?,
    20 StabilizeFP16 => |x| x.le(0.0).select(half::f16::MIN_POSITIVE.to_f64(), x),
    21 CubeDerivative => cube_derivative,
    22 Cosine => |x| x.cos(),
    23 Exp => |x| x.exp(),
    24 Log => |x| x.log(),
    25 SetRange => set_range(call)?,
    26 Sigmoid => |x| x.sigmoid(),
    27 Sin => |x| x.sin(),
    28 SoftPlus => softplus,
    29 Tanh => |x| x.tanh(),
    30 ACos => |x| x.acos(),
    31 ASin => |x| x.asin(),
    32 ATan => |x| x.atan(),
    33 HardTanh => hard_tanh,
    34 SoftSign => softsign,
    36 HardSigmoid => hard_sigmoid,
    37 RationalTanh => rational_tanh,
    38 RectifiedTanh => rectified_tanh,
    39 Sinh => |x| x.sinh(),
    40 Cosh => |x| x.cosh(),
    41 Tan => |x| x.tan(),
    42 SELU => selu,
    43 Swish => swish,
    44 Log1p => |x| x.log1p(),
    45 Erf => |x| x.erf(),
    46 ACosh => |x| x.acosh(),
    47 ASinh => |x| x.asinh(),
    48 Rint => |x| x.rint(),
    49 LogSigmoid => log_sigmoid,
    50 Erfc => |x| x.erfc(),
    51 Expm1 => |x| x.expm1(),
    52 ATanh => |x| x.atanh(),
    53 GELU => gelu,
    54 GELUDerivative => gelu_derivative,
    55 PreciseGELU => precise_gelu,
    56 PreciseGELUDerivative => precise_gelu_derivative,
    57 Mish => mish,
    58 MishDerivative => mish_derivative,
});

pub(super) const FLOAT: Rows = rows!(SIGNATURE, |call| transform {
    1 Sqrt => |x| x.sqrt(),
    3 RSqrt => |x| 1.0 / x.sqrt(),
});

pub(super) const BOOL: Rows = rows!(SIGNATURE, |call| transform {
    1 IsInf => is_infinite,
    2 IsNan => |x| x.is_nan(),
    3 IsFinite => is_finite,
    4 IsInfOrNan => is_not_finite,
    5 MatchConditionBool => matches(call)?,
    6 IsPositive => |x| x.gt(0.0),
    7 Not => |x| !x,
    8 IsNegative => |x| x.lt(0.0),
});

pub(super) const ANY: Rows = &[(0, op("Assign", "x -> z", assign))];

fn transform(call: &Call, formula: &dyn Unary) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    call.plan_given(|z| apply(z, aligned(x, z)?.as_ref(), formula))
}

fn real_transform(call: &Call, formula: &dyn Unary) -> Result<Planned> {
    call.float_input(0, "x")?;
    transform(call, formula)
}

fn assign(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    call.plan_given_of_any_type(|z| z.assign(aligned(x, z)?.as_ref()))
}

pub(super) fn matches(call: &Call) -> Result<impl Unary + use<>> {
    let condition = Condition::of_match(call)?;
    Ok(unary_formula(move |x| condition.holds(x)))
}

fn compare_and_set(call: &Call) -> Result<impl Unary + use<>> {
    let (condition, replacement) = (Condition::of_replacement(call)?, call.real(1, "replacement")?);
    Ok(unary_formula(move |x| condition.holds(x).select(replacement, x)))
}

fn clip_by_value(call: &Call) -> Result<impl Unary + use<>> {
    let (low, high) = (call.real(0, "low")?, call.real(1, "high")?);
    Ok(unary_formula(move |x| x.clamp(low, high)))
}

fn scaled_tanh(call: &Call) -> Result<impl Unary + use<>> {
    let (scale, slope) = (call.real(0, "scale")?, call.real(1, "slope")?);
    Ok(unary_formula(move |x| (x * slope).tanh() * scale))
}

fn affine(call: &Call) -> Result<impl Unary + use<>> {
    let (scale, shift) = (call.real(0, "scale")?, call.real(1, "shift")?);
    Ok(unary_formula(move |x| x.mul_add(scale, shift)))
}

/// Limits `x` so that `k · x` stays within ND4J's fixed cutoff.
fn stabilize(call: &Call) -> Result<impl Unary + use<>> {
    const CUTOFF: f32 = 3.792_977_8;
    let limit = f64::from(CUTOFF) / call.real(0, "k")?.abs();
    Ok(unary_formula(move |x| x.clamp(-limit, limit)))
}

/// Keeps what lies in the range. The rest is scaled by its width, after a sigmoid if it is [0, 1], and floored.
fn set_range(call: &Call) -> Result<impl Unary + use<>> {
    let dtype = call.input(0, "x")?.dtype();
    let (low, high) = (as_stored(call.real(0, "low")?, dtype), as_stored(call.real(1, "high")?, dtype));
    Ok(unary_formula(move |x| {
        let fraction = if (low, high) == (0.0, 1.0) { x.sigmoid() } else { x };
        x.ge(low).and(x.le(high)).select(x, (fraction * (high - low)).floor() + low)
    }))
}
