use nd4j_core::Error;
use nd4j_core::Reduction::{self, *};
use nd4j_core::expr::{Compute, Recorder};

use super::*;

const REDUCTIONS: [Reduction; 7] = [Sum, Mean, Product, Min, Max, ArgMin, ArgMax];

#[test]
fn every_reduction_of_every_type_agrees() {
    for (dtype, lie) in DType::NUMERIC.into_iter().zip(LIES.into_iter().cycle()) {
        for how in REDUCTIONS {
            agree((how, dtype, lie), 0.0, |on| {
                let range = if how == Product && dtype.is_float() { [-1, 2] } else { [-50, 50] };
                let x = sample(on, dtype, &[6, 170, 21], lie, range)?;
                let reduced = |axes: &[usize]| x.reduce(how, axes);
                Ok([reduced(&[0, 1, 2])?, reduced(&[0, 1])?, reduced(&[1, 2])?, reduced(&[0, 2])?, reduced(&[2])?])
            });
        }
    }
}

#[test]
fn extremes_are_the_first_across_threads_and_blocks() {
    for shape in [[40_000, 1], [9000, 5], [3, 17_000], [700, 130]] {
        for special in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
            for how in [ArgMin, ArgMax, Min, Max] {
                agree((how, shape, special), 0.0, |on| {
                    let x = sample(on, DType::F32, &shape, Lie::Rows, [1, 3000])?;
                    x.compute([&x], |[x]| x.lt(3.0).select(special, x))?;
                    let level = Tensor::full(on, DType::F32, &shape, special)?;
                    Ok([x.reduce(how, &[0])?, x.reduce(how, &[1])?, level.reduce(how, &[0])?])
                });
            }
        }
    }
}

#[test]
fn a_formula_over_broadcast_inputs_fills_strided_outputs() {
    for (lie, kept) in LIES.into_iter().flat_map(|lie| [(lie, [19, 23, 1]), (lie, [1, 23, 50])]) {
        agree((lie, kept), 0.0, |on| {
            let x = sample(on, DType::F16, &[19, 1, 50], Lie::Rows, [-9, 9])?;
            let y = sample(on, DType::I8, &[23, 50], lie, [-9, 9])?;
            let outputs = [laid(on, DType::F32, &kept, lie)?, laid(on, DType::I32, &kept, Lie::Rows)?];
            let recorder = Recorder::new(Compute::F32);
            let program = recorder.finish(&[(recorder.input(0) - recorder.input(1)).square(), recorder.constant(2.0)]);
            on.reduce(Mean, &program, &[19, 23, 50], &[&x, &y], &outputs.each_ref().map(Tensor::view))?;
            Ok(outputs)
        });
    }
}

#[test]
fn nothing_reduces_as_on_the_cpu() {
    for dtype in [DType::F32, DType::I32, DType::U64] {
        for how in [Sum, Mean, Product, Min, Max] {
            agree(how, 0.0, |on| {
                let empty = Tensor::uninitialised(on, dtype, &[5, 0])?;
                Ok([empty.reduce(how, &[1])?, empty.reduce(how, &[0, 1])?, empty.reduce(how, &[0])?])
            });
        }
    }
}

#[test]
fn a_division_by_zero_inside_a_reduction_is_an_error() {
    let x = sample(device(), DType::I32, &[30_000], Lie::Rows, [1, 9]).unwrap();
    let total = x.scratch(&[]).unwrap();
    let attempt = || nd4j_tensor::reduce_into(Sum, [&total], [&x], |[x]| [x / x]);
    attempt().unwrap();
    x.narrow(0, 29_999, 1).unwrap().fill(0i64).unwrap();
    assert!(matches!(attempt(), Err(Error::DivisionByZero)));
}
