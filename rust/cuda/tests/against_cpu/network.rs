//! The fused softmax, norms and LSTM steps.

use std::fmt::Debug;

use nd4j_core::DType::{self, F32, F64};
use nd4j_core::Result;
use nd4j_core::fast::{self, ChannelAffine, Gates, LstmSteps, Softmax};
use nd4j_tensor::network::{
    BatchNorm, LayerNorm, LayerNormGradients, Lstm, LstmCell, LstmGradients, LstmTape, StepMask, softmax,
    softmax_backward,
};
use nd4j_tensor::{Tensor, kept_shape};

use super::{EDGES, LIES, Lie, On, device, first_difference, is_cuda, laid, sample, vector};

/// Sevenths in `-3..3`.
fn reals(on: On, dtype: DType, shape: &[usize], lie: Lie) -> Result<Tensor> {
    let tensor = sample(on, dtype, shape, lie, [-21, 21])?;
    tensor.compute([&tensor], |[x]| x / 7.0)?;
    Ok(tensor)
}

/// Asserts that `work` gives the same tensors on both devices. Their elements are sums that may cancel, so the error is
/// measured against the largest.
#[track_caller]
fn agree_overall<const N: usize>(case: impl Debug, work: impl Fn(On) -> Result<[Tensor; N]>) {
    for (number, (got, wanted)) in work(device()).unwrap().iter().zip(work(nd4j_cpu::device()).unwrap()).enumerate() {
        let wanted = wanted.to_vec::<f64>().unwrap();
        let largest = wanted.iter().filter(|y| y.is_finite()).fold(0.0, |largest, y| y.abs().max(largest));
        let bound = largest * if got.dtype() == F32 { 1e-5 } else { 1e-13 };
        let close = |x: f64, y: f64| x == y || (x.is_nan() && y.is_nan()) || (x - y).abs() <= bound;
        assert_eq!(first_difference(got.to_vec().unwrap(), wanted, close), None, "result {number} of {case:?}");
    }
}

/// Shapes and an axis, for teams inside a warp, of several warps and side by side, and for lanes beyond the registers.
const LANES: [(&[usize], usize); 7] =
    [(&[37, 10], 1), (&[3, 1], 1), (&[5, 700], 1), (&[2, 8300], 1), (&[1100, 9], 0), (&[3, 40, 21], 1), (&[50], 0)];

fn lane_cases() -> impl Iterator<Item = (DType, &'static [usize], usize, Lie)> {
    let all = LANES.into_iter().flat_map(|(shape, axis)| LIES.map(|lie| (F32, shape, axis, lie)));
    all.chain(LANES.map(|(shape, axis)| (F64, shape, axis, Lie::Rows)))
}

#[test]
fn softmax_and_its_gradient_in_place_or_not() {
    for (k, case @ (dtype, shape, axis, lie)) in lane_cases().enumerate() {
        for form in [Softmax::Probabilities, Softmax::Logarithms] {
            agree_overall((form, case), |on| {
                let (x, dy) = (reals(on, dtype, shape, lie)?, reals(on, dtype, shape, Lie::Rows)?.flip(axis)?);
                let [y, dx] = if k % 2 == 0 { [x.like(dtype)?, x.like(dtype)?] } else { [x.clone(), dy.clone()] };
                if is_cuda(on) {
                    assert!(
                        on.softmax(form, &x, axis, &y)? && on.softmax_backward(form, &y, &dy, axis, &dx)?,
                        "{case:?}"
                    );
                } else {
                    softmax(form, &x, axis, &y)?;
                    softmax_backward(form, &y, &dy, axis, &dx)?;
                }
                Ok([y, dx])
            });
        }
    }
}

#[test]
fn softmax_of_extremes_of_one_long_lane_and_of_overlapping_views() {
    agree_overall("extremes", |on| {
        let x = vector(on, F32, EDGES)?.reshape(&[EDGES.len() / 2, 2])?;
        softmax(Softmax::Probabilities, &x, 1, &x).map(|()| [x])
    });
    agree_overall("a long lane", |on| {
        let x = reals(on, F32, &[70_000], Lie::Rows)?;
        softmax(Softmax::Probabilities, &x, 0, &x).map(|()| [x])
    });
    agree_overall("overlap", |on| {
        let x = reals(on, F32, &[40, 40], Lie::Rows)?;
        softmax(Softmax::Probabilities, &x, 1, &x.transpose()?).map(|()| [x])
    });
}

#[test]
fn layer_norm_and_its_gradients() {
    for (k, case @ (dtype, shape, axis, lie)) in lane_cases().enumerate() {
        let mut along = vec![1; shape.len()];
        along[axis] = shape[axis];
        agree_overall(case, |on| {
            let (x, dy) = (reals(on, dtype, shape, lie)?, reals(on, dtype, shape, lie)?.flip(axis)?);
            let (gain, bias) = (reals(on, dtype, &along, lie)?, reals(on, dtype, &along, lie)?.flip(axis)?);
            let [y, dx, dgain, dbias] = [&x, &x, &gain, &bias].map(|model| model.like(dtype).unwrap());
            let (gain, bias, axes) = ((k % 3 != 0).then_some(&gain), (k % 2 == 0).then_some(&bias), &[axis]);
            if is_cuda(on) {
                let norm = fast::LayerNorm { x: &x, axes, gain: gain.map(Tensor::view) };
                assert!(on.layer_norm(&norm, bias.map(Tensor::view), &y)?, "{case:?}");
                assert!(on.layer_norm_backward(&norm, &dy, &dx, [Some(&dgain), Some(&dbias)])?, "{case:?}");
            } else {
                let norm = LayerNorm { axes, gain, bias };
                norm.forward(&x, &y)?;
                norm.backward(&x, &dy, LayerNormGradients { x: &dx, gain: Some(&dgain), bias: Some(&dbias) })?;
            }
            Ok([y, dx, dgain, dbias])
        });
    }
}

