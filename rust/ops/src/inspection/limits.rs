//! The limits of each type.

use half::{bf16, f16};
use nd4j_core::Scalar;

use crate::prelude::*;

pub(super) const OPS: &[Op] = &[op("min_max_datatype", "i: type, greatest -> limit", min_max_datatype)];

/// The greatest finite value of a type.
pub(crate) fn greatest(dtype: DType) -> Result<Scalar> {
    let unused_bits = 64 - 8 * dtype.size();
    Ok(match dtype {
        DType::Utf8 => bail!("{dtype} has no limits"),
        DType::Bool => Scalar::Integer(1),
        DType::F16 => f16::MAX.to_f64().into(),
        DType::BF16 => bf16::MAX.to_f64().into(),
        DType::F32 => f64::from(f32::MAX).into(),
        DType::F64 => f64::MAX.into(),
        _ if dtype.is_unsigned() => Scalar::Integer((u64::MAX >> unused_bits) as i64),
        _ => Scalar::Integer(i64::MAX >> unused_bits),
    })
}

/// A type's greatest value, or else its least.
///
/// As in C, the least HALF, FLOAT or DOUBLE is the least positive normal one; ND4J makes an exception of BFLOAT16.
fn min_max_datatype(call: &Call) -> Result<Planned> {
    let dtype = DType::from_code(call.int(0, "type")?)?;
    let limit = match (greatest(dtype)?, dtype) {
        (greatest, _) if call.int(1, "greatest")? != 0 => greatest,
        (_, DType::F16) => f16::MIN_POSITIVE.to_f64().into(),
        (_, DType::BF16) => bf16::MIN.to_f64().into(),
        (_, DType::F32) => f64::from(f32::MIN_POSITIVE).into(),
        (_, DType::F64) => f64::MIN_POSITIVE.into(),
        (Scalar::Integer(greatest), DType::I8 | DType::I16 | DType::I32 | DType::I64) => Scalar::Integer(!greatest),
        _ => Scalar::Integer(0),
    };
    call.plan(Spec::new(dtype, &[]), |y| y.fill(limit))
}
