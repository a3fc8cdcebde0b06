//! Each primitive on CUDA against the same call on the CPU.

#[path = "../support/mod.rs"]
mod support;

use nd4j_tensor::Tensor;

#[test]
fn a_transposed_copy_comes_back() {
    let values: Vec<f32> = (0..7000).map(|k| k as f32).collect();
    let transposed = |device| {
        let tensor = Tensor::from_slice(device, &[70, 100], &values).unwrap();
        tensor.duplicate().unwrap().permute(&[1, 0]).unwrap().to_vec::<f32>().unwrap()
    };
    assert_eq!(transposed(support::gpu()), transposed(nd4j_cpu::device()));
}
