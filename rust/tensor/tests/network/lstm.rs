//! The LSTM's steps.

use nd4j_core::DType;
use nd4j_core::fast::LstmSteps;
use nd4j_cpu::device;
use nd4j_tensor::network::{Gates, Lstm, LstmCell, LstmGradients, LstmTape, StepMask};
use nd4j_tensor::{Tensor, map};

use crate::{FLOATS, assert_close, column_major, poisoned, sample};

const FEATURES: usize = 5;
const ORDER: Gates<usize> = Gates { candidate: 0, forget: 1, output: 2, input: 3 };

/// Every result of a forward and a backward pass. Peepholes of zero change nothing, but no fused path takes them.
fn run(dtype: DType, [steps, batch, units]: [usize; 3], masked: bool, composed: bool) -> Vec<Tensor> {
    let x = sample(dtype, &[steps, batch, FEATURES], 1);
    let (input_weights, bias) = (sample(dtype, &[FEATURES, 4 * units], 2), sample(dtype, &[4 * units], 3));
    let recurrent_weights = column_major(&sample(dtype, &[units, 4 * units], 4));
    recurrent_weights.compute([&recurrent_weights], |[weight]| weight * 0.125).unwrap();
    let mask = map([&sample(dtype, &[steps, batch], 5)], |[draw]| draw.gt(-0.5)).unwrap();
    let peepholes = [(); 3].map(|()| x.zeros(&[units]).unwrap());
    let layer = Lstm {
        cell: LstmCell::standard(ORDER),
        input_weights: &input_weights,
        recurrent_weights: &recurrent_weights,
        bias: Some(&bias),
        peepholes: composed.then_some(&peepholes),
        mask: masked.then_some(StepMask::Scale(&mask)),
    };
    let tape = LstmTape::for_sequence(&x, units).unwrap();
    let [hidden, state] = [6, 7].map(|seed| sample(dtype, &[batch, units], seed));
    tape.start(Some(&hidden), Some(&state)).unwrap();
    layer.forward(&x, &tape).unwrap();

    let [dx, dinput, drecurrent, dbias] = [&x, &input_weights, &recurrent_weights, &bias].map(poisoned);
    let gradients = LstmGradients {
        hidden: &hidden,
        state: &state,
        x: &dx,
        input_weights: &dinput,
        recurrent_weights: &drecurrent,
        bias: Some(&dbias),
        peepholes: None,
    };
    layer.backward(&x, &tape, &sample(dtype, &[steps, batch, units], 8), gradients).unwrap();
    vec![tape.hidden, tape.states, hidden, state, dx, dinput, drecurrent, dbias]
}

#[test]
fn fused_steps_agree() {
    // One unit, SIMD tails, threads that share the batch, and threads that share each product.
    for sizes in [[4, 2, 1], [3, 5, 19], [6, 13, 70], [8, 1, 260]] {
        for (dtype, masked) in FLOATS.into_iter().zip([true, false]).chain(FLOATS.into_iter().zip([false, true])) {
            let (fused, composed) = (run(dtype, sizes, masked, false), run(dtype, sizes, masked, true));
            fused.iter().zip(&composed).for_each(|(fused, composed)| assert_close(fused, composed));
        }
    }
}

#[test]
fn the_cpu_takes_operands_that_agree_and_lie_apart() {
    let shapes: [&[usize]; 6] = [&[3, 12], &[4, 2, 12], &[5, 2, 3], &[5, 2, 3], &[4, 2, 3], &[2, 3]];
    let [weights, sums, hidden, states, dy, dhidden] = shapes.map(|shape| sample(DType::F32, shape, 1));
    let steps = LstmSteps { order: ORDER, recurrent_weights: &weights, sums: &sums, hidden: &hidden, states: &states };
    assert!(device().lstm_steps(&steps, None, None).unwrap());
    assert!(device().lstm_steps_backward(&steps, &dy, &dhidden, &dhidden.duplicate().unwrap()).unwrap());
    assert!(!device().lstm_steps_backward(&steps, &dy, &dhidden, &dhidden).unwrap());
    assert!(!device().lstm_steps(&LstmSteps { states: &hidden, ..steps }, None, None).unwrap());
    assert!(!device().lstm_steps(&LstmSteps { states: &dy, ..steps }, None, None).unwrap());
    assert!(!device().lstm_steps(&steps, Some(&dhidden), None).unwrap());
}
