use nd4j_core::Error;
use nd4j_core::expr::{Binary, Ternary, Unary};
use nd4j_tensor::map;

use super::*;

/// A type for each compute type, with the tolerance for functions that are not correctly rounded.
const TYPES: [(DType, f64); 4] = [(DType::F32, 2e-6), (DType::F64, 1e-12), (DType::I64, 0.0), (DType::U64, 0.0)];

/// Arguments at which the series of the special functions are short.
const MODERATE: &[f64] = &[0.0, 0.3, 0.5, 0.9, 1.0, 2.0, 2.5, 12.25, -0.5, -1.0, f64::INFINITY, f64::NAN];

/// All `N`-tuples of `values`, as dense vectors, which the dedicated kernels take, or reversed ones, which they do not.
fn tuples<const N: usize>(on: On, dtype: DType, values: &[f64], dense: bool) -> [Tensor; N] {
    std::array::from_fn(|place| {
        let pick = |k: usize| values[k / values.len().pow(place as u32) % values.len()];
        let tensor = vector(on, dtype, &(0..values.len().pow(N as u32)).map(pick).collect::<Vec<_>>()).unwrap();
        if dense { tensor } else { tensor.flip(0).unwrap() }
    })
}

fn types_and_densities() -> impl Iterator<Item = (DType, f64, bool)> {
    TYPES.into_iter().flat_map(|(dtype, tolerance)| [(dtype, tolerance, true), (dtype, tolerance, false)])
}

#[test]
fn every_unary_function_agrees() {
    use Unary::*;
    let exact = [Neg, Abs, Sign, Floor, Ceil, Trunc, Round, Rint, Sqrt, CountOnes];
    #[rustfmt::skip]
    let rounded = [
        Exp, Expm1, Log, Log1p, Sigmoid, Tanh, Erf, Erfc, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Asinh, Acosh,
        Atanh, Lgamma, Digamma,
    ];
    for (dtype, tolerance, dense) in types_and_densities() {
        for function in exact.into_iter().chain(rounded) {
            let tolerance = if exact.contains(&function) { 0.0 } else { tolerance };
            agree((function, dense), tolerance, |on| {
                let [x] = tuples(on, dtype, EDGES, dense);
                Ok([map([&x], |[x]| x.unary(function))?])
            });
        }
    }
}

#[test]
fn every_binary_function_agrees() {
    use Binary::*;
    let exact = [Add, Sub, Mul, Min, Max, Equal, NotEqual, Less, LessOrEqual, BitAnd, BitOr, BitXor];
    let divisions = [Div, Rem, FloorDiv, FloorMod];
    for (dtype, tolerance, dense) in types_and_densities() {
        let check = |functions: &[Binary], values: &[f64], tolerance: f64| {
            for &function in functions {
                agree((function, dense), tolerance, |on| {
                    let [x, mut y] = tuples(on, dtype, values, dense);
                    if dtype.is_integer() && divisions.contains(&function) {
                        y = map([&y], |[y]| y.select(y, 3i64))?;
                    }
                    Ok([map([&x, &y], |[x, y]| x.binary(function, y))?])
                });
            }
        };
        check(&[&exact[..], &divisions, &[ShiftLeft, ShiftRight]].concat(), EDGES, 0.0);
        check(&[Pow, Atan2], EDGES, tolerance);
        check(&[Igamma, Igammac, Zeta], if dtype.is_float() { MODERATE } else { &[0.0, 1.0, 2.0, 3.0] }, tolerance);
    }
}

#[test]
fn every_ternary_function_agrees() {
    for (dtype, tolerance) in TYPES {
        let moderate = if dtype.is_float() { MODERATE } else { &[0.0, 1.0, 2.0, 3.0] };
        let cases =
            [(Ternary::Select, EDGES, 0.0), (Ternary::MulAdd, EDGES, 0.0), (Ternary::Betainc, moderate, tolerance)];
        for (function, values, tolerance) in cases {
            agree(function, tolerance, |on| {
                let [x, y, z] = tuples(on, dtype, values, true);
                Ok([map([&x, &y, &z], |[x, y, z]| x.ternary(function, y, z))?])
            });
        }
    }
}

#[test]
fn only_a_zero_that_is_an_operand_fails_a_division() {
    for function in [Binary::Div, Binary::Rem, Binary::FloorDiv, Binary::FloorMod] {
        // In place, the results are zeros that a thread past the end must not read.
        let x = sample(device(), DType::I32, &[1029], Lie::Rows, [2, 9]).unwrap();
        x.compute([&x], |[x]| x.constant(0i64).binary(function, x)).unwrap();
        x.narrow(0, 0, 1028).unwrap().fill(1i64).unwrap();
        assert!(matches!(map([&x], |[x]| x.binary(function, x)), Err(Error::DivisionByZero)));
        assert!(matches!(map([&x], |[x]| x.binary(function, 0.5)), Err(Error::DivisionByZero)));
        assert!(map([&x], |[x]| x.binary(function, x + 1i64)).is_ok());
    }
}
