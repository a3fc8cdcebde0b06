//! Unfolding, folding and convolutions, of small integers.

use nd4j_core::DType::{self, F16, F32, F64, I8};
use nd4j_core::fast::Convolution;
use nd4j_core::{Result, WindowAxis};
use nd4j_tensor::{Tensor, convolve, convolve_backward_input, convolve_backward_weights};

use super::product::EXACT;
use super::{Lie, On, agree, is_cuda, laid, sample, scattered};

/// For each spatial axis: its length, then the window's size, stride, dilation and padding.
pub(super) type Geometry<'a> = &'a [[usize; 5]];

pub(super) const GEOMETRIES: [Geometry; 8] = [
    &[[6, 3, 1, 1, 1], [8, 3, 1, 1, 1]],
    &[[4, 1, 1, 1, 0], [4, 1, 1, 1, 0]],
    &[[7, 2, 2, 1, 0], [8, 2, 2, 1, 0]],
    &[[7, 3, 2, 1, 1], [9, 2, 3, 2, 2]],
    &[[5, 1, 2, 1, 0], [12, 3, 4, 2, 3]],
    &[[1, 3, 2, 1, 1], [3, 2, 1, 1, 3]],
    &[[19, 4, 1, 3, 2]],
    &[[3, 2, 1, 1, 1], [4, 3, 2, 1, 1], [4, 2, 1, 2, 1]],
];

/// The window, and the shapes of an input and an output of two images.
pub(super) fn shapes(geometry: Geometry, channels: usize, filters: usize) -> (Vec<WindowAxis>, Vec<usize>, Vec<usize>) {
    let (mut window, mut input, mut output) = (Vec::new(), vec![2, channels], vec![2, filters]);
    for &[length, size, stride, dilation, padding] in geometry {
        let axis = WindowAxis { size, stride, dilation, padding };
        window.push(axis);
        input.push(length);
        output.push((length + 2 * padding - axis.extent()) / stride + 1);
    }
    (window, input, output)
}

/// A lie, and whether the channels are the last axis that it applies to.
pub(super) type Format = (Lie, bool);

pub(super) const FORMATS: [Format; 4] =
    [(Lie::Rows, false), (Lie::Rows, true), (Lie::Gaps, false), (Lie::Columns, false)];

pub(super) fn image(on: On, dtype: DType, shape: &[usize], (lie, channels_last): Format) -> Result<Tensor> {
    if !channels_last {
        return sample(on, dtype, shape, lie, [-3, 5]);
    }
    let moved = [&shape[..1], &shape[2..], &shape[1..2]].concat();
    sample(on, dtype, &moved, lie, [-3, 5])?.move_axis(shape.len() - 1, 1)
}

#[track_caller]
fn check(dtype: DType, geometry: Geometry, [groups, channels, filters]: [usize; 3], format: Format) {
    let (window, input, output) = shapes(geometry, groups * channels, groups * filters);
    let kernel: Vec<_> = [groups * filters, channels].into_iter().chain(window.iter().map(|axis| axis.size)).collect();
    let how = Convolution { window: &window, groups };
    agree((dtype, how, &input, format), EXACT, |on| {
        let operands = || [&input, &kernel, &output].map(|shape| image(on, dtype, shape, format).unwrap());
        let ([x, w, dy], [dx, dw, y]) = (operands(), operands());
        let bias = sample(on, dtype, &kernel[..1], format.0, [-9, 9])?;
        if is_cuda(on) {
            assert!(on.convolve(how, &x, &w, Some(&bias), &y)?);
            assert!(on.convolve_backward_input(how, &w, &dy, &dx)?);
            assert!(on.convolve_backward_weights(how, &x, &dy, &dw)?);
        } else {
            convolve(how, &x, &w, Some(&bias), &y)?;
            convolve_backward_input(how, &w, &dy, &dx)?;
            convolve_backward_weights(how, &x, &dy, &dw)?;
        }
        Ok([y, dx, dw])
    });
}

#[test]
fn dense_convolutions_in_every_format() {
    for geometry in GEOMETRIES {
        FORMATS.into_iter().for_each(|format| check(F32, geometry, [1, 8, 12], format));
        check(F64, geometry, [1, 6, 10], FORMATS[1]);
    }
}

#[test]
fn grouped_and_depthwise_convolutions() {
    for (k, geometry) in GEOMETRIES.into_iter().enumerate() {
        for (j, channels) in [[2, 8, 7], [5, 1, 1], [3, 1, 2]].into_iter().enumerate() {
            check(F32, geometry, channels, FORMATS[(j + k) % 4]);
        }
    }
}

