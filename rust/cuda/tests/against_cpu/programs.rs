use nd4j_core::Reduction;
use nd4j_core::expr::{Compute, Expr, Recorder};
use nd4j_tensor::{map, map_into};

use super::*;

/// A formula that holds `width` values at once.
fn wide<'a>(x: Expr<'a>, width: usize) -> Expr<'a> {
    let terms: Vec<_> = (0..width).map(|k| x * k as f64).collect();
    terms.iter().rev().fold(x, |sum, &term| term - sum)
}

#[test]
fn values_wait_in_shared_memory_or_beyond_it() {
    for (compute, dtype) in [(Compute::F32, DType::F32), (Compute::I64, DType::I32)] {
        for width in [3, 12, 38, 45, 150] {
            agree((compute, width), 0.0, |on| {
                let x = sample(on, dtype, &[150, 70], Lie::Rows, [-9, 9])?;
                let (mapped, rows, columns) = (x.like(dtype)?, x.scratch(&[150, 1])?, x.scratch(&[70])?);
                let recorder = Recorder::new(compute);
                let program = recorder.finish(&[wide(recorder.input(0), width)]);
                on.map(&program, &[&x], &[&mapped])?;
                on.reduce(Reduction::Sum, &program, x.shape(), &[&x], &[&rows])?;
                on.reduce(Reduction::Sum, &program, x.shape(), &[&x], &[&columns])?;
                Ok([mapped, rows, columns])
            });
        }
    }
}

#[test]
fn an_updater_step_in_place_agrees_for_every_float() {
    for dtype in [DType::F16, DType::BF16, DType::F32, DType::F64] {
        for lie in LIES {
            agree(lie, 0.0, |on| {
                let gradient = sample(on, dtype, &[61, 52], Lie::Rows, [-9, 9])?;
                let mean = sample(on, dtype, &[61, 52], lie, [-4, 4])?;
                let power = sample(on, dtype, &[61, 52], Lie::Rows, [0, 30])?;
                map_into([&gradient, &mean, &power], [&gradient, &mean, &power], |[gradient, mean, power]| {
                    let (mean, power) = (mean * 0.9 + gradient * 0.1, gradient.square().mul_add(0.01, power * 0.99));
                    [mean / (power.sqrt() + 1e-3), mean, power]
                })?;
                Ok([gradient, mean, power])
            });
        }
    }
}

#[test]
fn one_instruction_takes_constants_and_scalars_on_either_side() {
    for dtype in [DType::F16, DType::BF16, DType::F32, DType::F64] {
        for (length, start) in [(1, 0), (3, 1), (2048, 0), (5003, 0), (5003, 3)] {
            agree((length, start), 0.0, |on| {
                let x = sample(on, dtype, &[start + length], Lie::Rows, [1, 99])?.narrow(0, start, length)?;
                let (scalar, filled) = (vector(on, dtype, &[0.3])?, x.duplicate()?);
                filled.fill(0.1)?;
                let by_scalar = [map([&x, &scalar], |[x, y]| x - y)?, map([&x, &scalar], |[x, y]| y / x)?];
                let from_constant = map([&x], |[x]| 0.7 - x)?;
                x.compute([&x], |[x]| x * x)?;
                let [less, over] = by_scalar;
                Ok([less, over, from_constant, filled, x])
            });
        }
    }
}

#[test]
fn results_may_be_inputs_constants_or_each_other() {
    agree("plain results", 0.0, |on| {
        let x = sample(on, DType::I16, &[700], Lie::Rows, [-99, 99])?;
        let outputs = [x.like(DType::F64)?, x.like(DType::U8)?, x.like(DType::I64)?, x.like(DType::Bool)?];
        let recorder = Recorder::new(Compute::I64);
        let (input, constant) = (recorder.input(0), recorder.constant(300i64));
        let sum = input + constant;
        on.map(&recorder.finish(&[input, constant, sum, sum]), &[&x], &outputs.each_ref().map(Tensor::view))?;
        Ok(outputs)
    });
}

#[test]
fn common_functions_broadcast_along_any_axes() {
    for shape in [[3, 5, 12], [2, 70, 44], [4, 3, 7]] {
        for kept in 0..8 {
            agree((shape, kept), 0.0, |on| {
                let thin: Vec<_> = (0..3).map(|axis| if kept >> axis & 1 == 1 { shape[axis] } else { 1 }).collect();
                let x = sample(on, DType::F32, &shape, Lie::Rows, [-9, 9])?;
                let y = sample(on, DType::F32, &thin, Lie::Rows, [1, 9])?;
                let backwards = x.duplicate()?.flip(1)?;
                backwards.compute([&backwards, &y], |[x, y]| x.mul_add(y, x) / y)?;
                let (recorder, sums) = (Recorder::new(Compute::F32), y.like(DType::F32)?);
                let product = recorder.finish(&[recorder.input(0) * recorder.input(1)]);
                on.reduce(Reduction::Sum, &product, &shape, &[&x, &y], &[&sums])?;
                Ok([map([&x, &y], |[x, y]| x - y)?, backwards, sums])
            });
        }
    }
}
