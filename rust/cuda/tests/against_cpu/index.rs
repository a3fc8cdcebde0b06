use nd4j_core::{Combine, Error};

use super::*;

const COMBINERS: [Combine; 7] =
    [Combine::Assign, Combine::Add, Combine::Subtract, Combine::Multiply, Combine::Divide, Combine::Min, Combine::Max];

#[test]
fn gathers_agree_for_every_width_and_spread_of_indices() {
    for dtype in [DType::U8, DType::F16, DType::F32, DType::F64] {
        for (axis, lie) in (0..3).flat_map(|axis| LIES.map(|lie| (axis, lie))) {
            agree((axis, lie), 0.0, |on| {
                let source = sample(on, dtype, &[9, 20, 16], lie, [0, 250])?;
                let range = [0, source.shape()[axis] as i64];
                let mut shape = [9, 20, 16];
                shape[axis] = 37;
                let each = laid(on, dtype, &shape, Lie::Rows)?;
                source.gather_into(&sample(on, DType::I64, &shape, lie, range)?, axis, &each)?;
                Ok([each, source.take(&sample(on, DType::I64, &[37], lie, range)?, axis)?])
            });
        }
    }
}

#[test]
fn scatters_apply_repeated_indices_in_order() {
    for (dtype, lie) in DType::NUMERIC.into_iter().zip(LIES.into_iter().cycle()) {
        for how in COMBINERS {
            for (axis, index_shape) in [(0, [60, 1]), (0, [60, 6]), (1, [1, 60]), (1, [6, 1])] {
                agree((how, lie, axis, index_shape), 0.0, |on| {
                    let target = sample(on, dtype, &[6, 6], lie, [-100, 100])?;
                    let updates = sample(on, dtype, &[[60, 6], [6, 60]][axis], lie, [1, 20])?;
                    if dtype.is_float() {
                        // Thirds are rounded, so that the order of a sum shows.
                        updates.compute([&updates], |[x]| x / 3.0)?;
                    }
                    target.scatter(how, &updates, &sample(on, DType::I64, &index_shape, lie, [0, 5])?, axis)?;
                    Ok([target])
                });
            }
        }
    }
}

#[test]
fn a_zero_divisor_stops_a_scatter_before_it_writes() {
    let target = vector(device(), DType::I32, &[8.0, 9.0]).unwrap();
    let (updates, indices) = (vector(device(), DType::I32, &[2.0, 0.0]), vector(device(), DType::I64, &[0.0, 1.0]));
    let outcome = target.put(Combine::Divide, &updates.unwrap(), &indices.unwrap(), 0);
    assert!(matches!(outcome, Err(Error::DivisionByZero)));
    assert_eq!(target.to_vec::<i32>().unwrap(), [8, 9]);
}

#[test]
fn a_bad_index_fails_only_the_thread_that_gave_it() {
    let source = sample(device(), DType::F32, &[10], Lie::Rows, [0, 9]).unwrap();
    std::thread::scope(|scope| {
        for index in [3, 10, 7, -4] {
            let source = &source;
            scope.spawn(move || {
                for _ in 0..200 {
                    match source.take(&Tensor::from_slice(device(), &[2], &[0, index]).unwrap(), 0) {
                        Err(Error::IndexOutOfRange { index: named, length: 10 }) => assert_eq!(named, index),
                        outcome => assert!(outcome.is_ok() && (0..10i64).contains(&index), "{outcome:?}"),
                    }
                }
            });
        }
    });
}
