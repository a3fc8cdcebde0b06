//! Ops that boil elements down to bits.

use nd4j_host::hash::{Level, hash_level, string_hash};

use crate::prelude::*;
use crate::text::strings::read_strings;

pub(super) const OPS: &[Op] =
    &[op("hashcode", "x -> hash", hashcode), op("compare_and_bitpack", "x, threshold -> bytes", compare_and_bitpack)];

/// A LONG that is the same for arrays with the same elements in row-major order.
fn hashcode(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    call.plan_direct(Spec::new(DType::I64, &[]), |hash| hash.write(&[array_hash(call, x)?]))
}

fn array_hash(call: &Call, x: &Tensor) -> Result<i64> {
    let words: Vec<i64> = match x.dtype().widened() {
        DType::Utf8 => read_strings(call, x, "x")?.iter().map(|string| string_hash(string)).collect(),
        DType::F32 => x.cast(DType::F32)?.bitcast(DType::I32)?.to_vec()?,
        DType::F64 => x.bitcast(DType::I64)?.to_vec()?,
        _ => x.to_vec()?,
    };
    match hash_level(&words) {
        Level::Last(hash) => Ok(hash),
        Level::Blocks(hashes) => {
            let hashes = Tensor::from_slice(call.device, &[hashes.len()], &hashes)?;
            array_hash(call, &if x.dtype() == DType::Utf8 { hashes } else { hashes.cast(x.dtype())? })
        }
    }
}

/// Packs `x > threshold` along the last axis into UBYTE, highest bit first. BOOL elements are packed as they are.
fn compare_and_bitpack(call: &Call) -> Result<Planned> {
    let (x, threshold) = (call.numeric_input(0, "x")?, call.numeric_input(1, "threshold")?.reshape(&[])?);
    let last = axis(-1, x.rank())?;
    ensure!(x.shape()[last] % 8 == 0, "the last axis of x must be a multiple of 8 long, but x is {x:?}");
    let mut shape = Dims::from_slice(x.shape());
    shape[last] /= 8;
    call.plan(Spec::new(DType::U8, &shape).ordered_like(x), |bytes| {
        let bits = match x.dtype() {
            DType::Bool => x.clone(),
            dtype if dtype.is_float() => map_as(DType::Bool, [x, &threshold.cast(dtype)?], |[x, limit]| x.gt(limit))?,
            _ => map_as(DType::Bool, [x, &threshold], |[x, limit]| x.gt(limit))?,
        };
        let octets = bits.reshape(&[&shape[..], &[8]].concat())?;
        let operands = [&octets, &octets.coordinate(last + 1)?.flip(last + 1)?];
        reduce_into(Reduction::Sum, [&bytes.insert_axis(last + 1)?], operands, |[bit, place]| [bit << place])
    })
}