#[test]
fn equal_values_are_standardised_to_zero() {
    let x = Tensor::full(device(), F32, &[3, 7, 11], 0.1).unwrap();
    assert!(device().layer_norm(&fast::LayerNorm { x: &x, axes: &[1, 2], gain: None }, None, &x).unwrap());
    assert_eq!(x.to_vec::<f32>().unwrap(), [0.0; 231]);
}

#[test]
fn batch_norm_and_its_gradients() {
    let cases: [(&[usize], &[usize]); 6] = [
        (&[4, 5, 6, 7], &[0, 2, 3]),
        (&[4, 6, 7, 19], &[0, 1, 2]),
        (&[9, 2, 2100], &[0, 2]),
        (&[4500, 9], &[0]),
        (&[6, 300], &[0]),
        (&[30, 1], &[0]),
    ];
    for (k, (shape, axes)) in cases.into_iter().enumerate() {
        for (dtype, lie) in [(F32, Lie::Rows), (F32, Lie::Columns), (F64, Lie::Rows)] {
            agree_overall((dtype, shape, lie), |on| {
                let (x, dy) = (reals(on, dtype, shape, lie)?, laid(on, dtype, shape, lie)?);
                dy.assign(&x.flip(0)?.flip(1)?)?;
                let scale = reals(on, dtype, &kept_shape(shape, axes), Lie::Gaps)?;
                let (y, dx) = (x.like(dtype)?, x.like(dtype)?);
                if is_cuda(on) {
                    let [a, b, c] = [(); 3].map(|()| scale.like(dtype).unwrap());
                    let affine = ChannelAffine { x: &x, mean: &a, slope: &a, intercept: &a, added: Some([&dy, &a]) };
                    assert!(on.channel_moments(&x, &a, &b)? && on.channel_sums(&x, &scale, &dy, [&a, &b, &c])?);
                    assert!(on.channel_affine(&affine, &y)?);
                }
                let (mean, variance) = BatchNorm::statistics(&x, axes)?;
                let given = (k % 2 == 0).then_some(&scale);
                let norm = BatchNorm { mean: &mean, variance: &variance, scale: given, offset: given, epsilon: 1e-5 };
                norm.forward(&x, &y)?;
                let gradients = norm.backward(&x, &dy, &dx)?;
                Ok([mean, variance, y, dx, gradients.scale, gradients.offset])
            });
        }
    }
}

#[test]
fn a_large_offset_costs_the_variance_nothing() {
    let x = vector(device(), F32, &[1e7 - 1.0, 1e7 + 1.0].repeat(500)).unwrap().reshape(&[1000, 1]).unwrap();
    let (mean, variance) = (x.scratch(&[1, 1]).unwrap(), x.scratch(&[1, 1]).unwrap());
    assert!(device().channel_moments(&x, &mean, &variance).unwrap());
    assert_eq!((mean.to_vec::<f32>().unwrap(), variance.to_vec::<f32>().unwrap()), (vec![1e7], vec![1.0]));
}

#[test]
fn an_lstm_forward_and_backward() {
    let order = Gates { input: 3, forget: 1, candidate: 0, output: 2 };
    // The last two have too many weights for the kernels that take a whole sequence.
    for (dtype, [time, batch, units], extras) in [
        (F32, [4, 9, 33], true),
        (F64, [3, 3, 5], true),
        (F32, [2, 1, 4], false),
        (F32, [2, 3, 256], true),
        (F32, [2, 3, 257], true),
        (F64, [2, 2, 200], false),
    ] {
        agree_overall((dtype, units), |on| {
            let real = |shape: &[usize]| reals(on, dtype, shape, Lie::Rows);
            let (x, dy, bias) = (real(&[time, batch, 3])?, real(&[time, batch, units])?, real(&[4 * units])?);
            let (weights, recurrent) = (real(&[3, 4 * units])?, reals(on, dtype, &[units, 4 * units], Lie::Columns)?);
            recurrent.compute([&recurrent], |[weight]| weight / units as f64)?;
            let mask = sample(on, dtype, &[time, batch], Lie::Rows, [0, 3])?;
            let lstm = Lstm {
                cell: LstmCell::standard(order),
                input_weights: &weights,
                recurrent_weights: &recurrent,
                bias: extras.then_some(&bias),
                peepholes: None,
                mask: extras.then_some(StepMask::Scale(&mask)),
            };
            let (tape, [hidden, state]) =
                (LstmTape::for_sequence(&x, units)?, [(); 2].map(|()| real(&[batch, units]).unwrap()));
            if is_cuda(on) {
                let LstmTape { sums, hidden, states } = &tape;
                let steps = LstmSteps { order, recurrent_weights: &recurrent, sums, hidden, states };
                let spare = || laid(on, dtype, &[batch, units], Lie::Rows).unwrap();
                assert!(on.lstm_steps(&steps, Some(&bias), Some(&mask))?);
                assert!(on.lstm_steps_backward(&steps, &dy, &spare(), &spare())?);
            }
            tape.start(Some(&hidden), Some(&state))?;
            lstm.forward(&x, &tape)?;
            let [dx, dweights, drecurrent] = [&x, &weights, &recurrent].map(|model| model.like(dtype).unwrap());
            let gradients = LstmGradients {
                hidden: &hidden,
                state: &state,
                x: &dx,
                input_weights: &dweights,
                recurrent_weights: &drecurrent,
                bias: None,
                peepholes: None,
            };
            lstm.backward(&x, &tape, &dy, gradients)?;
            Ok([tape.hidden, tape.states, tape.sums, hidden, state, dx, dweights, drecurrent])
        });
    }
}