/// Geometries of one to three axes in no pattern, each with four more numbers to choose other things by.
pub(super) fn scattered_geometries() -> Vec<(Vec<[usize; 5]>, [usize; 4])> {
    const CASES: usize = 60;
    let mut numbers = scattered(CASES * 20, 0, 5040).into_iter();
    let mut below = move |end: usize| numbers.next().unwrap() as usize % end;
    let case = |_| {
        let choices = [(); 4].map(|()| below(5040));
        let rank = 1 + below(3);
        let axis = |_| {
            let (size, stride, dilation, padding) = (1 + below(3), 1 + below(4), 1 + below(3), below(3));
            let shortest = ((size - 1) * dilation + 1).saturating_sub(2 * padding).max(1);
            [shortest + below(12 / rank), size, stride, dilation, padding]
        };
        ((0..rank).map(axis).collect(), choices)
    };
    (0..CASES).map(case).collect()
}

#[test]
fn convolutions_of_scattered_geometries() {
    for (geometry, [groups, channels, filters, format]) in scattered_geometries() {
        check(F32, &geometry, [1 + groups % 2, 1 + channels % 9, 1 + filters % 12], FORMATS[format % 4]);
    }
}

#[test]
fn a_convolution_of_several_tiles_and_parts() {
    check(F32, &[[14, 3, 1, 1, 1], [16, 3, 1, 1, 1]], [1, 8, 70], FORMATS[0]);
}

#[test]
fn windows_that_slide_over_many_positions() {
    // The wider an image, the more filters a thread takes.
    let wide = 32 * super::support::gpu().multiprocessors() + 3;
    for (taps, padding, stride) in [(3, 1, 1), (3, 0, 2), (5, 2, 1), (5, 4, 1)] {
        for channels in [[1, 2, 31], [1, 23, 3], [2, 1, 7]] {
            check(F32, &[[11, taps, 1, 1, padding], [wide, 3, stride, 1, 1]], channels, FORMATS[0]);
        }
    }
    check(F32, &[[9, 3, 1, 1, 1], [4, 2, 1, 2, 1], [12, 3, 1, 1, 1]], [1, 3, 5], FORMATS[0]);
}

#[test]
fn the_weights_of_few_filters_over_many_channels() {
    for format in &FORMATS[..2] {
        check(F32, &[[64, 3, 2, 1, 1], [32, 3, 1, 1, 1]], [1, 32, 31], *format);
        check(F64, &[[5, 3, 2, 1, 1], [20, 2, 1, 2, 0]], [2, 6, 9], *format);
    }
}

#[test]
fn an_infinite_input_spoils_only_the_taps_that_meet_it() -> Result {
    let (window, input, output) = shapes(&[[6, 3, 1, 1, 1], [8, 3, 1, 1, 1]], 8, 12);
    let (how, on) = (Convolution { window: &window, groups: 1 }, super::device());
    let (x, dy) = (Tensor::full(on, F32, &input, 1.0)?, Tensor::full(on, F32, &output, 1.0)?);
    x.narrow(3, 0, 1)?.fill(f64::INFINITY)?;
    let dw = laid(on, F32, &[12, 8, 3, 3], Lie::Rows)?;
    assert!(on.convolve_backward_weights(how, &x, &dy, &dw)?);
    // The middle row's last tap meets seven columns of both images, and never the first.
    assert_eq!(dw.to_vec::<f64>()?[3..6], [f64::INFINITY, f64::INFINITY, 2.0 * 6.0 * 7.0]);
    Ok(())
}

#[test]
fn a_declined_convolution_is_composed() {
    let (window, input, output) = shapes(&[[18, 2, 9, 1, 1], [18, 2, 9, 1, 0]], 2, 3);
    let how = Convolution { window: &window, groups: 1 };
    agree("more phases than the fast path takes", EXACT, |on| {
        let [dx, w, dy] = [&input[..], &[3, 2, 2, 2], &output].map(|shape| image(on, F32, shape, FORMATS[0]).unwrap());
        convolve_backward_input(how, &w, &dy, &dx)?;
        Ok([dx])
    });
}

#[test]
fn unfolding_and_folding() {
    for (k, geometry) in GEOMETRIES.into_iter().enumerate() {
        let (window, input, output) = shapes(geometry, 3, 3);
        let taps: Vec<_> = window.iter().map(|axis| axis.size).collect();
        let shape = [&input[..2], &taps, &output[2..]].concat();
        let (dtype, format) = ([F32, F16, I8][k % 3], FORMATS[k % 4]);
        agree((dtype, geometry), EXACT, |on| {
            let (columns, folded) = (laid(on, dtype, &shape, format.0)?, image(on, dtype, &input, format)?);
            on.unfold(image(on, dtype, &input, format)?.view(), &window, 7.0, &columns)?;
            on.fold(&columns, &window, &folded)?;
            Ok([columns, folded])
        });
    }
}
