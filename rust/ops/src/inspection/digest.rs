//! Ops that boil elements down to bits.

use nd4j_core::Layout;
use nd4j_host::hash::{Level, hash_level, hashed_positions, string_hash};

use crate::prelude::*;
use crate::shape::copying::flat;
use crate::text::strings::read_strings;

pub(super) const OPS: &[Op] =
    &[op("hashcode", "x -> hash", hashcode), op("compare_and_bitpack", "x, threshold -> bytes", compare_and_bitpack)];

/// A LONG that is the same for arrays with the same elements in row-major order.
fn hashcode(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    call.plan_direct(Spec::new(DType::I64, &[]), |hash| hash.write(&[array_hash(call, x)?]))
}

fn array_hash(call: &Call, x: &Tensor) -> Result<i64> {
    let (length, positions) = (x.len(), hashed_positions(x.len()));
    let x = &match positions.len() == length {
        true => x.clone(),
        false => flat(x)?.take(&Tensor::vector(call.device, &positions)?, 0)?,
    };
    let words: Vec<i64> = match x.dtype().widened() {
        DType::Utf8 => read_strings(call, x, "x")?.iter().map(|string| string_hash(string)).collect(),
        DType::F32 => x.cast(DType::F32)?.bitcast(DType::I32)?.to_vec()?,
        DType::F64 => x.bitcast(DType::I64)?.to_vec()?,
        _ => x.to_vec()?,
    };
    match hash_level(length, &words) {
        Level::Last(hash) => Ok(hash),
        Level::Blocks(hashes) => {
            let hashes = Tensor::vector(call.device, &hashes)?;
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
        /// Moves the low bit of each of a word's bytes into its top byte, the first of them highest.
        const GATHERER: i64 = 0x8040_2010_0804_0201_u64 as i64;
        let bits = Tensor::uninitialised(call.device, DType::Bool, x.shape())?;
        match x.dtype() {
            DType::Bool => bits.compute([x], |[x]| x)?,
            dtype if dtype.is_float() => bits.compute([x, &threshold.cast(dtype)?], |[x, limit]| x.gt(limit))?,
            _ => bits.compute([x, &threshold], |[x, limit]| x.gt(limit))?,
        }
        let octets = Tensor::new(call.device, bits.reinterpret(DType::I64, Layout::row_major(&shape)?)?);
        bytes.compute([&octets], |[octet]| (octet * GATHERER) >> 56)
    })
}
