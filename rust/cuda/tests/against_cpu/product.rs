//! Matrix products. The factors are small integers, so every sum is exact in whatever order it is taken.

use nd4j_core::DType::{self, BF16, F16, F32, F64};
use nd4j_tensor::{Tensor, gemm, product_shape};

use super::{LIES, Lie, agree, device, laid, sample};

/// Only the sign of a zero may differ.
pub(super) const EXACT: f64 = f64::MIN_POSITIVE;

const FLOATS: [DType; 4] = [F32, F64, F16, BF16];

#[track_caller]
fn check(dtype: DType, a: &[usize], b: &[usize], lies: [Lie; 3], beta: f64) {
    agree((dtype, a, b, lies, beta), EXACT, |on| {
        let shape = product_shape(a, b)?;
        let output = sample(on, dtype, &shape, lies[2], [-9, 9])?;
        if beta == 0.0 {
            output.fill(f64::NAN)?;
        }
        gemm(0.5, &sample(on, dtype, a, lies[0], [-3, 4])?, &sample(on, dtype, b, lies[1], [-4, 6])?, beta, &output)?;
        Ok([output])
    });
}

#[test]
fn every_way_of_reading_and_writing_a_tile() {
    for dtype in FLOATS {
        for (i, a) in LIES.into_iter().enumerate() {
            for (j, b) in LIES.into_iter().enumerate() {
                check(dtype, &[24, 40], &[40, 16], [a, b, LIES[(i + j) % 4]], [0.0, 2.0][i / 2]);
            }
        }
    }
}

#[test]
fn every_tile_size_with_ragged_edges() {
    for [rows, columns] in [[250, 252], [60, 500], [500, 61], [190, 188], [70, 130]] {
        check(F32, &[rows, 19], &[19, columns], [Lie::Rows; 3], 1.0);
    }
    for dtype in FLOATS {
        check(dtype, &[136, 168], &[168, 200], [Lie::Rows; 3], 0.0);
        check(dtype, &[136, 40], &[40, 136], [Lie::Columns, Lie::Columns, Lie::Rows], 0.0);
        check(dtype, &[129, 33], &[33, 131], [Lie::Columns, Lie::Rows, Lie::Columns], -1.0);
    }
}

#[test]
fn large_dense_factors_in_every_direction() {
    // Enough tiles to fill the GPU, each ragged in all three directions and deeper than the ring of stages.
    let matrices = super::support::gpu().multiprocessors();
    for dtype in [F64, F16, BF16] {
        for (k, lies) in [[0, 0], [0, 1], [1, 0], [1, 1]].into_iter().enumerate() {
            let (steps, lies) = ([328, 8, 136, 72][k], [LIES[lies[0]], LIES[lies[1]], Lie::Rows]);
            check(dtype, &[matrices, 120, steps], &[matrices, steps, 248], lies, (k % 2) as f64);
        }
    }
}

#[test]
fn large_dense_factors_in_parts() {
    let steps = 128 * super::support::gpu().multiprocessors() + 520;
    for dtype in [F64, F16] {
        check(dtype, &[248, steps], &[steps, 504], [Lie::Rows; 3], 0.0);
    }
}

#[test]
fn long_sums_are_cut_into_parts() {
    for dtype in FLOATS {
        check(dtype, &[2, 13, 700], &[2, 700, 17], [Lie::Rows; 3], 2.0);
        check(dtype, &[1, 9001], &[9001, 1], [Lie::Rows, Lie::Gaps, Lie::Rows], 1.0);
    }
}

#[test]
fn thin_and_tiny_products() {
    for [rows, steps, columns] in [[1, 1, 1], [300, 70, 1], [1, 600, 90], [3, 300, 41], [5, 7, 6], [90, 1, 3]] {
        for (k, dtype) in FLOATS.into_iter().enumerate() {
            check(dtype, &[rows, steps], &[steps, columns], [LIES[k], LIES[k % 2], LIES[3 - k]], k as f64);
        }
    }
}

#[test]
fn batches_are_broadcast() {
    let shapes: [[&[usize]; 2]; 6] = [
        [&[3, 12, 8], &[3, 8, 20]],
        [&[3, 12, 8], &[8, 20]],
        [&[12, 8], &[3, 8, 20]],
        [&[2, 1, 3, 12, 8], &[4, 3, 8, 20]],
        [&[70, 2, 3], &[70, 3, 2]],
        [&[2, 1, 2, 1, 2, 1, 2, 1, 2, 3], &[2, 1, 2, 1, 2, 1, 2, 3, 2]],
    ];
    for [a, b] in shapes {
        for lie in LIES {
            check(F32, a, b, [lie, Lie::Rows, lie], 1.0);
        }
    }
}

#[test]
fn an_empty_sum_leaves_the_scaled_output() {
    for [rows, steps, columns] in [[20, 0, 30], [2, 0, 3], [0, 5, 3]] {
        for beta in [0.0, 3.0] {
            check(F32, &[rows, steps], &[steps, columns], [Lie::Rows; 3], beta);
        }
    }
}

#[test]
fn float_keeps_all_its_bits() {
    agree("a product by the identity", EXACT, |on| {
        let identity = Tensor::full(on, F32, &[20, 20], 0.0)?;
        identity.diagonal(0, 1)?.fill(1.0)?;
        Ok([sample(on, F32, &[20, 20], Lie::Rows, [1 << 23, 1 << 24])?.matmul(&identity)?])
    });
}

#[test]
fn half_is_multiplied_without_widening() {
    let matrix = || sample(device(), F16, &[16, 16], Lie::Rows, [0, 3]).unwrap();
    assert!(device().half_gemm(1.0, &matrix(), &matrix(), 0.0, &matrix()).unwrap());
}

#[test]
fn operands_that_do_not_fit_are_refused() {
    let matrix = |dtype, shape: &[usize]| laid(device(), dtype, shape, Lie::Rows).unwrap();
    let refusal = |a: Tensor, output: Tensor| {
        device().gemm(1.0, &a, &matrix(F32, &[3, 4]), 0.0, &output).unwrap_err().to_string()
    };
    assert!(refusal(matrix(F32, &[2, 5]), matrix(F32, &[2, 4])).contains("cannot be multiplied"));
    assert!(refusal(matrix(F64, &[2, 3]), matrix(F32, &[2, 4])).contains("all FLOAT or all DOUBLE"));
    assert!(refusal(matrix(F32, &[5, 2, 3]), matrix(F32, &[4, 2, 4])).contains("cannot be broadcast"));
    assert!(refusal(matrix(F32, &[2, 3]), matrix(F32, &[1, 4]).broadcast_to(&[2, 4]).unwrap()).contains("repeats"));
}
