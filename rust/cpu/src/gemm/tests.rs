use nd4j_core::{Layout, View};

use super::kernel::Addend;
use super::*;
use crate::samples::Sample;

/// Row-major, column-major, and with gaps and a reversed axis.
fn matrix_layout(kind: usize, rows: usize, columns: usize) -> Layout {
    match kind {
        0 => Layout::row_major(&[rows, columns]).unwrap(),
        1 => Layout::column_major(&[rows, columns]).unwrap(),
        _ => {
            let whole = Layout::row_major(&[rows + 1, 2 * columns + 1]).unwrap();
            whole.slice(0, rows, rows, -1).unwrap().slice(1, 1, columns, 2).unwrap()
        }
    }
}

/// Samples are small integers, so every product is exact whatever the order of its sum.
fn expected(alpha: f64, a: &[f64], b: &[f64], beta: f64, old: &[f64], [_, depth, columns]: [usize; 3]) -> Vec<f64> {
    let element = |(index, old): (usize, &f64)| {
        let (row, column) = (index / columns, index % columns);
        alpha * (0..depth).map(|k| a[row * depth + k] * b[k * columns + column]).sum::<f64>() + beta * old
    };
    old.iter().enumerate().map(element).collect()
}

fn check(dtype: DType, shape @ [rows, depth, columns]: [usize; 3], kinds: [usize; 3], beta: f64) {
    let a = Sample::new(dtype, matrix_layout(kinds[0], rows, depth), 1);
    let b = Sample::new(dtype, matrix_layout(kinds[1], depth, columns), 2);
    let output = Sample::new(dtype, matrix_layout(kinds[2], rows, columns), 3);
    let expected = expected(0.5, &a.values(), &b.values(), beta, &output.values(), shape);
    if beta == 0.0 {
        output.poison();
    }
    gemm(0.5, &a, &b, beta, &output).unwrap();
    assert_eq!(output.values(), expected, "{dtype} {shape:?} in layouts {kinds:?}");
    output.assert_gaps_untouched();
}

#[test]
fn small_products_are_right_in_every_layout() {
    let shapes = [[1, 1, 1], [3, 0, 2], [0, 2, 2], [1, 37, 70], [7, 9, 33], [15, 20, 17], [3, 70, 9], [50, 3, 1]];
    for shape in shapes {
        for kinds in 0..27 {
            let (dtype, beta) = if kinds % 2 == 0 { (DType::F32, 0.0) } else { (DType::F64, -2.0) };
            check(dtype, shape, [kinds / 9, kinds / 3 % 3, kinds % 3], beta);
        }
    }
}

#[test]
fn products_that_span_blocks_and_tasks_are_right() {
    let shapes = [[53, 530, 45], [10, 520, 270], [2, 300, 333], [3, 4500, 5], [230, 11, 90], [150, 600, 140]];
    for shape in shapes {
        for (dtype, kinds, beta) in [
            (DType::F32, [0, 0, 0], 0.0),
            (DType::F32, [0, 1, 1], 1.0),
            (DType::F64, [1, 0, 2], 3.0),
            (DType::F32, [1, 1, 0], 0.0),
        ] {
            check(dtype, shape, kinds, beta);
        }
    }
}

#[test]
fn leading_axes_are_broadcast() {
    let sample = |shape: &[usize], seed| Sample::new(DType::F32, Layout::row_major(shape).unwrap(), seed);
    for (a_batch, b_batch) in [(3, 3), (3, 1), (1, 3)] {
        let (a, b, output) = (sample(&[a_batch, 4, 5], 1), sample(&[b_batch, 5, 6], 2), sample(&[3, 4, 6], 3));
        gemm(1.0, &a, &b, 0.0, &output).unwrap();
        for (item, actual) in output.values().chunks(24).enumerate() {
            let (a, b) = (&a.values()[item % a_batch * 20..], &b.values()[item % b_batch * 30..]);
            assert_eq!(actual, expected(1.0, a, b, 0.0, &[0.0; 24], [4, 5, 6]));
        }
    }
    assert!(gemm(1.0, &sample(&[2, 4, 5], 1), &sample(&[5, 6], 2), 0.0, &sample(&[3, 4, 6], 3)).is_err());
    assert!(gemm(1.0, &sample(&[4, 5], 1), &sample(&[4, 6], 2), 0.0, &sample(&[4, 6], 3)).is_err());
}

#[test]
fn a_packed_matrix_multiplies_like_its_source() {
    let shape @ [rows, depth, columns] = [5, 600, 70];
    let a = Sample::new(DType::F32, matrix_layout(0, rows, depth), 1);
    let b = Sample::new(DType::F32, matrix_layout(1, depth, columns), 2);
    let output = Sample::new(DType::F32, matrix_layout(0, rows, columns), 3);
    let expected = expected(1.0, &a.values(), &b.values(), 1.0, &output.values(), shape);
    let matrix = |view: &View| first_matrix::<f32>(view, view.address().unwrap());
    // SAFETY: the three samples are separate, live, and of matching shapes.
    unsafe {
        Packed::new(&matrix(&b)).unwrap().product(&matrix(&a), 0..columns, Addend::Output(1.0), &matrix(&output))
    };
    assert_eq!(output.values(), expected);
}

#[test]
fn the_thread_count_changes_no_bit() {
    for [rows, depth, columns] in [[70, 530, 80], [2, 400, 600], [6, 9000, 20]] {
        let a = Sample::new(DType::F32, matrix_layout(0, rows, depth), 1).inexact();
        let output = Sample::new(DType::F32, matrix_layout(0, rows, columns), 3);
        for kind in 0..2 {
            let b = Sample::new(DType::F32, matrix_layout(kind, depth, columns), 2).inexact();
            output.assert_independent_of_threads(|| gemm(1.0, &a, &b, 0.0, &output).unwrap());
        }
    }
}
