//! The streaming primitives against plain loops, on every kind of layout. Each device runs these as its own tests.

mod index;
mod map;
mod order;
mod reduce;

use nd4j_core::{DType, Layout};
use nd4j_tensor::Tensor;

use crate::device;

/// Scalars, short rows, tiny matrices, SIMD tails, several tiles and several threads.
const SHAPES: &[&[usize]] =
    &[&[], &[1], &[37], &[5, 3], &[3, 1, 4, 2], &[2100, 3], &[2, 4500], &[300, 3, 2, 4], &[7, 45, 70], &[260, 390]];

/// Integers from -100 to 100 in no pattern, which most types hold exactly.
fn values(count: usize, seed: u64) -> Vec<f64> {
    let mixed =
        |k: u64| (k + seed * 7919).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29).wrapping_mul(0xBF58_476D);
    (0..count as u64).map(|k| ((mixed(k) >> 33) % 201) as f64 - 100.0).collect()
}

/// Unwritten tensors of one shape: C-ordered, F-ordered, with gaps, and reversed.
fn layouts(dtype: DType, shape: &[usize]) -> Vec<Tensor> {
    let rows = Tensor::uninitialised(device(), dtype, shape).unwrap();
    let Some(last) = shape.len().checked_sub(1) else { return vec![rows] };
    let columns = Tensor::allocate(device(), dtype, Layout::column_major(shape).unwrap()).unwrap();
    let wide = rows.scratch(&[&shape[..last], &[2 * shape[last] + 3]].concat()).unwrap();
    let reversed = rows.scratch(shape).unwrap().flip(0).unwrap();
    vec![rows, columns, wide.slice(last, 1, shape[last], 2).unwrap(), reversed]
}

/// `values` in each of the layouts.
fn arranged(dtype: DType, shape: &[usize], values: &[f64]) -> Vec<Tensor> {
    layouts(dtype, shape).into_iter().inspect(|tensor| tensor.write(values).unwrap()).collect()
}

fn vector<T: nd4j_core::Element>(values: &[T]) -> Tensor {
    Tensor::from_slice(device(), &[values.len()], values).unwrap()
}

fn read(tensor: &Tensor) -> Vec<f64> {
    tensor.to_vec().unwrap()
}

/// The row-major positions in each lane along `axis`.
fn lanes(shape: &[usize], axis: usize) -> Vec<Vec<usize>> {
    let (outer, inner): (usize, usize) = (shape[..axis].iter().product(), shape[axis + 1..].iter().product());
    let lane = |k: usize| (0..shape[axis]).map(|along| (k / inner * shape[axis] + along) * inner + k % inner).collect();
    (0..outer * inner).map(lane).collect()
}

fn shapes_and_axes() -> impl Iterator<Item = (&'static [usize], usize)> {
    SHAPES.iter().flat_map(|&shape| (0..shape.len()).map(move |axis| (shape, axis)))
}
