use nd4j_core::{Dims, Layout};

use super::*;
use crate::samples::Sample;

/// An image's length, and the window's size, stride, dilation and padding, along one axis.
type Axis = [usize; 5];

/// A window over a batch, with the plain enumeration of what it reads.
struct Case {
    window: Vec<WindowAxis>,
    lengths: Dims,
    positions: Dims,
    /// For each position, each tap that lies inside the image and the pixel that it reads.
    reads: Vec<Vec<(usize, usize)>>,
}

impl Case {
    fn new(axes: &[Axis]) -> Case {
        let mut case = Case { window: vec![], lengths: Dims::new(), positions: Dims::new(), reads: vec![vec![(0, 0)]] };
        for &[length, size, stride, dilation, padding] in axes {
            let positions = (length + 2 * padding - (size - 1) * dilation - 1) / stride + 1;
            let extend = |outer: &[(usize, usize)], position: usize| {
                let inside = (0..size)
                    .filter_map(move |tap| Some((tap, (position * stride + tap * dilation).checked_sub(padding)?)));
                let inside = inside.filter(|&(_, pixel)| pixel < length);
                outer
                    .iter()
                    .flat_map(|at| inside.clone().map(|(tap, pixel)| (at.0 * size + tap, at.1 * length + pixel)))
                    .collect()
            };
            case.reads =
                case.reads.iter().flat_map(|outer| (0..positions).map(|position| extend(outer, position))).collect();
            case.window.push(WindowAxis { size, stride, dilation, padding });
            case.lengths.push(length);
            case.positions.push(positions);
        }
        case
    }
}

/// Channels first, channels last, column-major, and with gaps.
fn sample(dtype: DType, kind: usize, outer: [usize; 2], inner: &[usize], seed: u64) -> Sample {
    let mut shape: Dims = outer.iter().chain(inner).copied().collect();
    let layout = match kind {
        0 | 1 => layouts::dense(&shape, kind == 1),
        2 => Layout::column_major(&shape),
        _ => {
            let last = shape.len() - 1;
            shape[last] += 3;
            Layout::row_major(&shape).unwrap().slice(last, 1, shape[last] - 3, 1)
        }
    };
    Sample::new(dtype, layout.unwrap(), seed)
}

/// The type and layouts to try a case in.
const VARIANTS: [(DType, usize, usize); 4] =
    [(DType::F32, 0, 0), (DType::F32, 1, 2), (DType::F64, 2, 1), (DType::F64, 3, 3)];

fn assert_written(result: &Sample, expected: &[f64], what: &str, run: impl FnOnce() -> Result<bool>) {
    result.poison();
    assert!(run().unwrap(), "{what} was declined");
    let actual = result.values();
    let tolerance = 2e-6 * expected.iter().fold(0.0, |greatest, value| value.abs().max(greatest));
    let wrong = actual
        .iter()
        .zip(expected)
        .position(|(actual, expected)| (actual - expected).abs().total_cmp(&tolerance).is_gt());
    assert_eq!(wrong.map(|index| (index, actual[index], expected[index])), None, "{what}");
    result.assert_gaps_untouched();
}

fn check_convolution(batch: usize, [inputs, outputs]: [usize; 2], groups: usize, axes: &[Axis]) {
    let case = Case::new(axes);
    let sizes: Dims = case.window.iter().map(|axis| axis.size).collect();
    let (pixels, taps) = (case.lengths.iter().product::<usize>(), sizes.iter().product::<usize>());
    let (how, group_inputs) = (Convolution { window: &case.window, groups }, inputs / groups);
    let operands = |(dtype, images, weights)| {
        let x = sample(dtype, images, [batch, inputs], &case.lengths, 1);
        let w = sample(dtype, weights, [outputs, group_inputs], &sizes, 2);
        let bias = Sample::new(dtype, Layout::row_major(&[outputs]).unwrap(), 3);
        [x, w, bias, sample(dtype, images, [batch, outputs], &case.positions, 4)]
    };

    let [x, w, bias, dy] = operands(VARIANTS[0]).map(|sample| sample.values());
    let (mut y, mut dx, mut dw) = (vec![0.0; dy.len()], vec![0.0; x.len()], vec![0.0; w.len()]);
    for (index, y) in y.iter_mut().enumerate() {
        let (plane, position) = (index / case.reads.len(), index % case.reads.len());
        let (image, output) = (plane / outputs, plane % outputs);
        *y = bias[output];
        for input in 0..group_inputs {
            let channel = image * inputs + output / (outputs / groups) * group_inputs + input;
            for (tap, pixel) in &case.reads[position] {
                let (element, weight) = (channel * pixels + pixel, (output * group_inputs + input) * taps + tap);
                *y += x[element] * w[weight];
                dx[element] += dy[index] * w[weight];
                dw[weight] += dy[index] * x[element];
            }
        }
    }

    for variant in VARIANTS {
        let ([x, w, bias, dy], [x_out, w_out, _, y_out]) = (operands(variant), operands(variant));
        let what = |pass| format!("{pass} of {batch} × {inputs} → {outputs}, {axes:?}, {variant:?}");
        assert_written(&y_out, &y, &what("output"), || Cpu.convolve(how, &x, &w, Some(&bias), &y_out));
        assert_written(&x_out, &dx, &what("input gradient"), || Cpu.convolve_backward_input(how, &w, &dy, &x_out));
        assert_written(&w_out, &dw, &what("weight gradient"), || Cpu.convolve_backward_weights(how, &x, &dy, &w_out));
    }
}

