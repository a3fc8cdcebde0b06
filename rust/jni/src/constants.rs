//! Small inputs that reach a GPU's op by value: scalars, axes and shapes.
//!
//! A program uses the same few again and again, so each is put on the device once. Each also keeps its bytes on the
//! host, where an op that needs the value itself reads it without waiting for the device.

use std::collections::HashMap;

use nd4j_core::{Device, Result, Scalar, View};
use nd4j_cuda::Cuda;
use nd4j_tensor::Tensor;
use once_cell::sync::Lazy;
use parking_lot::RwLock;
use smallvec::SmallVec;

/// When there are more, all are dropped, and those that are still in use soon return.
const MOST_KEPT: usize = 4096;

type Words = SmallVec<[i64; 8]>;

static KEPT: Lazy<RwLock<HashMap<(usize, Words), View>>> = Lazy::new(RwLock::default);

/// A view like `model` of a copy of `bytes` on `gpu`. The copy is shared, and must not be written.
pub fn constant(gpu: &'static Cuda, bytes: &[u8], model: &View) -> Result<View> {
    let (dtype, layout) = (model.dtype(), model.layout().clone());
    let mut words = Words::from_elem(0, bytes.len().div_ceil(size_of::<i64>()));
    bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
    let key = (gpu.ordinal(), words);
    if let Some(kept) = KEPT.read().get(&key) {
        return kept.reinterpret(dtype, layout);
    }
    let made = mirrored(gpu, &key.1)?;
    let mut kept = KEPT.write();
    if kept.len() == MOST_KEPT {
        kept.clear();
    }
    kept.entry(key).or_insert(made).reinterpret(dtype, layout)
}

fn mirrored(gpu: &'static dyn Device, words: &[i64]) -> Result<View> {
    let original = Tensor::vector(nd4j_cpu::device(), words)?;
    let copy = Tensor::new(gpu, View::allocate_copy(gpu, &original)?);
    match *words {
        // A scalar may change with every step, as a learning rate does. This way it rides in a kernel's arguments.
        [word] => copy.fill(Scalar::Integer(word))?,
        _ => copy.write(words)?,
    }
    Ok(copy.view().clone())
}
