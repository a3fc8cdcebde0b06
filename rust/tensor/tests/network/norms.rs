//! Softmax, layer norm and batch norm.

use nd4j_core::fast::{self, ChannelAffine};
use nd4j_core::{DType, Dims};
use nd4j_cpu::device;
use nd4j_tensor::network::{BatchNorm, LayerNorm, LayerNormGradients, Softmax, softmax, softmax_backward};
use nd4j_tensor::{Tensor, map};

use crate::{FLOATS, assert_close, column_major, poisoned, sample, scattered};

/// Short and long lanes, SIMD tails, several blocks and several threads.
const SHAPES: &[&[usize]] = &[&[5, 3], &[32, 48], &[700, 10], &[3, 4, 1100], &[7, 45, 70]];

/// Runs `check` on an input and a gradient that lie alike, along each axis.
fn for_each_case(check: impl Fn(&Tensor, &Tensor, usize)) {
    for dtype in FLOATS {
        for shape in SHAPES {
            let (x, dy) = (sample(dtype, shape, 1), sample(dtype, shape, 2));
            for axis in 0..shape.len() {
                check(&x, &dy, axis);
                check(&column_major(&x), &column_major(&dy), axis);
            }
        }
    }
}

fn vector_along(x: &Tensor, axis: usize, seed: u64) -> Tensor {
    let shape: Dims = (0..x.rank()).map(|other| if other == axis { x.shape()[axis] } else { 1 }).collect();
    sample(x.dtype(), &shape, seed)
}

#[test]
fn softmax_agrees_in_place_and_out_of_place() {
    for_each_case(|x, dy, axis| {
        for form in [Softmax::Probabilities, Softmax::Logarithms] {
            let expected = scattered(x);
            softmax(form, &scattered(x), axis, &expected).unwrap();
            let (y, in_place) = (poisoned(x), x.duplicate().unwrap());
            assert!(device().softmax(form, x, axis, &y).unwrap());
            assert!(device().softmax(form, &in_place, axis, &in_place).unwrap());
            assert_close(&y, &expected);
            assert_close(&in_place, &expected);

            softmax_backward(form, &expected, &scattered(dy), axis, &expected).unwrap();
            assert!(device().softmax_backward(form, &y, dy, axis, &y).unwrap());
            assert_close(&y, &expected);
        }
    });
}

#[test]
fn softmax_copes_with_extremes_and_spreads_nan() {
    let rows = [[1e30f32, -1e30, 1e30], [f32::NEG_INFINITY, 0.0, f32::NEG_INFINITY], [0.0, f32::NAN, 1.0]];
    let x = Tensor::from_slice(device(), &[3, 3], rows.as_flattened()).unwrap();
    for x in [column_major(&x), scattered(&x), x] {
        softmax(Softmax::Probabilities, &x, 1, &x).unwrap();
        let y = x.to_vec::<f32>().unwrap();
        assert_eq!(y[..6], [0.5, 0.0, 0.5, 0.0, 1.0, 0.0]);
        assert!(y[6..].iter().all(|value| value.is_nan()));
    }
}

#[test]
fn an_output_that_partly_overlaps_its_input_is_declined() {
    let memory = sample(DType::F32, &[5, 8], 1);
    let (x, y) = (memory.narrow(0, 0, 4).unwrap(), memory.narrow(0, 1, 4).unwrap());
    assert!(!device().softmax(Softmax::Probabilities, &x, 1, &y).unwrap());
}

#[test]
fn layer_norm_agrees() {
    for_each_case(|x, dy, axis| {
        let (gain, bias) = (vector_along(x, axis, 3), vector_along(x, axis, 4));
        let composed = LayerNorm { axes: &[axis], gain: Some(&gain), bias: Some(&bias) };
        let fused = fast::LayerNorm { x, axes: &[axis], gain: Some(&gain) };
        let (y, expected) = (poisoned(x), scattered(x));
        composed.forward(&scattered(x), &expected).unwrap();
        assert!(device().layer_norm(&fused, Some(&bias), &y).unwrap());
        assert_close(&y, &expected);

        let (actual, expected) = ([x, &gain, &bias].map(poisoned), [x, &gain, &bias].map(scattered));
        let gradients = LayerNormGradients { x: &expected[0], gain: Some(&expected[1]), bias: Some(&expected[2]) };
        composed.backward(&scattered(x), &scattered(dy), gradients).unwrap();
        assert!(device().layer_norm_backward(&fused, dy, &actual[0], [Some(&actual[1]), Some(&actual[2])]).unwrap());
        actual.iter().zip(&expected).for_each(|(actual, expected)| assert_close(actual, expected));
    });
}

#[test]
fn standardising_takes_axes_that_are_adjacent_in_memory() {
    let x = sample(DType::F64, &[3, 4, 5], 1);
    for (axes, taken) in [([0, 1], true), ([1, 2], true), ([0, 2], false)] {
        let (y, expected) = (poisoned(&x), scattered(&x));
        assert_eq!(device().layer_norm(&fast::LayerNorm { x: &x, axes: &axes, gain: None }, None, &y).unwrap(), taken);
        let norm = LayerNorm { axes: &axes, gain: None, bias: None };
        norm.forward(&x, &y).unwrap();
        norm.forward(&scattered(&x), &expected).unwrap();
        assert_close(&y, &expected);
    }
}

#[test]
fn batch_norm_agrees() {
    for_each_case(|x, dy, axis| {
        // A mean near zero would have no scale to judge its rounding by.
        let x = &map([x], |[x]| x + 1.0).unwrap();
        let others: Dims = (0..x.rank()).filter(|&other| other != axis).collect();
        let (scale, offset) = (vector_along(x, axis, 3), vector_along(x, axis, 4));
        let run = |x: &Tensor, dy: &Tensor, y: Tensor, dx: Tensor| {
            let (mean, variance) = BatchNorm::statistics(x, &others).unwrap();
            let norm = BatchNorm {
                mean: &mean,
                variance: &variance,
                scale: Some(&scale),
                offset: Some(&offset),
                epsilon: 0.01,
            };
            norm.forward(x, &y).unwrap();
            let gradients = norm.backward(x, dy, &dx).unwrap();
            [y, dx, gradients.scale, gradients.offset, mean, variance]
        };
        let expected = run(&scattered(x), &scattered(dy), scattered(x), scattered(x));
        let actual = run(x, dy, poisoned(x), poisoned(x));
        actual.iter().zip(&expected).for_each(|(actual, expected)| assert_close(actual, expected));

        let [y, _, first, second, mean, variance] = &actual;
        let affine = ChannelAffine { x, mean, slope: &scale, intercept: &offset, added: Some([dy, &scale]) };
        assert!(device().channel_moments(x, mean, variance).unwrap());
        assert!(device().channel_sums(x, mean, dy, [first, second, variance]).unwrap());
        assert!(device().channel_affine(&affine, y).unwrap());
    });
}

#[test]
fn a_large_offset_costs_the_statistics_no_accuracy() {
    let x = sample(DType::F32, &[3, 2, 5000], 1);
    x.compute([&x], |[x]| x + 4096.0).unwrap();
    for x in [column_major(&x), x] {
        let (actual, expected) = (BatchNorm::statistics(&x, &[0, 2]).unwrap(), scattered(&x).moments(&[0, 2]).unwrap());
        assert_close(&actual.0, &expected.0);
        assert_close(&actual.1, &expected.1);
    }
}