#[test]
fn convolutions_with_few_channels_are_right() {
    check_convolution(17, [1, 5], 1, &[[14, 5, 1, 1, 0]; 2]);
    check_convolution(3, [2, 3], 1, &[[9, 3, 2, 1, 2], [8, 2, 3, 2, 1]]);
    check_convolution(2, [1, 1], 1, &[[700, 2, 1, 3, 3]]);
    check_convolution(1, [1, 2], 1, &[[40, 2, 1, 1, 0], [30, 1, 1, 1, 0]]);
}

#[test]
fn convolutions_with_many_channels_are_right() {
    check_convolution(5, [20, 18], 1, &[[9, 3, 1, 1, 0]; 2]);
    check_convolution(2, [16, 70], 1, &[[5, 3, 1, 1, 1]; 2]);
    check_convolution(2, [67, 9], 1, &[[7, 3, 2, 1, 1], [6, 3, 2, 1, 0]]);
    check_convolution(9, [32, 17], 1, &[[6, 1, 1, 1, 0]; 2]);
    check_convolution(1, [250, 110], 1, &[[4, 3, 1, 1, 1]; 2]);
    check_convolution(3, [5, 20], 1, &[[11, 5, 1, 1, 2], [23, 3, 1, 2, 0]]);
    check_convolution(1, [18, 530], 1, &[[5, 1, 2, 1, 0]]);
    check_convolution(1, [17, 4], 1, &[[600, 3, 2, 2, 5]]);
    check_convolution(2, [9, 6], 1, &[[4, 2, 1, 1, 1], [5, 3, 2, 1, 1], [4, 2, 1, 1, 0]]);
}

#[test]
fn winograd_is_chosen_and_right() {
    for (batch, channels, axes) in
        [(12, [32, 30], [[12, 3, 1, 1, 1]; 2]), (1, [29, 80], [[21, 3, 1, 1, 0], [53, 3, 1, 1, 2]])]
    {
        let case = Case::new(&axes);
        let input = sample(DType::F32, 0, [batch, channels[0]], &case.lengths, 1);
        let output = sample(DType::F32, 0, [batch, channels[1]], &case.positions, 1);
        assert!(winograd::pays(&case.window, &input, &output) && winograd::pays(&case.window, &output, &input));
        check_convolution(batch, channels, 1, &axes);
    }
}

#[test]
fn an_infinity_reaches_only_the_windows_that_hold_it() {
    let case = Case::new(&[[12, 3, 1, 1, 1]; 2]);
    let how = Convolution { window: &case.window, groups: 1 };
    let [x, y] = [1, 2].map(|seed| sample(DType::F32, 0, [12, 32], &case.lengths, seed));
    let w = sample(DType::F32, 0, [32, 32], &[3, 3], 3);
    assert!(winograd::pays(&case.window, &x, &y));
    // SAFETY: the corner of the first image is an element of the sample.
    unsafe { *(x.address().unwrap() as *mut f32) = f32::INFINITY };
    let spoilt = |result: &Sample| result.values().iter().filter(|value| !value.is_finite()).count();
    assert!(Cpu.convolve(how, &x, &w, None, &y).unwrap());
    assert_eq!(spoilt(&y), 32 * 4);
    let dy = sample(DType::F32, 0, [12, 32], &case.positions, 4);
    assert!(Cpu.convolve_backward_weights(how, &x, &dy, &w).unwrap());
    assert_eq!(spoilt(&w), 32 * 4);
}

