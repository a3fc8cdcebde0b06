//! The primitives and fast paths on CUDA: the suite that every device runs, and calls whose results must be the CPU's.

#[path = "../../../tensor/tests/primitives/mod.rs"]
mod primitives;
#[path = "../support/mod.rs"]
mod support;

mod convolution;
mod functions;
mod index;
mod movement;
mod network;
mod order;
mod pooling;
mod product;
mod programs;
mod reduce;

use std::fmt::Debug;

use nd4j_core::{DType, Device, Layout, Result};
use nd4j_tensor::Tensor;

type On = &'static dyn Device;

fn device() -> On {
    support::gpu()
}

fn is_cuda(on: On) -> bool {
    std::ptr::addr_eq(on, device())
}

/// Numbers at which casts and functions change their behaviour.
#[rustfmt::skip]
const EDGES: &[f64] = &[
    0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 2.0, 2.5, -3.5, 0.3, 0.9, 1e-7, 1e-40, 7.0, -7.0, 12.25, 63.0, 65.0, 130.0, -200.0,
    257.0, 65_520.0, 3e9, -3e9, 1e19, -1e19, 1e30, f64::INFINITY, f64::NEG_INFINITY, f64::NAN,
];

/// Integers in `low..high`, in no pattern.
fn scattered(count: usize, low: i64, high: i64) -> Vec<i64> {
    let mixed = |k: u64| (k + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29).wrapping_mul(0xBF58_476D) >> 20;
    (0..count as u64).map(|k| low + (mixed(k) % (high - low) as u64) as i64).collect()
}

/// Ways for a tensor to lie in memory.
#[derive(Clone, Copy, Debug)]
enum Lie {
    Rows,
    Columns,
    /// Dense rows, of which none starts aligned.
    Shifted,
    /// Every other element, backwards.
    Gaps,
}

const LIES: [Lie; 4] = [Lie::Rows, Lie::Columns, Lie::Shifted, Lie::Gaps];

/// An unwritten tensor.
fn laid(on: On, dtype: DType, shape: &[usize], lie: Lie) -> Result<Tensor> {
    let (last, length) = (shape.len() - 1, shape[shape.len() - 1]);
    let with_rows_of = |length: usize| Tensor::uninitialised(on, dtype, &[&shape[..last], &[length]].concat());
    match lie {
        Lie::Rows => with_rows_of(length),
        Lie::Columns => Tensor::allocate(on, dtype, Layout::column_major(shape)?),
        Lie::Shifted => with_rows_of(length + 4)?.narrow(last, 1, length),
        Lie::Gaps => with_rows_of(2 * length)?.slice(last, 0, length, 2)?.flip(last),
    }
}

/// A tensor of integers in `low..high`.
fn sample(on: On, dtype: DType, shape: &[usize], lie: Lie, [low, high]: [i64; 2]) -> Result<Tensor> {
    let tensor = laid(on, dtype, shape, lie)?;
    tensor.write(&scattered(tensor.len(), low, high))?;
    Ok(tensor)
}

fn vector(on: On, dtype: DType, values: &[f64]) -> Result<Tensor> {
    Tensor::from_slice(on, &[values.len()], values)?.cast(dtype)
}

/// Asserts that `work` gives the same tensors on both devices, but for a relative `tolerance` in floats.
#[track_caller]
fn agree<const N: usize>(case: impl Debug, tolerance: f64, work: impl Fn(On) -> Result<[Tensor; N]>) {
    for (got, wanted) in work(device()).unwrap().iter().zip(work(nd4j_cpu::device()).unwrap()) {
        let difference = if got.dtype().is_float() {
            let close = |x: f64, y: f64| {
                let near = y.is_finite() && tolerance > 0.0 && (x - y).abs() <= tolerance * y.abs().max(1e-30);
                x.to_bits() == y.to_bits() || (x.is_nan() && y.is_nan()) || near
            };
            first_difference(got.to_vec().unwrap(), wanted.to_vec().unwrap(), close)
        } else {
            first_difference(got.to_vec::<i64>().unwrap(), wanted.to_vec().unwrap(), |x, y| x == y)
        };
        assert_eq!(difference, None, "{case:?}, in {got:?}");
    }
}

fn first_difference<T: Copy + Debug>(got: Vec<T>, wanted: Vec<T>, same: impl Fn(T, T) -> bool) -> Option<String> {
    assert_eq!(got.len(), wanted.len());
    let position = (0..got.len()).find(|&k| !same(got[k], wanted[k]))?;
    Some(format!("element {position} is {:?} on CUDA and {:?} on the CPU", got[position], wanted[position]))
}
