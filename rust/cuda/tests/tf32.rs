//! Products in TF32, which is asked for once for a whole process.

mod support;

use nd4j_core::{Device, Result};
use nd4j_tensor::Tensor;

#[test]
fn factors_are_rounded_to_ten_bits_if_asked_and_possible() -> Result {
    // SAFETY: this is the only test in the process.
    unsafe { std::env::set_var("ND4J_RUST_TF32", "1") };
    let gpu = support::gpu();
    let (rows, steps, columns) = (136, 44, 132);
    // Integers from 2048 to 4095 have one bit too many, and round to even ones, with ties away from zero.
    let left: Vec<f32> = (0..rows * steps).map(|k| (2048 + k * k % 2039) as f32).collect();
    let right: Vec<f32> = (0..steps * columns).map(|k| (k * k % 1009 % 7) as f32 - 3.0).collect();
    let is_turing = gpu.describe().contains("compute capability 7.5");
    let rounded = |value: f32| if is_turing { value } else { (value / 2.0).ceil() * 2.0 };
    let sum = |row, column| (0..steps).map(|k| rounded(left[row * steps + k]) * right[k * columns + column]).sum();
    let wanted: Vec<f32> = (0..rows * columns).map(|k| sum(k / columns, k % columns)).collect();
    let (a, b) = (Tensor::from_slice(gpu, &[rows, steps], &left)?, Tensor::from_slice(gpu, &[steps, columns], &right)?);
    let by_columns = |matrix: &Tensor| matrix.transpose()?.row_major()?.transpose();
    assert!(a.matmul(&b)?.to_vec::<f32>()? == wanted);
    assert!(by_columns(&a)?.matmul(&by_columns(&b)?)?.to_vec::<f32>()? == wanted);
    Ok(())
}
