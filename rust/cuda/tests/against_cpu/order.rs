use nd4j_core::{ScanOrder, Scanned};

use super::*;

#[test]
fn scans_agree_for_every_type() {
    let kinds =
        [Scanned::Sum, Scanned::Product].map(|what| [(what, ScanOrder::Inclusive), (what, ScanOrder::Exclusive)]);
    for (dtype, lie) in DType::NUMERIC.into_iter().zip(LIES.into_iter().cycle()) {
        for &(what, order) in kinds.as_flattened() {
            for (shape, axis) in [([2, 3001], 1), ([301, 12], 0), ([40, 7], 1)] {
                agree((what, order, lie, shape), 0.0, |on| {
                    // Odd integers keep a wrapping product from reaching zero, and signs keep that of floats exact.
                    let x = sample(on, dtype, &shape, lie, if dtype.is_float() { [-1, 1] } else { [-9, 9] })?;
                    x.compute([&x], |[x]| x * 2i64 + 1i64)?;
                    let output = laid(on, dtype, &shape, Lie::Rows)?;
                    x.scan_into(what, order, axis, &output)?;
                    Ok([output])
                });
            }
        }
    }
}

#[test]
fn a_long_lane_is_scanned_by_many_blocks() {
    agree("one lane", 0.0, |on| {
        let x = sample(on, DType::F64, &[300_001], Lie::Rows, [-99, 99])?;
        x.scan_into(Scanned::Sum, ScanOrder::Inclusive, 0, &x)?;
        Ok([x])
    });
}

#[test]
fn edges_sort_as_on_the_cpu_for_every_type() {
    for dtype in DType::NUMERIC {
        for descending in [false, true] {
            agree(descending, 0.0, |on| {
                let x = vector(on, dtype, &EDGES.repeat(3))?;
                let (values, indices) = x.sort_with_indices(0, descending)?;
                x.sort_into(0, descending, &x)?;
                Ok([values, indices, x])
            });
        }
    }
}

#[test]
fn sorts_agree_round_the_sizes_of_tiles_and_runs() {
    for shape in [[700, 1], [300, 2], [41, 33], [3, 1023], [2, 1024], [2, 1025], [3, 3072], [1, 21_000]] {
        for (dtype, lie) in [(DType::I32, Lie::Rows), (DType::F64, Lie::Columns)] {
            agree((shape, lie), 0.0, |on| {
                let (values, indices) = sample(on, dtype, &shape, lie, [-900, 900])?.sort_with_indices(1, false)?;
                Ok([values, indices])
            });
        }
    }
}
