//! The CPU's fused layers against the forms composed from primitives, which the ops' records pin.

mod lstm;
mod norms;

use nd4j_core::{DType, Layout};
use nd4j_cpu::device;
use nd4j_tensor::Tensor;

const FLOATS: [DType; 2] = [DType::F32, DType::F64];

/// A row-major tensor of values between -1 and 1 in no pattern.
fn sample(dtype: DType, shape: &[usize], seed: u64) -> Tensor {
    let tensor = Tensor::uninitialised(device(), dtype, shape).unwrap();
    let mixed =
        |k: u64| (k + seed * 7919).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29).wrapping_mul(0xBF58_476D);
    let values: Vec<f64> = (0..tensor.len() as u64).map(|k| ((mixed(k) >> 33) % 2049) as f64 / 1024.0 - 1.0).collect();
    tensor.write(&values).unwrap();
    tensor
}

/// A column-major copy.
fn column_major(tensor: &Tensor) -> Tensor {
    let copy = Tensor::allocate(device(), tensor.dtype(), Layout::column_major(tensor.shape()).unwrap()).unwrap();
    copy.assign(tensor).unwrap();
    copy
}

/// A DOUBLE copy with gaps between its elements, which no fused path takes.
fn scattered(tensor: &Tensor) -> Tensor {
    let pairs = Tensor::uninitialised(device(), DType::F64, &[tensor.shape(), &[2]].concat()).unwrap();
    let copy = pairs.select(tensor.rank(), 0).unwrap();
    copy.assign(tensor).unwrap();
    copy
}

/// A tensor that lies like `model` and shows any element that is not written.
fn poisoned(model: &Tensor) -> Tensor {
    let tensor = model.like(model.dtype()).unwrap();
    tensor.fill(f64::NAN).unwrap();
    tensor
}

#[track_caller]
fn assert_close(fused: &Tensor, composed: &Tensor) {
    let (actual, expected) = (fused.to_vec::<f64>().unwrap(), composed.to_vec::<f64>().unwrap());
    let largest = expected.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
    let allowed = largest * if fused.dtype() == DType::F32 { 2e-5 } else { 1e-12 };
    assert_eq!(actual.len(), expected.len());
    for (position, (actual, expected)) in actual.into_iter().zip(expected).enumerate() {
        assert!((actual - expected).abs() <= allowed, "{fused:?}[{position}] is {actual}, not {expected}");
    }
}