#[test]
fn depthwise_convolutions_are_right() {
    check_convolution(3, [19, 19], 19, &[[10, 3, 1, 1, 1]; 2]);
    check_convolution(2, [2, 2], 2, &[[9, 2, 2, 2, 0], [7, 3, 3, 1, 2]]);
}

#[test]
fn the_thread_count_changes_no_bit() {
    for (channels, axis) in [(16, [16, 3, 1, 1, 1]), (12, [32, 2, 2, 1, 0])] {
        let case = Case::new(&[axis; 2]);
        let how = Convolution { window: &case.window, groups: 1 };
        let x = sample(DType::F32, 0, [24, channels], &case.lengths, 1).inexact();
        let w = sample(DType::F32, 0, [16, channels], &[axis[1]; 2], 2).inexact();
        let y = sample(DType::F32, 0, [24, 16], &case.positions, 3);
        y.assert_independent_of_threads(|| assert!(Cpu.convolve(how, &x, &w, None, &y).unwrap()));
        w.assert_independent_of_threads(|| assert!(Cpu.convolve_backward_weights(how, &x, &y, &w).unwrap()));
        x.assert_independent_of_threads(|| assert!(Cpu.convolve_backward_input(how, &w, &y, &x).unwrap()));
    }
}

fn check_pooling(how: Pooling, outer: [usize; 2], axes: &[Axis]) {
    let case = Case::new(axes);
    let (pixels, taps) = (case.lengths.iter().product::<usize>(), axes.iter().map(|axis| axis[1]).product::<usize>());
    let operands = |(dtype, kind, _)| {
        [sample(dtype, kind, outer, &case.lengths, 1), sample(dtype, kind, outer, &case.positions, 2)]
    };

    let [x, dy] = operands(VARIANTS[0]).map(|sample| sample.values());
    let (mut y, mut dx) = (vec![0.0; dy.len()], vec![0.0; x.len()]);
    for (index, y) in y.iter_mut().enumerate() {
        let reads = &case.reads[index % case.reads.len()];
        let elements = reads.iter().map(|(_, pixel)| index / case.reads.len() * pixels + pixel);
        let shares: Vec<(usize, f64)> = match how {
            Pooling::Average { counts_padding } => elements
                .map(|element| (element, 1.0 / if counts_padding { taps } else { reads.len() } as f64))
                .collect(),
            _ => vec![(elements.reduce(|best, next| if x[next] > x[best] { next } else { best }).unwrap(), 1.0)],
        };
        for (element, share) in shares {
            *y += share * x[element];
            dx[element] += share * dy[index];
        }
    }

    for variant in VARIANTS {
        let ([x, dy], [x_out, y_out]) = (operands(variant), operands(variant));
        let what = format!("{how:?} of {outer:?}, {axes:?}, {variant:?}");
        assert_written(&y_out, &y, &what, || Cpu.pool(how, &case.window, &x, &y_out));
        assert_written(&x_out, &dx, &what, || Cpu.pool_backward(how, &case.window, &x, &dy, &x_out));
    }
}

#[test]
fn pooling_is_right() {
    for how in [Pooling::Max, Pooling::Average { counts_padding: true }, Pooling::Average { counts_padding: false }] {
        check_pooling(how, [3, 20], &[[12, 2, 2, 1, 0]; 2]);
        check_pooling(how, [2, 5], &[[9, 3, 2, 1, 1], [11, 3, 1, 2, 2]]);
        check_pooling(how, [1, 17], &[[4, 2, 1, 1, 1], [5, 2, 3, 1, 0], [3, 3, 1, 1, 0]]);
    }
}

#[test]
fn operands_that_do_not_fit_are_refused() {
    let case = Case::new(&[[5, 3, 1, 1, 0]]);
    let how = Convolution { window: &case.window, groups: 1 };
    let (x, y) = (sample(DType::F32, 0, [1, 2], &[5], 1), sample(DType::F32, 0, [1, 4], &[3], 2));
    assert!(Cpu.convolve(how, &x, &sample(DType::F32, 0, [4, 3], &[3], 3), None, &y).is_err());
    assert!(Cpu.convolve(how, &x, &sample(DType::F32, 0, [4, 2], &[3], 3), Some(&x), &y).is_err());
    assert!(Cpu.pool(Pooling::Max, &case.window, &x, &y).is_err());
}
